"""The check that every patch passes just before it is written."""

from collections.abc import Iterator

from nova_core.api import NovaError, Operation, PatchCheck, Workspace, read_patch
from nova_review import policy, store
from nova_review.check.rules import unspaced
from nova_review.judgement import GATE, Judgement
from nova_review.records import Run
from nova_review.stored import NAME


class ReviewCheck(PatchCheck):
    """Judges a patch again, as the settings may have changed since its objection was stored."""

    name = NAME

    def objections(self, workspace: Workspace, operation: Operation) -> Iterator[str]:
        if operation.reverses:  # a person may always take a patch back
            return
        runs = store.all_runs(workspace)
        alike = [run for run in runs if run.rounds and run.rounds[-1].hash == operation.hash]
        if own := [run for run in alike if run.rounds[-1].patch == operation.id] or alike:
            for run in own:
                yield from _in_run(workspace, operation, run, runs)
        elif policy.required(workspace.settings).profiles:
            yield f"the review profile needs this patch reviewed: nova run {operation.id}"
        elif NAME not in operation.objections:
            for other in repeated(workspace, operation, runs):
                yield f"it repeats a change held at {GATE}: nova gate status {other}"


def _in_run(workspace: Workspace, patch: Operation, run: Run, runs: list[Run]) -> Iterator[str]:
    judgement = judge(workspace, run)
    if objection := judgement.objection:
        yield objection
    elif not judgement.decision and repeated(workspace, patch, [x for x in runs if x is not run]):
        yield f"a later run holds the same change at {GATE}. To decide: nova ship {run.id}"


def judge(workspace: Workspace, run: Run) -> Judgement:
    return Judgement(run, policy.strictest([run.strictness, policy.required(workspace.settings)]))


def repeated(workspace: Workspace, operation: Operation, runs: list[Run]) -> list[str]:
    """The runs whose gates hold back a change that `operation` makes too.

    Lines are compared, so that a respaced, padded or refitted copy is still known.
    """
    paths = set(operation.paths)
    near = [run for run in runs if any(paths.intersection(each.paths) for each in run.rounds)]
    changes = _changes(workspace, operation.id) if near else {}
    return [run.id for run in near if _holds(workspace, run, changes)]


def _holds(workspace: Workspace, run: Run, changes: dict[str, set[str]]) -> bool:
    """Whether the run's gate holds back one of `changes`. Approval covers its last patch only."""
    if (gate := judge(workspace, run).gate) == "clear":
        return False
    freed = _changes(workspace, run.rounds[-1].patch) if gate == "approved" else {}
    suspects = {x: new for x, new in changes.items() if x not in freed or not freed[x] <= new}
    return any(
        path in suspects and _alike(suspects[path], held)
        for each in run.rounds
        for path, held in _changes(workspace, each.patch).items()
    )


def _changes(workspace: Workspace, patch: str) -> dict[str, set[str]]:
    """By file, the lines that a patch adds, or else those that it removes."""
    try:
        files = read_patch(workspace.diff(patch))
    except NovaError:  # the user has cleared old patches away
        return {}
    return {
        file.path: {line.mark + unspaced(line.text) for line in file.lines("+") or file.lines("-")}
        - {"+", "-"}
        for file in files
    }


def _alike(new: set[str], held: set[str]) -> bool:
    """Whether `new` has all the held lines, or at least half of them and nothing else."""
    return new == held or bool(held and held <= new) or (new < held and 2 * len(new) >= len(held))
