"""Read-only views of what Nova stores."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from nova_core.contracts.running import TestResult


@dataclass(frozen=True)
class Operation:
    """A patch that Nova has checked and stored."""

    id: str
    status: Literal["PREPARED", "APPLIED", "REJECTED", "FAILED", "UNDONE"]
    summary: str
    created_at: datetime
    paths: tuple[str, ...]
    hash: str
    """Covers every path with its bytes before and after. Tie an approval to this."""
    session: str | None
    provider: str | None
    reverses: str | None
    """The patch that this one takes back, if `nova undo --merge` made it."""
    objections: Mapping[str, str]
    """The stored objections that block it, by check."""
    tests: tuple[TestResult, ...]
    """The configured tests, as run after it was applied."""


@dataclass(frozen=True)
class TaskResult:
    session: str
    answer: str
    """What the model said, if it ended with DONE."""
    operations: tuple[Operation, ...]
    """The task's patches so far, oldest first."""
    messages: int
