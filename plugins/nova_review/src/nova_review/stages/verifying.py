"""Tests, the independent review, the challenge, and the fix rounds that they lead to."""

from nova_core.api import NovaError, Paused, TestResult, read_patch
from nova_review import handoffs, memory, prompts
from nova_review.case import Case
from nova_review.check.rules import unspaced
from nova_review.records import Handoff, Order, ReviewStage, TestRun
from nova_review.replies import Review
from nova_review.reviewer import Reviewer, for_storing, roles_for
from nova_review.roles.definitions import REVIEWER, WRITER, Role
from nova_review.stages import writing

_MOST_TEST_OUTPUT = 3000
_SHORTEST_QUOTE = 8


def least_messages(case: Case, order: Order) -> int:
    if writing.is_due(case):
        return 2 + case.policy.secure + case.policy.self_review
    judgement = case.judgement
    if judgement.gate == "blocked":
        return 0
    reviews = 0 if order.until_green and judgement.round.sent_back else len(judgement.missing)
    return reviews or 2 * (order.fix and _will_fix(case, order))


def require_tests(case: Case) -> None:
    """Changed code is never green without them, so no message is spent on trying."""
    if not case.workspace.test_commands(ask=True):
        raise NovaError(
            "--until-green needs tests, and no `tests` are configured or trusted. Nothing was sent."
            " Name them in nova.toml and run `nova trust`, or start the run without the flag."
        )


def pairing(case: Case) -> str:
    """Which providers write and review. It is shown first, since the code goes to both."""
    writer, reviewer = map(case.cast.provider, case.cast.roles([WRITER, REVIEWER]))
    if writer == reviewer:
        return f"{writer} writes, and reviews in a fresh chat. --reviewer names another provider."
    return f"{writer} writes, and {reviewer} reviews."


def verify(case: Case, order: Order) -> None:
    """The writer first finishes whatever it has been asked."""
    writing.work(case)
    answered = None
    while case.judgement.gate != "blocked":
        _examine(case, order)
        if not (order.fix and _will_fix(case, order)):
            return
        current = case.judgement.round
        if current.sent_back and current.hash == answered:
            case.person.warn("The writer sent the same failing patch again.")
            return
        answered = current.hash
        if (answer := writing.write(case, prompts.fix(case.judgement))) is not None:
            case.person.warn(f"The writer sent no new patch, and said: {answer}")
            return


def _will_fix(case: Case, order: Order) -> bool:
    judgement, cap = case.judgement, case.run.green_within
    if order.until_green and (judgement.awaits_person or len(case.run.rounds) >= (cap or 0)):
        return False
    return judgement.writer_can_fix and not judgement.is_last_round


def _examine(case: Case, order: Order) -> None:
    case.refuse_if_stale()
    _test(case)
    if _send_back(case, order):
        return
    while missing := case.judgement.missing:
        # A patch that is about to be rewritten isn't worth a challenge.
        if missing[0] == "challenge" and _will_fix(case, order):
            return
        _review(case, missing[0])


def _send_back(case: Case, order: Order) -> bool:
    """Whether the patch can't be green, so that a review would waste a message."""
    run, current = case.run, case.run.rounds[-1]
    if order.until_green and current.tests is None and case.judgement.untested:
        raise Paused(
            "--until-green needs the tests to run. The run is saved:"
            f" nova resume {run.id} --approve command"
        )
    current.sent_back = bool(order.until_green and current.failed_tests and not current.reviews)
    if current.sent_back and (case.judgement.awaits_person or case.judgement.decision):
        current.sent_back = False  # whoever decides should have the review
    case.save()
    if current.sent_back:
        case.person.tell(f"Round {len(run.rounds)} of {run.green_within}: the tests don't pass.")
    return current.sent_back


def _test(case: Case) -> None:
    current = case.run.rounds[-1]
    if current.tests_pass or (results := case.workspace.test(current.patch)) is None:
        return
    tests = [_test_run(case, each) for each in results]
    outcomes = [(each.command, each.status) for each in tests]
    # Test output varies with timing. It is kept while the outcomes are the same, so that the
    # prompt is the same too, and a paused review is resumed rather than sent again.
    if current.tests is None or outcomes != [(x.command, x.status) for x in current.tests]:
        current.tests = tests
        case.save()
    for command, status in outcomes:
        case.audit("tests", patch=current.patch, command=command, status=status)


def _test_run(case: Case, result: TestResult) -> TestRun:
    failures = "\n".join(f"{each.test}: {each.message}" for each in result.failures)
    details = "" if result.status == "passed" else case.workspace.redact(failures or result.output)
    command = case.workspace.redact(result.command)
    return TestRun(command=command, status=result.status, details=details[-_MOST_TEST_OUTPUT:])


def _review(case: Case, stage: ReviewStage) -> None:
    run, workspace, current = case.run, case.workspace, case.run.rounds[-1]
    roles = roles_for(case.cast, stage, case.policy.lenses, current.check.tags)
    role, provider = roles[0], case.cast.provider(roles[0])
    model = case.cast.model(role, provider)
    reviewer = Reviewer(workspace, role, provider, model, f"{stage} of run {run.id}")
    text = prompts.review(case.judgement, roles, memory.recall(workspace))
    with case.calling(stage, role.name, provider):
        reply = reviewer.ask(text, case.patch(), Review)
    review = current.reviews[stage] = for_storing(workspace, reply)
    review.round = len(run.rounds)
    run.messages[f"{stage}/{review.round}"] = reviewer.messages
    if stage == "review":
        current.evidence = _evidence_in_patch(review, writing.shown_diff(case))
    _report(case, stage, role, provider, review)
    case.audit("verdict", stage=stage, verdict=review.verdict, messages=reviewer.messages)
    memory.learn(workspace, review.issues)


def _evidence_in_patch(review: Review, diff: str) -> dict[int, str]:
    """The claims whose evidence is in the patch: a line of it, a piece of one, or a file."""
    files = read_patch(diff)
    lines = [unspaced(line.text) for file in files for line in file.lines("+- ")]
    marks = [file.path for file in files] + [x for x in lines if len(x) >= _SHORTEST_QUOTE]

    def holds(evidence: str) -> bool:
        names = [word.strip(".,:;()'\"") for word in evidence.split() if "_" in word]
        pieces = map(unspaced, [*evidence.split("`")[1::2], evidence, *names])
        quoted = [each for each in pieces if len(each) >= _SHORTEST_QUOTE]
        return any(unspaced(mark) in unspaced(evidence) for mark in marks) or any(
            each in line for each in quoted for line in lines
        )

    return {x.id: x.evidence for x in review.criteria if x.id and x.met and holds(x.evidence)}


def _report(case: Case, stage: ReviewStage, role: Role, provider: str, review: Review) -> None:
    sure = "" if review.confidence is None else f" (confidence {review.confidence:.2g})"
    name = handoffs.name_of(stage, case.round_suffix)
    earlier = case.run.handoffs.get(name, Handoff(stage=stage))
    handoff = Handoff(
        stage=stage,
        role=role.name,
        provider=provider,
        decided=[f"{review.verdict}{sure}", *earlier.decided],
        rejected=[f"criterion {x.id}: {x.evidence}" for x in review.criteria if x.met is False],
        risks=[*map(str, review.issues), *earlier.risks],
        files=case.run.rounds[-1].paths,
        remaining=[x.suggested_fix or x.summary for x in review.issues if x.severity != "info"],
    )
    case.hand_off(handoff, case.round_suffix, **review.model_dump(mode="json"))
    case.person.tell(f"{stage}, round {review.round}: {review.verdict}{sure}")
    for issue in review.issues:
        case.person.tell(f"  {issue.in_full()}")
