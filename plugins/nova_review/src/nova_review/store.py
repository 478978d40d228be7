"""Runs on disk, and the audit log."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from nova_core.api import NovaError, Workspace, append_line, check_version
from nova_review.records import Run, now
from nova_review.stored import FORMAT, NAME

_AUDIT = "audit.jsonl"


def load(workspace: Workspace, run_id: str) -> Run | None:
    if (data := workspace.load(NAME, run_id)) is None:
        return None
    check_version(data, f"The run {run_id}", FORMAT)
    try:
        return Run.model_validate(data)
    except ValidationError as error:
        path = workspace.storage(NAME, "records", f"{run_id}.json")
        raise NovaError(f"{path} is damaged. Restore it, or move it away.") from error


def all_runs(workspace: Workspace, skipped: Callable[[str], None] | None = None) -> list[Run]:
    """The readable runs, in the order of their last change."""
    runs = []
    for key in workspace.keys(NAME):
        try:
            runs.append(load(workspace, key))
        except NovaError as error:
            if skipped:
                skipped(f"Skipped the run {key}: {error}")
    return sorted(filter(None, runs), key=lambda run: run.updated)


def save(workspace: Workspace, run: Run) -> None:
    """Refuses to write over what another Nova stored meanwhile, such as a person's block."""
    with workspace.lock():
        if (stored := load(workspace, run.id)) and stored.revision != run.revision:
            raise NovaError(f"Another Nova has changed the run {run.id}. Run the command again.")
        run.revision, run.updated = run.revision + 1, now()
        workspace.save(NAME, run.id, run.to_json())


def audit(workspace: Workspace, run: Run, event: str, **facts: object) -> None:
    entry = {"version": FORMAT, "time": now().isoformat(), "run": run.id, "event": event, **facts}
    with workspace.lock():
        append_line(workspace.storage(NAME, _AUDIT), json.dumps(entry))


def audit_entries(workspace: Workspace) -> list[dict[str, Any]]:
    path = workspace.storage(NAME, _AUDIT)
    entries = []
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        with suppress(ValueError):  # a line cut short by a crash
            entries.append(json.loads(line))
    return [each for each in entries if isinstance(each, dict)]
