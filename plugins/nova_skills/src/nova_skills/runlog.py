"""The log of runs. It names files, and holds none of their text.

A line is added each time that a run stops, and the last one with its id counts.
"""

import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from nova_core.api import append_line, read_log
from nova_skills import choices, records
from nova_skills.skill import ORIGINS, Skill

Surface = Literal["shell", "task", "selection", "filter"]
"""How a run was started: by `/name`, with a task, with `--on`, or with `-` for stdin."""


class Run(records.Record):
    id: str
    skill: str
    page: str
    surface: Surface
    started_at: datetime
    provider: str
    target: str | None = None
    outcome: str = "answered"
    messages: int | None = None
    """None when a task stopped before it could say."""
    session: str | None = None
    operations: list[str] = []


def new_run(skill: Skill, surface: Surface, provider: str, target: str | None) -> Run:
    now = datetime.now(UTC)
    return Run(
        id=f"{now:%Y%m%d-%H%M%S}-{os.urandom(3).hex()}",
        skill=skill.name,
        page=skill.key,
        surface=surface,
        started_at=now,
        provider=provider,
        target=target,
    )


def append(root: Path, run: Run) -> None:
    in_project = run.page.partition(":")[0] not in ORIGINS
    with choices.editing(root if in_project else None) as stored:
        choice = stored.of(run.page)
        choice.name, choice.last_used = run.skill, datetime.now(UTC)
        append_line(_path(root), run.model_dump_json(by_alias=True))


def read(root: Path) -> list[Run]:
    """Oldest first. A line that a crash cut short is passed over."""
    path, runs = _path(root), {}
    for line in read_log(path):
        with suppress(records.Damaged):
            run = records.parse(line.decode(errors="replace"), Run, path)
            runs[run.id] = run
    return list(runs.values())


def _path(root: Path) -> Path:
    return records.state_folder(root) / "runs.jsonl"
