"""Findings that keep coming back, in a file that the user may edit."""

import re
from collections.abc import Iterable
from pathlib import Path

from nova_core.api import Workspace, markdown_text, read_text, write_atomic
from nova_review import store
from nova_review.check.rules import words_of
from nova_review.handoffs import clipped
from nova_review.records import Run
from nova_review.replies import Issue
from nova_review.stored import NAME

_HEADING = (
    "<!-- Writers and reviewers are shown this file. Edit it freely: Nova adds and drops only the"
    ' lines that end in "(seen ...)". -->'
)
_LEARNED = re.compile(r"- (.*) \(seen in \d+ runs?\)$")
_MOST_LEARNED = 15
_MOST_SENT = 4000


def path(workspace: Workspace) -> Path:
    return workspace.storage(NAME, "memory.md")


def recall(workspace: Workspace) -> str:
    text = "\n".join(line for line in _lines(workspace) if line != _HEADING).strip()
    if len(text) > _MOST_SENT:
        workspace.person.warn(f"Only {_MOST_SENT:,} characters of {path(workspace)} are sent.")
    return text[:_MOST_SENT]


def learn(workspace: Workspace, issues: Iterable[Issue]) -> None:
    """Keep a critical or high finding at once, and any other when a second run has it too."""
    runs = store.all_runs(workspace)
    with workspace.lock():
        lines = before = _lines(workspace)
        for issue in issues:
            summary = clipped(issue.summary, 200)
            seen = sum(_met(run, summary) for run in runs)
            if summary and (issue.severity in ("critical", "high") or seen > 1):
                lines = [line for line in lines if not _says(line, summary)]
                lines.append(f"- {markdown_text(summary)} (seen in {seen} run{'s' * (seen != 1)})")
        oldest = [line for line in lines if _LEARNED.match(line)][:-_MOST_LEARNED]
        if lines != before:
            write_atomic(path(workspace), "".join(f"{x}\n" for x in lines if x not in oldest))


def _lines(workspace: Workspace) -> list[str]:
    file = path(workspace)
    return read_text(file).splitlines() if file.is_file() else [_HEADING]


def _met(run: Run, summary: str) -> bool:
    reviews = (review for each in run.rounds for review in each.reviews.values())
    return any(similar(issue.summary, summary) for review in reviews for issue in review.issues)


def _says(line: str, summary: str) -> bool:
    learned = _LEARNED.match(line)
    return learned is not None and similar(learned[1], markdown_text(summary))


def similar(one: str, other: str) -> bool:
    first, second = (words_of(text) or {text} for text in (one, other))
    return len(first & second) >= 0.6 * len(first | second)
