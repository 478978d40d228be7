"""The words for each event."""

from collections.abc import Sequence

from nova_core.contracts import events as e
from nova_core.patching.render import diff_stats
from nova_core.system.display import counted, one_line, shortened, some_of
from nova_core.terminal.console import Terminal
from nova_core.terminal.folding import folded
from nova_core.terminal.steps import show_step

_SHOWN_HITS = 10
_LONGEST_QUOTE = 2000
_SECRETS_HANDLED = {
    "approve": "Sent as it is, because reads are approved.",
    "mask": "Sent with the values masked.",
    "still rejected": "Not sent: only your answer in a terminal lifts that.",
    "rejected": "Not sent: that needs your approval in a terminal, or `--approve read`.",
}
_COMMAND_SKIPPED = {
    "not allowed": "Not run: this task doesn't allow `{}`.",
    "placeholder": "Not run: `{}` holds a placeholder, which only a patch may.",
    "declined": "Not run.",
    "follows skipped": "Not run: it may rely on the command before it, which did not run.",
    "unattended": "Not run: that needs `--approve command`.",
    "no sandbox": "Not run: while commands.sandbox is set, only your yes runs it without one.",
}
_SANDBOX = {
    "off": "",
    "inside": "\n  It runs in the sandbox",
    "outside": "\n  It runs OUTSIDE the sandbox, with your rights",
}
_IN_BACKGROUND = (
    "\n  It keeps running until Nova exits. Rewind covers what it does up to its first output."
)
_IGNORE_FILES = {
    ".gitignore": "Added .nova_agents/, Nova's own folder, to .gitignore.",
    ".novaignore": "Created .novaignore, for files that no model may see.",
}
_PATCH_UPDATES = {
    "rejected": "Rejected {}: no file was changed.",
    "needs person": "Such a patch always needs your own answer.",
    "to mend": "Nothing was changed. The faults go back to the model.",
    "kept": "Prepared, not applied. To apply it: nova apply {}",
    "planned": "Not offered, since you are planning. Going ahead offers it.",
    "still waits": "The patch {} still waits.",
    "replaced": "This patch replaces {}.",
    "applied": "Applied {}. `nova undo` takes it back.",
    "not undone": "Nothing was undone.",
    "gone": "The files no longer hold anything of {}; it now counts as undone.",
}
_NOTED = {
    "planning": "Planning: nothing is changed or run until you say `go`.",
    "plan ended": "No longer planning.",
    "remembered": "Added to the project's notes. The model gets it with your next message.",
    "compacted": "Your next message, or /resume, starts a fresh chat, which gets the conversation.",
    "prose kept": "That reply asks nothing of Nova. It is kept, for any later chat of this task.",
    "no reply": "No reply was taken.",
}


def show(terminal: Terminal, event: e.Event) -> None:
    match event:
        case e.Trouble(message, once):
            (terminal.notice if once else terminal.warn)(terminal.hinted(message))
        case e.LeftOut("instructions", paths):
            terminal.notice(f"Left out for lack of room: {', '.join(paths)}")
        case e.AboutToUse():
            pass
        case e.ReplyStreamed(_, text):
            terminal.streamed(text)
        case e.Activity(verb, subject):
            terminal.activity(verb, subject)
        case e.FileRead(path, ranges, whole):
            span = counted(ranges[-1][1], "line") if whole else _lines(ranges)
            terminal.activity("read", f"{path} ({span})")
        case e.CommandOutput(ended, growing):
            terminal.output(ended, growing)
        case e.WholeOutput(text):
            terminal.page(text)
        case e.ModelAsked(question):
            terminal.show(f"The model asks: {question}", markdown=True)
        case e.ModelAnswered(answer):
            terminal.show(answer or "Done: nothing to change.", markdown=True)
        case e.ModelRemarked(prose):
            terminal.tell("\n  | ".join(["The model says:", *shortened(prose).split("\n")]))
        case e.ChatLong(characters):
            fresh = " /compact moves to a fresh one." if terminal.shell_commands else ""
            size = counted(characters, "character")
            terminal.warn(f"This chat is long ({size}), so the model may forget its start.{fresh}")
        case e.PatchUpdate() | e.TrustDeclined() | e.RouteChosen() if not _warning(event):
            terminal.tell(terminal.hinted(_progress(event)))
        case e.StepEvent():
            show_step(terminal, event)
        case e.PatchShown():
            _show_patch(terminal, event)
        case e.ReplyUnusable(problem, prose):
            if prose:
                terminal.tell(f"The model wrote: {shortened(prose, _LONGEST_QUOTE)}")
            terminal.warn(f"The reply can't be used: {problem}.")
        case _ if (warning := _warning(event)) is not None:
            terminal.warn(warning)
        case _:
            terminal.tell(_progress(event))


def _lines(ranges: Sequence[tuple[int, int]]) -> str:
    return "lines " + ", ".join(f"{first}-{last}" for first, last in ranges)


def _show_patch(terminal: Terminal, patch: e.PatchShown) -> None:
    terminal.show(f"Patch {patch.id} ({patch.status}): {patch.summary}")
    terminal.preview(patch.diff, patch.report)
    if patch.carried:
        terminal.tell(f"Carried over from an earlier reply: {', '.join(patch.carried)}")
    if patch.prose:
        # The margin keeps the model's words from passing for Nova's.
        terminal.tell("\n  | ".join(["The reply also says:", *patch.prose.split("\n")]))
    paths = [stat.path for stat in diff_stats(patch.diff)]
    for repair in folded(patch.repairs, paths):
        terminal.tell(f"Repaired: {repair}")
    for command in patch.suggested_tests:
        terminal.tell(f"Suggested test, not run: {command}")
    if patch.last_command:
        terminal.tell(f"The model's last step, once this is applied: {patch.last_command}")
    for warning in folded(patch.warnings, paths):
        terminal.warn(warning)


def _warning(event: e.Event) -> str | None:
    match event:
        case e.ApprovalForbidden(kind):
            return (
                f"policy.allowedApprovals forbids a standing {kind} approval here, so each one"
                " still needs your answer."
            )
        case e.TestsRunUnreviewed():
            return "Tests are configured, so code that the model writes will run unreviewed."
        case e.SecretsFound(kind, path, hits, rejected_before):
            name = path or f"the {kind}"
            lines = [f"Suspected secret in {name}, line {line}: {what}" for line, what in hits]
            more = [f"...and {len(hits) - _SHOWN_HITS} more."] if len(hits) > _SHOWN_HITS else []
            earlier = [f"You have rejected sending {name} before."] if rejected_before else []
            return "\n".join(lines[:_SHOWN_HITS] + more + earlier)
        case e.PatchUpdate(_, "predates instruction"):
            return "This patch predates your instruction, which the model has yet to see."
        case e.PatchSentBack(reasons, kept):
            refused = "\n  ".join(["The patch was refused, and nothing was changed:", *reasons])
            good = f"\nKept for the next reply: {counted(len(kept), 'good file')}."
            return refused + good if kept else refused
        case e.PatchOutdated(paths, refitted):
            anew = " Here it is again, fitted around those edits." if refitted else ""
            return f"{', '.join(paths)} changed since the patch was prepared.{anew}"
        case e.TestsEnded(status) if status != "passed":
            return f"Tests: {status.replace('_', ' ')}."
        case e.TrustNeeded(settings):
            heading = "These settings of the project take effect only with your trust:"
            return "\n  ".join([heading, *settings])
    return None


def _progress(event: e.Event) -> str:
    match event:
        case e.NotSent(reason):
            return reason
        case e.LikelyCodeChosen(files, characters):
            rows = [f"{path} ({_lines(each) if each else 'whole'})" for path, each in files.items()]
            size = f"{counted(len(files), 'file')}, {counted(characters, 'character')}"
            return "\n  ".join([f"Code that this task probably needs ({size}):", *rows])
        case e.LeftOut("mentioned", paths):
            return f"Left out for lack of room: {some_of(paths)}"
        case e.LeftOut(_, paths):
            return f"Not sent: {', '.join(paths)}. The model is asked to narrow it."
        case e.SecretsHandled(how):
            return _SECRETS_HANDLED[how]
        case e.OutputMasked(kind):
            return f"Suspected secrets in the {kind} are masked."
        case e.PrivateLinesMasked():
            return "Lines of private files are left out of the output for the model."
        case e.ChatReplaced(cause):
            return f"{cause} The task moves to a new chat."
        case e.MessagesShrunk(cause, limit):
            return f"{cause} Going on with messages of at most {counted(limit, 'character')}."
        case e.Noted(what):
            return _NOTED[what]
        case e.RouteChosen(provider, proposals):
            kept = f"Nova now uses {provider} in all projects. `nova model choose` asks again."
            return "\n".join([*(f"- {each}" for each in proposals), kept])
        case e.TaskEnded(messages):
            return f"{counted(messages, 'message')} used in this task."
        case e.CommandProposed(command, reason, programs, folder, background, sandbox, wrapper):
            # Blank lines could push the start of a command off the screen.
            shown = "\n  | ".join(line for line in command.split("\n") if line.strip())
            own = "".join(f"\n  This runs the project's own {each}" for each in programs)
            own += f"\n  It runs in the folder {one_line(folder, 500)}" if folder else ""
            own += _IN_BACKGROUND * background + _SANDBOX[sandbox]
            own += ", where your browser can't reach it" * (background and sandbox == "inside")
            own += f"\n  It runs through {one_line(wrapper, 500)}" if wrapper else ""
            why = one_line(reason or "none given", 500)
            return f"The model asks to run a command. Its reason: {why}\n  $ {shown}{own}"
        case e.CommandSkipped(command, skipped):
            return _COMMAND_SKIPPED[skipped].format(one_line(command, 200))
        case e.CommandEnded(None, seconds):
            return f"The command ended: timed out and was stopped after {seconds:g} s."
        case e.CommandEnded(status):
            return f"The command ended: exit status {status}."
        case e.PatchUpdate(operation, state):
            return _PATCH_UPDATES[state].format(operation)
        case e.UndoProposed(operation, summary, files):
            rows = [f"{'restore' if restored else 'remove '} {path}" for path, restored in files]
            return "\n  ".join([f"Undo {operation}: {summary}", *rows])
        case e.TestsEnded():
            return "Tests: passed."
        case e.TestsSkipped():
            return "No tests were run, since the patch changes only prose."
        case e.FailedBefore(tests, others_too):
            but = "" if others_too else " Nothing else fails."
            return f"Failing without the patch too, so not for the model: {some_of(tests)}.{but}"
        case e.InBackground(number, command, "stopped"):
            return f"Stopped [{number}] {one_line(command)}"
        case e.InBackground(number, command, state):
            verb = "is" if state.startswith("running") else "has"
            return f"[{number}] {one_line(command)} {verb} {state}."
        case e.TestFailureShown(details):
            return shortened(details, _LONGEST_QUOTE)
        case e.IgnoreFilesChanged(paths):
            return " ".join(_IGNORE_FILES[path] for path in paths)
        case e.TrustDeclined(of_plugins):
            but = ", but for what only makes a plugin stricter" if of_plugins else ""
            return f"Going on without them{but}. `nova trust` turns them on."
    raise TypeError(f"There are no words for {event!r}")
