"""Tests, the independent review, the challenge, and the fix rounds that they lead to."""

import json

from nova_core.api import NovaError, Paused, ProviderError, TestResult, read_patch
from nova_review import handoffs, memory, prompts
from nova_review.case import Case
from nova_review.check.report import SENSITIVE
from nova_review.check.rules import unspaced
from nova_review.judgement import LAST_ROUND
from nova_review.records import Handoff, ReviewStage, TestRun
from nova_review.replies import Review
from nova_review.roles.definitions import CHALLENGER, REVIEWER, WRITER, Role
from nova_review.stages import writing

_ROLES = {"self-review": "code-reviewer", "review": REVIEWER, "challenge": CHALLENGER}
_MOST_TEST_OUTPUT = 3000
_SHORTEST_QUOTE = 8


def least_messages(case: Case, *, fix: bool) -> int:
    if writing.is_due(case):
        return 2 + case.policy.secure + case.policy.self_review
    judgement = case.judgement
    if judgement.gate == "blocked":
        return 0
    return len(judgement.missing) or 2 * (fix and _will_fix(case))


def pairing(case: Case) -> str:
    """Which providers write and review. It is shown first, since the code goes to both."""
    writer, reviewer = map(case.cast.provider, case.cast.roles([WRITER, _ROLES["review"]]))
    if writer == reviewer:
        return f"{writer} writes, and reviews in a fresh chat. --reviewer names another provider."
    return f"{writer} writes, and {reviewer} reviews."


def verify(case: Case, *, fix: bool = True) -> None:
    """The writer first finishes whatever it has been asked."""
    case.run.verifying = True
    case.save()
    writing.work(case)
    while case.judgement.gate != "blocked":
        _examine(case)
        if not (fix and _will_fix(case)):
            return
        if (answer := writing.write(case, prompts.fix(case.judgement))) is not None:
            case.person.warn(f"The writer sent no new patch, and said: {answer}")
            return


def _will_fix(case: Case) -> bool:
    return case.judgement.writer_can_fix and len(case.run.rounds) < LAST_ROUND


def _examine(case: Case) -> None:
    case.refuse_if_stale()
    _test(case)
    while missing := case.judgement.missing:
        # A patch that is about to be rewritten isn't worth a challenge.
        if missing[0] == "challenge" and _will_fix(case):
            return
        _review(case, missing[0])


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


def _roles(case: Case, stage: ReviewStage) -> list[Role]:
    tags = case.run.rounds[-1].check.tags
    lenses = case.policy.lenses + ["code-reviewer"] * ("size" in tags) if stage == "review" else []
    sensitive = stage == "challenge" or not SENSITIVE.isdisjoint(tags)
    return case.cast.roles([_ROLES[stage], *lenses, *["security-reviewer"] * sensitive])


def _review(case: Case, stage: ReviewStage) -> None:
    run, workspace, current = case.run, case.workspace, case.run.rounds[-1]
    roles, diff = _roles(case, stage), writing.shown_diff(case)
    provider = case.cast.provider(roles[0])
    text = prompts.review(case.judgement, roles, memory.recall(workspace), diff)
    label, model = f"{stage} of run {run.id}", case.cast.model(roles[0], provider)
    with (
        case.calling(stage, roles[0].name, provider),
        workspace.chat(label, provider=provider, model=model) as chat,
    ):
        try:
            reply = chat.ask(text, schema=Review, quoting=current.paths)
        except (Paused, ProviderError):
            raise
        except NovaError as error:
            raise NovaError(f"{error} An unreadable {stage} is no approval.") from error
    review = current.reviews[stage] = _redacted(case, reply)
    review.round = len(run.rounds)
    if stage == "review":
        current.evidence = _evidence_in_patch(review, diff)
    _report(case, stage, roles[0], provider, review)
    case.audit("verdict", stage=stage, verdict=review.verdict, messages=chat.messages)
    memory.learn(workspace, review.issues)


def _redacted(case: Case, review: Review) -> Review:
    """The core unmasks secrets in a reply, so they are removed before it is stored."""

    def clean(fields: dict[str, object]) -> dict[str, object]:
        return {k: case.workspace.redact(v) if isinstance(v, str) else v for k, v in fields.items()}

    return Review.model_validate(json.loads(review.model_dump_json(), object_hook=clean))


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
