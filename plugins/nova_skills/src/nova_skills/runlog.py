"""The log of runs, one a line. It names files, and holds none of their text."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from nova_core.api import Paused, append_line
from nova_skills import choices, records
from nova_skills.skill import Skill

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


@contextmanager
def logging(root: Path, skill: Skill, surface: Surface, provider: str) -> Iterator[Run]:
    now = datetime.now(UTC)
    run = Run(
        id=f"{now:%Y%m%d-%H%M%S}-{os.urandom(3).hex()}",
        skill=skill.name,
        page=skill.key,
        surface=surface,
        started_at=now,
        provider=provider,
    )
    try:
        yield run
    except BaseException as error:
        run.outcome = "paused" if isinstance(error, Paused | KeyboardInterrupt) else "failed"
        raise
    finally:
        with choices.editing(skill.scope(root)) as stored:
            choice = stored.of(skill.key)
            choice.name, choice.last_used = skill.name, now
            append_line(_path(root), run.model_dump_json(by_alias=True))


def read(root: Path) -> list[Run]:
    """Oldest first. A line that a crash cut short is passed over."""
    path, runs = _path(root), []
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(records.Damaged):
            runs.append(records.parse(line.decode(errors="replace"), Run, path))
    return runs


def _path(root: Path) -> Path:
    return records.state_folder(root) / "runs.jsonl"
