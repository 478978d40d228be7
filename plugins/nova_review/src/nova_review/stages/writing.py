"""The single writer, and taking its patch into the run."""

import re

from nova_core.api import NovaError, Operation, read_patch
from nova_review import handoffs, memory, prompts
from nova_review.case import Case
from nova_review.check.report import assess, without_secrets
from nova_review.check.rules import kind_of
from nova_review.records import Handoff, Round
from nova_review.replies import sections
from nova_review.roles.definitions import WRITER
from nova_review.stages.planning import named_files
from nova_review.stored import GATE_CHECK, NAME

# How a gated patch was known before it had `GATE_CHECK`. These words are stored, and so are fixed.
_OLD_GATE_OBJECTION = re.compile(r"the human gate is open: |blocked it at the human gate: ")


def is_due(case: Case) -> bool:
    return not case.run.rounds or case.run.request is not None


def work(case: Case) -> None:
    if is_due(case) and (answer := write(case, case.run.request or case.run.task)) is not None:
        raise NovaError(
            f"The writer sent no patch, and said: {answer}\n"
            f'To tell it more: nova work "TEXT" --session {case.run.id}'
        )


def write(case: Case, request: str) -> str | None:
    """Ask for a patch, or go on waiting for one. Returns the writer's words if it sends none."""
    run, workspace = case.run, case.workspace
    role = case.cast.role(WRITER)
    provider = case.cast.provider(role)
    if run.request is None:
        case.request(request)
    case.save()
    diff = shown_diff(case) if run.rounds else ""
    with case.calling("work", role.name, provider):
        result = workspace.run_task(
            run.request or request,
            key=case.task_key(WRITER),
            context=prompts.writing(run, role, memory.recall(workspace), diff),
            files=_files_to_attach(case),
            states=role.states,
            provider=provider,
            model=case.cast.model(role, provider),
            apply=False,
            only_read_files=True,
            objections={NAME: f"it has yet to be reviewed: nova verify {run.id}", GATE_CHECK: ""},
        )
    run.messages[WRITER] = result.messages
    run.request = None
    taken = {each.patch for each in run.rounds}
    if new := [each for each in result.operations if each.id not in taken]:
        take(case, new[-1])
        return None
    case.save()
    return workspace.redact(result.answer) or "nothing"


def take(case: Case, patch: Operation) -> None:
    """Begin a round with this patch, and set the last one aside."""
    run, workspace = case.run, case.workspace
    files = read_patch(workspace.diff(patch.id))
    kinds = {kind_of(file.path) for file in files}
    said = sections(patch.summary)
    # Saving the run overwrites the patch's objection, so an earlier run's gate is carried over.
    # That run may be gone, and then the objection is the only record of its gate.
    held = patch.objections
    was_gated = GATE_CHECK in held or _OLD_GATE_OBJECTION.search(held.get(NAME, ""))
    if run.rounds:
        replaced = run.rounds[-1].patch
        case.object_to(replaced, f"a later patch of run {run.id} replaced it")
        workspace.reject(replaced)
    current = Round(
        patch=patch.id,
        hash=patch.hash,
        summary=" ".join(said[""]) or patch.summary,
        paths=[file.path for file in files],
        basis=case.files_hash(patch),
        check=assess(files, workspace.find_secrets),
        changes_code=bool(kinds - {"docs"}),
        changes_tests="tests" in kinds,
        repeats=case.repeats(patch) or (["an earlier run"] if was_gated else []),
    )
    run.rounds.append(current)
    run.writer = patch.provider or run.writer
    _hand_off(case, patch, said)
    case.audit("patch", patch=patch.id, hash=patch.hash, round=len(run.rounds))
    for risk in current.check.findings:
        case.person.warn(f"check: {risk} ({risk.level})")


def shown_diff(case: Case) -> str:
    diff = case.workspace.diff(case.run.rounds[-1].patch)
    return without_secrets(diff, read_patch(diff), case.workspace.find_secrets)


def _hand_off(case: Case, patch: Operation, said: dict[str, list[str]]) -> None:
    """The writer's own review came in its summary, and so cost no message."""
    current = case.run.rounds[-1]
    written = Handoff(
        stage="implement",
        role=WRITER,
        provider=patch.provider,
        decided=[current.summary],
        rejected=said.get("rejected", []),
        risks=said.get("risks", []),
        files=current.paths,
        remaining=["verify"],
    )
    case.hand_off(written, case.round_suffix, patch=patch.id, hash=patch.hash)
    own_words = said.get("self-review") or ["The writer gave no review of its own."]
    checked = {
        "stage": "self-review",
        "decided": [*own_words, f"nova check: {current.check.verdict}"],
        "rejected": [],
        "risks": [str(risk) for risk in current.check.findings],
        "remaining": ["the independent review"],
    }
    case.hand_off(
        written.model_copy(update=checked), case.round_suffix, check=current.check.to_json()
    )


def _files_to_attach(case: Case) -> list[str]:
    """Files that the writer will need. Sending them at once saves a message."""
    run = case.run
    planned = run.handoffs.get(handoffs.name_of("plan"))
    names = [*(run.rounds[-1].paths if run.rounds else ()), *(planned.files if planned else ())]
    return list(dict.fromkeys([*run.attached, *named_files(case, " ".join(names))]))
