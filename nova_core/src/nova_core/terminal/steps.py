"""The words for what commands, formatters, rewinds and redos do to the files."""

from collections import Counter
from collections.abc import Mapping, Sequence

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
        case e.ChangesSummed():
            _show_sum(terminal, event)
        case e.CommitDrafted():
            _show_commit(terminal, event)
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
            terminal.warn(f"The formatter `{command}` failed: {shortened(why, 2000)}")
        case e.FormattingPutBack(paths, copies):
            kept = f" What they held, with any edit of yours, is in {copies}." if copies else ""
            terminal.warn(f"Back as the patch wrote them: {_named(paths)}.{kept}")
        case e.PatchUndone(patch, copies, lacking):
            how = "every file's content is back" if lacking else "every file is as it was before"
            terminal.show(f"Undone {patch}: {how}.")
            _show_shortfalls(terminal, copies, lacking)
        case e.CopiedOut(folders):
            terminal.show("\n  ".join(["Nothing was changed. The copies are in:", *folders]))
        case e.FilesWritten(done, total):
            terminal.tell(f"{done:,} of {total:,} files done")
        case e.WaitingForNova():
            terminal.tell("Another Nova is changing files here. Waiting for it; Ctrl+C stops.")
        case e.WillNotCover(paths):
            terminal.warn(f"Rewind won't cover: {_named(paths, _MOST_LISTED)}")
        case e.OldStepsPruned(steps, step, summary):
            terminal.warn(
                f"The store is full, so {counted(steps, 'old step')} can no longer be taken back,"
                f" up to {step} ({one_line(summary, 60)}). `history.maxStoreBytes` sets its size."
            )


def _show_sum(terminal: Terminal, event: e.ChangesSummed) -> None:
    when = "today" if event.span == "today" else "in this task"
    if not event.changed.files:
        terminal.tell(f"Nothing has been changed {when}.")
    _show_changes(terminal, event.changed)
    if event.uncovered:
        terminal.tell(f"Also changed, but not recorded: {_named(event.uncovered)}")
    if event.pruned:
        terminal.warn(f"This lacks {counted(event.pruned, 'step')}, pruned from the store.")


def _show_commit(terminal: Terminal, draft: e.CommitDrafted) -> None:
    heading = f"A commit of {counted(len(draft.paths), 'file')} ({_named(draft.paths)}):"
    terminal.tell("\n  | ".join([heading, *draft.message.split("\n")]))
    if draft.mixed:
        terminal.warn(f"These hold edits of your own too: {_named(draft.mixed)}")
    if draft.left_out:
        terminal.tell(f"Uncommitted, and not part of it: {_named(draft.left_out)}")
    if terminal.interactive:
        terminal.propose(draft.command)
    else:
        terminal.show(draft.command)


def _show_taken_back(terminal: Terminal, event: e.TakenBack) -> None:
    done = f"Rewound {counted(event.steps, 'step')}. `nova redo` takes that back."
    terminal.show("Redone: the rewind is taken back." if event.redo else terminal.hinted(done))
    if event.left:
        terminal.warn(f"Left as they were: {_named(event.left)}")
    _show_shortfalls(terminal, event.copies, event.lacking)


def _show_shortfalls(
    terminal: Terminal, copies: str | None, lacking: Mapping[str, Sequence[str]]
) -> None:
    if lacking:
        rows = [f"{path} ({', '.join(what)})" for path, what in lacking.items()]
        terminal.warn(f"Not as they were: {_named(rows)}")
    if copies:
        terminal.show(f"Your versions are set aside in {copies}.")


def _named(paths: Sequence[str], most: int = _MOST_NAMED) -> str:
    more = f" and {len(paths) - most:,} more" if len(paths) > most else ""
    return ", ".join(one_line(path, 200) for path in paths[:most]) + more


def _listed(files: Mapping[str, e.HowChanged]) -> list[str]:
    """A row for each file or, of many, for each folder at the top."""
    rows = [f"{how} {one_line(path, 200)}" for path, how in files.items()]
    if len(rows) > _MOST_LISTED:
        tops = Counter((how, path[: path.find("/") + 1] or "./") for path, how in files.items())
        rows = [f"{how} {counted(n, 'file')} in {top}" for (how, top), n in tops.most_common()]
    more = [f"...and {len(rows) - _MOST_LISTED:,} more."] if len(rows) > _MOST_LISTED else []
    return [*rows[:_MOST_LISTED], *more]


def _show_uncovered(terminal: Terminal, paths: Sequence[str]) -> None:
    if paths:
        terminal.tell(f"Not covered by rewind: {_named(paths)}")


def _show_recorded(terminal: Terminal, step: str, changed: e.ChangedFiles) -> None:
    if not changed.files:
        return
    if changed.diff.count("\n") <= _LONGEST_UNASKED_DIFF and len(changed.files) <= _MOST_LISTED:
        _show_changes(terminal, changed)
    else:
        terminal.tell(
            "\n  ".join(
                [terminal.hinted(f"For the diff: nova diff {step}"), *_listed(changed.files)]
            )
        )
    files = counted(len(changed.files), "file")
    terminal.tell(terminal.hinted(f"The command changed {files}. `nova rewind` takes that back."))


def _show_changes(terminal: Terminal, changed: e.ChangedFiles) -> None:
    from nova_core.patching.render import diff_stats

    if changed.diff:
        terminal.preview(changed.diff, None)
    in_diff = {path for stat in diff_stats(changed.diff) for path in (stat.path, stat.old_path)}
    for path, how in changed.files.items():
        if path not in in_diff:  # it is hidden or large, or only its line ends or mode differ
            terminal.show(f"    {one_line(path, 200)} ({how}, not in the diff)")


def _show_proposal(terminal: Terminal, proposal: e.TakeBackProposed) -> None:
    steps = proposal.steps
    rows = [f"{step.id}  {step.kind:<7}  {one_line(step.summary, 70)}" for step in steps]
    title = (
        "Redo, by taking back:" if steps[0].kind in ("rewind", "undo") else "Rewind, newest first:"
    )
    terminal.show("\n  ".join([title, *rows]))
    if len(proposal.changed.files) > _MOST_LISTED and not proposal.changed.diff:
        terminal.show("\n  ".join(["Too many files for a diff:", *_listed(proposal.changed.files)]))
    else:
        _show_changes(terminal, proposal.changed)
    spared = [*proposal.overlapping, *proposal.only_copies]
    if not (proposal.changed.files or spared or proposal.blocked):
        terminal.tell("The files are that way already, so none changes.")
    _show_uncovered(terminal, proposal.uncovered)
    if proposal.merged:
        terminal.tell(f"Your later edits are kept in: {_named(proposal.merged)}")
    fate = "a copy of each is set aside" if proposal.set_aside else "these are left as they are"
    if proposal.overlapping:
        terminal.warn(f"Later edits can't be merged, so {fate}: {_named(proposal.overlapping)}")
    if proposal.only_copies:
        why = "They may be the only copy of something that a rewind can't bring back"
        terminal.warn(f"{why}, so {fate}: {_named(proposal.only_copies)}")
    if proposal.blocked:
        why = "Too large, unreadable, or something else is in the way"
        terminal.warn(f"{why}, so these are left: {_named(proposal.blocked)}")
    if any(step.interrupted for step in steps):
        terminal.warn(
            "Nova was stopped during a command, whose step may hold your own edits too."
            " A copy of its files is set aside."
        )
