"""The words for what commands, formatters, rewinds and redos do to the files."""

from collections.abc import Sequence

from nova_core.contracts import events as e
from nova_core.system.display import counted, one_line, shortened
from nova_core.terminal.console import Terminal

_MOST_NAMED = 12
_MOST_LISTED = 40
_LONGEST_UNASKED_DIFF = 300


def show_step(terminal: Terminal, event: e.StepEvent) -> None:
    match event:
        case e.StepRecorded(step, changed, uncovered):
            _show_recorded(terminal, step, changed)
            _show_uncovered(terminal, uncovered)
        case e.StepShown(step, summary, changed, uncovered):
            terminal.show(f"Command {step}: {summary}")
            _show_changes(terminal, changed)
            _show_uncovered(terminal, uncovered)
        case e.StepRecovered(step, summary, files):
            terminal.warn(
                f"Nova was stopped during `{one_line(summary)}`. What has changed since it began"
                f" ({counted(files, 'file')}) is recorded as the step {step}."
            )
        case e.StepsPruned(freed):
            terminal.show(f"Pruned, which freed {freed / 2**20:,.1f} MB.")
        case e.TakeBackProposed():
            _show_proposal(terminal, event)
        case e.TakenBack():
            _show_taken_back(terminal, event)
        case e.NotTakenBack():
            terminal.tell("Nothing was changed.")
        case e.Formatted(paths):
            terminal.tell(f"Formatted, as part of the patch: {_named(paths)}")
        case e.FormatterFailed(command, why):
            terminal.warn(
                f"The files stay as the patch wrote them, since the formatter `{command}` failed:"
                f" {shortened(why, 2000)}"
            )


def _show_taken_back(terminal: Terminal, event: e.TakenBack) -> None:
    done = f"Rewound {counted(event.steps, 'step')}. `nova redo` takes that back."
    terminal.show("Redone: the rewind is taken back." if event.redo else done)
    if event.left:
        terminal.warn(f"Left as they were: {', '.join(event.left)}")
    if event.copies:
        terminal.show(f"Your versions are set aside in {event.copies}.")


def _named(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - _MOST_NAMED:,} more" if len(paths) > _MOST_NAMED else ""
    return ", ".join(paths[:_MOST_NAMED]) + more


def _show_uncovered(terminal: Terminal, paths: Sequence[str]) -> None:
    if paths:
        terminal.tell(f"Not covered by rewind (hidden, too large or a link): {_named(paths)}")


def _show_recorded(terminal: Terminal, step: str, changed: e.ChangedFiles) -> None:
    if not changed.files:
        return
    if changed.diff.count("\n") <= _LONGEST_UNASKED_DIFF and len(changed.files) <= _MOST_LISTED:
        _show_changes(terminal, changed)
    else:
        rows = [f"{how} {path}" for path, how in changed.files.items()]
        more = [f"...and {len(rows) - _MOST_LISTED:,} more."] if len(rows) > _MOST_LISTED else []
        terminal.tell("\n  ".join([f"For the diff: nova diff {step}", *rows[:_MOST_LISTED], *more]))
    files = counted(len(changed.files), "file")
    terminal.tell(f"The command changed {files}. `nova rewind` takes that back.")


def _show_changes(terminal: Terminal, changed: e.ChangedFiles) -> None:
    from nova_core.patching.render import diff_stats

    if changed.diff:
        terminal.preview(changed.diff, None)
    in_diff = {path for stat in diff_stats(changed.diff) for path in (stat.path, stat.old_path)}
    for path, how in changed.files.items():
        if path not in in_diff:  # only its line ends, encoding or mode differ, or there are many
            terminal.show(f"    {path} ({how}, not in the diff)")


def _show_proposal(terminal: Terminal, proposal: e.TakeBackProposed) -> None:
    steps = proposal.steps
    rows = [f"{step.id}  {step.kind:<7}  {one_line(step.summary, 70)}" for step in steps]
    title = "Redo, by taking back:" if steps[0].kind == "rewind" else "Rewind, newest first:"
    terminal.show("\n  ".join([title, *rows]))
    _show_changes(terminal, proposal.changed)
    if not (proposal.changed.files or proposal.overlapping or proposal.blocked):
        terminal.tell("The files are that way already, so none changes.")
    _show_uncovered(terminal, proposal.uncovered)
    if proposal.merged:
        terminal.tell(f"Your later edits are kept in: {', '.join(proposal.merged)}")
    if proposal.overlapping:
        fate = "your versions are set aside" if proposal.set_aside else "these are left as they are"
        terminal.warn(f"Later edits can't be merged, so {fate}: {', '.join(proposal.overlapping)}")
    if proposal.blocked:
        names = ", ".join(proposal.blocked)
        terminal.warn(f"Unreadable, or something else is in the way, so these are left: {names}")
    if any(step.interrupted for step in steps):
        terminal.warn(
            "Nova was stopped during a command, whose step may hold your own edits too."
            " A copy of its files is set aside."
        )
