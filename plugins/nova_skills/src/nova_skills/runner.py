"""Running a skill. Commands and the shell only make a `Request`, and all else happens here."""

from functools import partial

from nova_core.api import NovaError, TaskResult, UsageError, Workspace
from nova_skills import bundle, consent, prompts, runlog, unfinished
from nova_skills.job import Job, Request, plan
from nova_skills.text_run import Emit, TextRun, offer, show
from nova_skills.unfinished import Pending


def run(workspace: Workspace, request: Request, emit: Emit | None = None) -> None:
    """`emit` takes a filter's result. Bad input is refused before the run is logged."""
    job = plan(workspace, consent.load(workspace, request.name), request)
    attached = _attachments(workspace, job)
    pending = unfinished.begin(workspace, job, request.surface)
    with unfinished.attempt(workspace.root, pending):
        _start(workspace, job, attached, pending, workspace.provider().name, emit)


def resume(workspace: Workspace, pending: Pending) -> None:
    """Go on as the same run. A task has all that it needs in its session, even without its page."""
    log = pending.run
    provider = workspace.provider(default=log.provider).name
    with unfinished.attempt(workspace.root, pending):
        log.provider = provider
        if not (_resumed_task(workspace, pending) or _offered_again(workspace, log)):
            _start_again(workspace, pending, provider)
    if log.outcome == "applied":
        tests = workspace.operation(log.operations[-1]).tests
        if any(test.status not in ("passed", "no_tests") for test in tests):
            raise NovaError(
                "The patch is applied, but the tests don't pass. `nova undo` takes it back."
            )


def _start_again(workspace: Workspace, pending: Pending, provider: str) -> None:
    """The core collects the reply to a question that it has been asked before."""
    log = pending.run
    if pending.redacted:
        raise NovaError("Its words held a secret, which Nova didn't keep. Run the skill again.")
    job = plan(workspace, consent.load(workspace, log.page), pending.request(workspace.root))
    ranged = job.selection and job.selection.label != job.selection.path
    if ranged and unfinished.digest(job) != pending.digest:
        raise NovaError(f"{log.target} has changed since the skill paused. Start it again.")
    emit = partial(_show_filtered, workspace) if log.surface == "filter" else None
    _start(workspace, job, _attachments(workspace, job), pending, provider, emit)


def _attachments(workspace: Workspace, job: Job) -> bundle.Attachments:
    attached = bundle.attachments(workspace, job.skill, is_task=job.output == "task")
    if job.rights.unavailable:
        workspace.person.warn(
            f"This skill goes without {', '.join(job.rights.unavailable)}: Nova has no such tool,"
            " or can't hold it to a pattern."
        )
    return attached


def _start(
    workspace: Workspace,
    job: Job,
    attached: bundle.Attachments,
    pending: Pending,
    provider: str,
    emit: Emit | None,
) -> None:
    log, name = pending.run, job.skill.name
    log.provider = provider
    # A filter's stdout goes into an editor, so it must hold the result alone.
    (workspace.person.tell if emit else workspace.person.show)(f"Skill: {name}")
    if job.output == "task":
        result = workspace.run_task(
            prompts.task(job.skill, job.words, log.target),
            key=pending.task_key,
            context=prompts.instructions(job.skill, attached, job.words),
            files=[*attached.paths, *([log.target] if log.target else [])],
            states=job.rights.states,
            commands=job.rights.commands,
            provider=provider,
            resources=attached.folder,
        )
        _end_task(workspace, result, log)
        return
    with workspace.chat(f"skill {name}", provider=provider, resources=attached.folder) as chat:
        try:
            TextRun(workspace, job, chat, log).run(attached, emit)
        finally:
            log.messages = (log.messages or 0) + chat.messages


def _resumed_task(workspace: Workspace, pending: Pending) -> bool:
    if pending.output != "task":
        return False
    try:
        pending.has_session = True
        result = workspace.run_task("", key=pending.task_key)
    except UsageError:  # it stopped before it had a session
        pending.has_session, pending.run.session = False, None
        return False
    _end_task(workspace, result, pending.run)
    return True


def _offered_again(workspace: Workspace, log: runlog.Run) -> bool:
    """A run that stopped at its diff needs no further message."""
    operation = workspace.operation(log.operations[-1]) if log.operations else None
    if operation is None or operation.status == "REJECTED":
        return False
    if operation.status == "PREPARED":
        offer(workspace, operation, log)
    else:
        log.outcome = operation.status.lower()
    return True


def _show_filtered(workspace: Workspace, result: str) -> None:
    workspace.person.show(result.removesuffix("\n"))


def _end_task(workspace: Workspace, result: TaskResult, log: runlog.Run) -> None:
    log.session, log.messages = result.session, result.messages
    log.operations = [operation.id for operation in result.operations]
    if result.operations:
        log.outcome = result.operations[-1].status.lower()
    if result.answer or not result.operations:
        show(workspace, result.answer or "Done: nothing to change.")
