"""What was said in a chat, for loading it again. The task itself is the core's to save.

It holds no diff, no program's output and no secret.
"""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Literal

from acp import schema as s
from pydantic import BaseModel, Field, ValidationError

from nova_core.api import NovaError, Tone, Workspace, check_version, one_line, visible

_PLUGIN = "acp"
_FORMAT = 1
_MOST_ENTRIES = 2000
_LONGEST_ENTRY = 20_000
_BETWEEN = "\n\x1e\n"


class Entry(BaseModel):
    kind: Literal["person", "call"] | Tone
    text: str
    tool: s.ToolKind = "other"
    status: s.ToolCallStatus = "completed"
    places: list[tuple[str, int | None]] = []


class SavedChat(BaseModel):
    version: int = _FORMAT
    title: str = ""
    task: str | None = None
    updated_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    entries: list[Entry] = []


class Transcript:
    def __init__(self, key: str) -> None:
        self.saved = SavedChat()
        self._key = key
        self._unsaved: list[Entry] = []

    def add(self, kind: Literal["person", "call"] | Tone, text: str) -> Entry:
        entry = Entry(kind=kind, text=visible(text))
        if kind not in ("diff", "output"):
            self._unsaved.append(entry)
        return entry

    def load(self, workspace: Workspace) -> bool:
        if is_saved := self._key in workspace.keys(_PLUGIN):
            self.saved = _read(workspace, self._key)
        return is_saved

    def save(self, workspace: Workspace, task: str | None) -> None:
        """A chat that has only looked at a project sets nothing up there."""
        if not workspace.storage(_PLUGIN).parent.is_dir():
            return
        new, saved = self._unsaved[:], self.saved
        for entry, text in zip(new, _redacted(workspace, [x.text for x in new]), strict=True):
            entry.text = text[:_LONGEST_ENTRY] + "\n[...]" * (len(text) > _LONGEST_ENTRY)
        del self._unsaved[: len(new)]
        saved.entries = [*saved.entries, *new][-_MOST_ENTRIES:]
        if not saved.title or (task and saved.task is None and saved.title[0] in "/!"):
            said = (each.text for each in reversed(saved.entries) if each.kind == "person")
            saved.title = one_line(next(said, ""))
        saved.task, saved.updated_at = task, datetime.now(UTC)
        record = saved.model_dump(mode="json", exclude_defaults=True) | {"version": _FORMAT}
        workspace.save(_PLUGIN, self._key, record)


def readable(workspace: Workspace) -> Iterator[tuple[str, SavedChat]]:
    for key in workspace.keys(_PLUGIN):
        with suppress(NovaError):  # loading it says why
            yield key, _read(workspace, key)


def _read(workspace: Workspace, key: str) -> SavedChat:
    record, name = workspace.load(_PLUGIN, key) or {}, f"The editor's session {key}"
    check_version(record, name, _FORMAT)
    try:
        return SavedChat.model_validate(record)
    except ValidationError as error:
        raise NovaError(f"{name} is damaged. /sessions, in a new one, lists its task.") from error


def _redacted(workspace: Workspace, texts: list[str]) -> list[str]:
    """In one go, since a detector may start a program for each call."""
    together = workspace.redact(_BETWEEN.join(texts)).split(_BETWEEN)
    return together if len(together) == len(texts) else [*map(workspace.redact, texts)]
