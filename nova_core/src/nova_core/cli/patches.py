"""`diff`, `apply` and `undo`."""

import sys
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path

import click

from nova_core.api.options import pass_app
from nova_core.app.parts import App
from nova_core.changes.applying import Decision
from nova_core.changes.planning import PatchTarget
from nova_core.cli.history import summary_of
from nova_core.cli.reporting import hinted, json_option, show_json, yes_option
from nova_core.errors import NovaError, PatchRefused, Paused, UsageError
from nova_core.history.step import Step, matching
from nova_core.patching.decoding import decode_patch
from nova_core.patching.render import diff_stats
from nova_core.system.display import one_line
from nova_core.system.nesting import refuse_inside_command
from nova_core.system.text import NotText, decode
from nova_core.tools.table import patch_in_reply

id_argument = click.argument("operation_id", metavar="[ID]", required=False)
_WIDEST_ENCODING = 4


@click.command()
@id_argument
@json_option
@pass_app()
def diff(app: App, operation_id: str | None, as_json: bool) -> None:
    """Show a patch: by default the latest that is prepared or applied.

    In place of an ID, `task` and `today` give one diff of all that the latest task, or the day,
    has changed.
    """
    if operation_id not in ("task", "today"):
        show_diff(app, operation_id, as_json)
        return
    summed = app.open_desk().summed("task" if operation_id == "task" else "today")
    if as_json:
        changed = summed.changed
        facts = {"files": changed.files, "diff": changed.diff, "uncovered": summed.uncovered}
        show_json(app.person, facts | {"prunedSteps": summed.pruned})
    else:
        app.ui.report(summed)


def show_diff(app: App, operation_id: str | None, as_json: bool = False) -> None:
    if operation_id and not as_json and (step := _command(app, operation_id)):
        app.steps.show(step)
        return
    timeline = app.timeline
    live = [each for each in timeline.all("patch") if each.pending or each.status == "APPLIED"]
    if not operation_id and not live:
        app.person.show("null" if as_json else "No patch is prepared or applied.")
        return
    operation = timeline.find(operation_id, "patch") if operation_id else live[-1]
    text = timeline.diff(operation)
    if as_json:
        stats = [asdict(stat) for stat in diff_stats(text)]
        show_json(app.person, summary_of(app, operation) | {"files": stats, "diff": text})
    else:
        app.applier.show(operation, text)


def _command(app: App, wanted: str) -> Step | None:
    close = matching(app.timeline.own("command"), wanted)
    return close[0] if len(close) == 1 else None


@click.command()
@id_argument
@click.option(
    "--patch", "source", metavar="FILE", help="A diff or a whole chat reply; - for stdin."
)
@yes_option
@pass_app()
def apply(app: App, operation_id: str | None, source: str | None, yes: bool) -> None:
    """Apply a prepared patch, by default the latest, or one from a file."""
    if operation_id and source:
        raise UsageError("Give a patch's ID or --patch FILE, not both.")
    refuse_inside_command("apply")
    app.trusting.offer(ask=not yes)
    operation = _from_file(app, source) if source else pending(app, operation_id)
    applier = app.applier
    if yes:  # The faults of a prepared patch were shown when it was made.
        _conclude(applier.offer(operation, confirmed=True, despite_faults=not source))
    else:
        _conclude(applier.offer_as_it_fits(operation))


def pending(app: App, operation_id: str | None) -> Step:
    timeline = app.timeline
    waiting = (
        [operation_id] if operation_id else [op.id for op in timeline.all("patch") if op.pending]
    )
    if not waiting:
        raise NovaError("No patch is prepared. Make one with `nova fix TASK`.")
    return timeline.patch(waiting[-1])


def _from_file(app: App, source: str) -> Step:
    limit = app.settings.config.patches.max_patch_bytes
    name, files = "standard input" if source == "-" else source, app.files.with_vendored()
    try:
        with nullcontext(sys.stdin.buffer) if source == "-" else Path(source).open("rb") as file:
            data = file.read(limit * _WIDEST_ENCODING + 1)
        if len(data) > limit * _WIDEST_ENCODING:
            raise NovaError(f"{name} is over the limit of {limit:,} bytes (patches.maxPatchBytes).")
        text = decode_patch(data, files.encoding)
    except (OSError, NotText) as error:
        cause = getattr(error, "strerror", error)
        raise NovaError(f"Can't read {name}: {cause}. Name a file that holds a patch.") from error
    if not text.strip():
        raise NovaError(f"There is no patch to apply: {name} is empty.")
    patch, summary, replacements = patch_in_reply(text) if len(text) <= limit else (text, "", [])
    try:
        target = PatchTarget(files, in_own_encodings=decode(data).guessed)
        plan = app.planner.plan(patch, target, replacements)
        return app.preparer.store_plan(plan, summary or f"Patch from {Path(name).name}", target)
    except PatchRefused as refusal:
        opening = "The patch was refused, and nothing was changed."
        if not app.ui.interactive and all(each.doubt for each in refusal.problems):
            opening += " In a terminal, Nova shows what it may mean and lets you choose."
        raise PatchRefused(opening, *refusal.problems) from refusal


def _conclude(decision: Decision) -> None:
    operation = decision.operation
    if operation.pending:
        raise Paused(f"Prepared, not applied. To apply it: nova apply {operation.id} --yes")
    fail_if_tests_do(operation)


def fail_if_tests_do(operation: Step) -> None:
    failing = [test for test in operation.tests if test.status not in ("passed", "no_tests")]
    if operation.status == "APPLIED" and failing:
        raise NovaError(
            "The patch is applied, but the tests don't pass. `nova undo` takes it back."
        )


@click.command()
@id_argument
@click.option("--merge", is_flag=True, help="Offer the reverse change, keeping later edits.")
@yes_option
@pass_app()
def undo(app: App, operation_id: str | None, merge: bool, yes: bool) -> None:
    """Take back a patch exactly, by default the last one applied."""
    take_back(app, operation_id, merge=merge, yes=yes)


def take_back(app: App, operation_id: str | None, *, merge: bool, yes: bool) -> None:
    app.rewinder.get_ready("undo")
    _point_to_rewind(app, operation_id)
    undoer = app.undoer
    patch = app.timeline.patch(operation_id) if operation_id else undoer.last_applied(merging=merge)
    if not merge:
        undoer.undo(patch, confirmed=yes)
    elif decision := undoer.undo_merging(patch, confirmed=yes):
        _conclude(decision)


def _point_to_rewind(app: App, operation_id: str | None) -> None:
    """Undo passes over the commands since its patch, which may be what the person means."""
    standing = app.timeline.standing("patch", "command")
    named = matching(standing, operation_id or "")
    if operation_id and [step.kind for step in named] == ["command"]:
        raise NovaError(f"That is a command, and undo is for patches: nova rewind {operation_id}")
    patches = [step for step in named if step.kind == "patch"]
    since = standing[standing.index(patches[-1]) :] if patches else standing
    if commands := [step for step in since if step.kind == "command"]:
        both = f", and `nova rewind {len(since)}` the patch too" if patches else ""
        app.person.tell(
            f"Undo is for patches, and leaves what `{one_line(commands[-1].summary, 60)}` changed."
            + hinted(app.person, f" `nova rewind` takes commands back{both}.")
        )
