"""The shell's `/status`: how things stand, in sentences."""

from collections.abc import Iterator, Sequence

from nova_core.agent.task import Task
from nova_core.app.parts import App
from nova_core.cli.project import provider_label
from nova_core.system.display import counted, one_line, some_of

_UNASKED = {
    "read": "sends files with suspected secrets",
    "command": "runs the model's commands",
    "write": "applies checked patches",
}
_LIKELY_CODE = {
    None: "Nova asks before it sends likely code with a new task.",
    True: "Likely code goes with each new task.",
    False: "Only the files that are asked for are sent.",
}


def what_goes_next(added: Sequence[str]) -> str:
    if not added:
        return "No file is added. /add takes paths, folders and globs."
    return f"The next message takes {counted(len(added), 'file')} along: {some_of(added)}."


def sentences(app: App, task: Task | None, added: Sequence[str]) -> Iterator[str]:
    files = counted(len(app.files.paths()), "file")
    yield f"You are in {app.root}, where a model can ask for {files}."
    yield f"Messages go to {task.session.provider if task else provider_label(app)}."
    yield from _work(app, task)
    for each in app.background.programs:
        yield f"[{each.number}] `{one_line(each.command, 60)}`, {each.state} (/output, /stop)."
    if added:
        yield what_goes_next(added)
    yield from _policy(app)
    yield "`nova status` lists the settings, and where each comes from."


def _work(app: App, task: Task | None) -> Iterator[str]:
    if task is None:
        yield "No task is under way."
    else:
        session = task.session
        state = "is done" if session.phase == "done" else "is unfinished (/resume goes on)"
        used = counted(session.messages, "message")
        yield f'This task, "{one_line(session.title, 50)}", {state}. It has used {used}.'
        if session.rules.planning:
            yield "You are planning, so nothing is changed or run until /go."
    operations = app.timeline.all("patch")
    if applied := [each for each in operations if each.status == "APPLIED"]:
        yield f'The last patch applied is "{one_line(applied[-1].summary, 50)}" (/undo).'
    if waiting := [each for each in operations if each.pending]:
        yield f'The patch "{one_line(waiting[-1].summary, 50)}" waits for you (/apply).'


def _policy(app: App) -> Iterator[str]:
    config = app.settings.config
    tests = " and ".join(f"`{each}`" for each in app.suite.configured())
    yield f"After each patch Nova runs {tests}." if tests else "No tests are set up (/test)."
    unasked = " and ".join(_UNASKED[kind] for kind in app.approvals.standing())
    if unasked:
        yield f"Until you leave, Nova {unasked} without asking (/approve-none)."
    elif config.patches.require_confirmation:
        yield "Nova asks before it applies a patch or sends a suspected secret."
    else:
        yield "Nova applies checked patches without asking, as your settings say."
    if app.finders.present:
        yield _LIKELY_CODE[config.auto_context]
    if (allowed := config.policy.allowed_providers) is not None:
        yield f"The policy allows only these providers: {', '.join(allowed) or 'none'}."
    if app.trusting.waiting_claims() or app.trusting.describe_foreign_state():
        yield "Some of what came with this project has no effect until you /trust it."
