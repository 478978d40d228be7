"""Runs and reviews on disk, and the audit log."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from pydantic import ValidationError

from nova_core.api import NovaError, Workspace, append_line, check_version, read_log
from nova_review.records import Job, Run, now
from nova_review.stored import FORMAT, NAME, NOTES_FORMAT

AnyJob = TypeVar("AnyJob", bound=Job)
Warn = Callable[[str], None]

_AUDIT = "audit.jsonl"


def load(workspace: Workspace, kind: type[AnyJob], name: str) -> AnyJob | None:
    if (data := workspace.load(kind.folder, name)) is None:
        return None
    check_version(data, f"The {kind.noun} {name}", FORMAT)
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        path = workspace.storage(kind.folder, "records", f"{name}.json")
        raise NovaError(f"{path} is damaged. Restore it, or move it away.") from error


def every(workspace: Workspace, kind: type[AnyJob], skipped: Warn | None = None) -> list[AnyJob]:
    """The readable ones, in the order of their last change."""
    jobs = []
    for key in workspace.keys(kind.folder):
        try:
            jobs.append(load(workspace, kind, key))
        except NovaError as error:
            if skipped:
                skipped(f"Skipped the {kind.noun} {key}: {error}")
    return sorted(filter(None, jobs), key=lambda job: job.updated)


def all_runs(workspace: Workspace, skipped: Warn | None = None) -> list[Run]:
    return every(workspace, Run, skipped)


def save(workspace: Workspace, job: Job) -> None:
    """Refuses to write over what another Nova stored meanwhile, such as a person's block."""
    with workspace.lock():
        if (stored := load(workspace, type(job), job.id)) and stored.revision != job.revision:
            raise NovaError(
                f"Another Nova has changed the {job.noun} {job.id}. Run the command again."
            )
        job.revision, job.updated = job.revision + 1, now()
        workspace.save(job.folder, job.id, job.to_json())


def audit(workspace: Workspace, job: Job, event: str, **facts: object) -> None:
    entry = {"version": NOTES_FORMAT, "time": now().isoformat(), "run": job.id, "event": event}
    with workspace.lock():
        append_line(workspace.storage(NAME, _AUDIT), json.dumps(entry | facts))


@contextmanager
def calling(workspace: Workspace, job: Job, stage: str, role: str, provider: str) -> Iterator[None]:
    """Log a call to a model, and say how to go on if it stops."""
    workspace.person.tell(f"{stage}: {role} on {provider}")
    audit(workspace, job, "call", stage=stage, role=role, provider=provider)
    try:
        yield
    except NovaError as error:
        error.saved_task = None  # the advice names the whole job, not one of its tasks
        audit(workspace, job, "stopped", stage=stage, why=workspace.redact(error.reason))
        error.args = (f"{error.reason} The {job.noun} is saved: nova resume {job.id}",)
        raise


def audit_entries(workspace: Workspace) -> list[dict[str, Any]]:
    entries = []
    for line in read_log(workspace.storage(NAME, _AUDIT)):
        with suppress(ValueError):  # a line cut short by a crash
            entries.append(json.loads(line))
    return [each for each in entries if isinstance(each, dict)]
