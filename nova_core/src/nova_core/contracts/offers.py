"""What a plugin offers once a project is open. Kept apart, since `nova --help` needs neither."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Work:
    """Something unfinished, which `nova sessions` lists and `nova resume` goes on with."""

    id: str
    title: str
    updated_at: datetime
    resume: Callable[[], None]
    waits_for: str = ""
    """In a few words, if the person must do more than resume it."""
    provider: str = ""
    messages: int = 0
    task_keys: Collection[str] = ()
    """The keys that it gave to `run_task`. Resuming one of those tasks resumes this."""


@dataclass(frozen=True)
class SlashCommand:
    """`/name` in the shell. `run` gets the rest of the line."""

    name: str
    help: str
    run: Callable[[str], None]
