"""The files that go with a new chat's first message, since asking for them would cost another."""

import re
from collections.abc import Iterable
from contextlib import suppress

from nova_core.api import NovaError, Paused, Workspace
from nova_spec.registry.registry import Registry

RECORD = "wanted-files"
_NAMED_SIZE = 20_000  # characters; more would split the message, and so save none
_WRITTEN_SIZE = 40_000
_PROSE = (".md", ".rst", ".txt")


def keep(registry: Registry, names: list[str]) -> None:
    """What an agent has asked to have in the next chat."""
    registry.place.save(RECORD, {"files": _fitting(registry.workspace, names, _NAMED_SIZE)})


def named(registry: Registry) -> list[str]:
    wanted = registry.place.load(RECORD).get("files", [])
    visible = set(registry.workspace.files()) if wanted else set()
    return [each for each in wanted if _path(each) in visible]


def for_task(registry: Registry, written: Iterable[str]) -> list[str]:
    """The files that earlier tasks have `written`, whole, and then what the last agent named."""
    workspace, paths = registry.workspace, set(written)
    room = _WRITTEN_SIZE
    with suppress(Paused):  # none is chosen, as when a resumed task knows its own
        limit = workspace.provider(registry.provider).expected_limit(workspace.settings)
        room = min(room, limit * 2 // 3)
    names = sorted(paths, key=lambda each: (each.endswith(_PROSE), each))
    names += [each for each in named(registry) if _path(each) not in paths]
    return _fitting(workspace, names, room)


def _path(name: str) -> str:
    return name.partition(":")[0]


def _fitting(workspace: Workspace, names: list[str], room: int) -> list[str]:
    kept = []
    for name in dict.fromkeys(names):
        if not (match := re.fullmatch(r"([^:]+)(?::([1-9]\d{0,8})-(\d{1,9}))?", name)):
            continue
        with suppress(NovaError):  # hidden, or no text
            lines = (workspace.read(match[1]) or "").split("\n")
            part = lines[int(match[2]) - 1 : int(match[3])] if match[2] else lines
            if 0 < (size := sum(map(len, part))) <= room:
                kept.append(name)
                room -= size
    return kept
