"""Adding an entry that starts Nova to another program's settings, which are JSON."""

import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import unified_diff
from itertools import count
from pathlib import Path
from typing import Any

from nova_core.contracts.host import Person
from nova_core.errors import NovaError, Paused
from nova_core.system.files import read_text, write_atomic
from nova_core.system.home import nova_home

Table = dict[str, Any]

_STRING = r'("(?:[^"\\]|\\.)*")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*[\s\S]*?\*/")
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")
_KEY = re.compile(rf"\s*,?\s*{_STRING}\s*:\s*")


def entry_for_nova(arguments: Sequence[str]) -> Table:
    """An entry for another program's settings, which starts this Nova with these arguments.

    That program starts it in a folder of its own, with hardly any environment.
    """
    entry: Table = {"command": sys.executable, "args": ["-P", "-m", "nova_core", *arguments]}
    return entry | ({"env": {"NOVA_HOME": str(nova_home())}} if os.environ.get("NOVA_HOME") else {})


@dataclass(frozen=True)
class OtherSettings:
    """Another program's JSON settings: the object under the key `table` in the file at `path`.

    With `comments`, the file may have some.
    """

    path: Path
    table: str
    comments: bool = False

    def entries(self) -> Table:
        """Raises `NovaError` if the file is damaged."""
        return self._parsed(self._text()).get(self.table) or {}

    def put(self, person: Person, name: str, entry: Table, *, confirmed: bool) -> bool:
        """Show the change, and write it after a yes, with a backup. False if there is none.

        An earlier entry of that name keeps what the user has added to it.
        """
        path = Path(os.path.realpath(self.path))
        before, text = _bytes(path), self._text()
        settings = self._parsed(text)
        entries = settings.get(self.table) or {}
        old = entries[name] if isinstance(entries.get(name), dict) else {}
        if isinstance(old.get("env"), dict):
            entry = entry | {"env": old["env"] | entry.get("env", {})}
        if (entry := old | entry) == old:
            return False
        person.show(f"The change to {path}:\n{self._change(name, entries, entry)}")
        if not confirmed and (answer := person.choose("Write it?", ("yes", "no"))) != "yes":
            if answer is None:
                raise Paused("Nothing was written. Confirm in a terminal, or add --yes.")
            raise NovaError("Nothing was written.")
        if _bytes(path) != before:
            raise NovaError(
                f"{path} has changed meanwhile, so nothing was written. Run this again."
            )
        if self.comments and text.strip():
            new = _with_member(text + "{}\n" * (not _bare(text).strip()), [self.table, name], entry)
            new = new.replace("\n", "\r\n" if before and b"\r\n" in before else "\n")
        else:
            new = _as_text(settings | {self.table: entries | {name: entry}}) + "\n"
        # Other entries' keys are often in this file.
        mode = 0o600 if before is None else path.stat().st_mode & 0o777
        if before is not None:
            names = (path.with_name(f"{path.name}.nova-backup-{n}") for n in count(1))
            write_atomic(backup := next(each for each in names if not each.exists()), before, mode)
            person.tell(f"The file as it was: {backup}")
        write_atomic(path, new, mode)
        return True

    def _text(self) -> str:
        return read_text(self.path) if self.path.exists() else ""

    def _parsed(self, text: str) -> Table:
        text = _bare(text) if self.comments else text
        try:
            settings = json.loads(
                text if text.strip() else "{}", object_pairs_hook=_without_repeats
            )
            if not isinstance(settings, dict):
                raise ValueError("it is not a JSON object")
            if not isinstance(settings.get(self.table), dict | None):
                raise ValueError(f"{self.table} is not a JSON object")
        except (ValueError, RecursionError) as error:
            raise NovaError(
                f"{self.path} is damaged ({error}), and Nova leaves it as it is."
                " Mend it, or move it away."
            ) from error
        return settings

    def _change(self, name: str, entries: Table, entry: Table) -> str:
        """Only Nova's own entry, since the others may hold keys."""
        sides = {name: entries[name]} if name in entries else {}, {name: entry}
        before, after = (_as_text(side).splitlines()[1:-1] for side in sides)
        rows = [*unified_diff(before, after, n=99, lineterm="")][3:]
        return "\n".join([f'   "{self.table}":', *rows])


def _bytes(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _as_text(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def _without_repeats(pairs: list[tuple[str, Any]]) -> Table:
    """Saving would drop all but the last of a key's values."""
    table: Table = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"it has the key {key!r} twice")
        table[key] = value
    return table


def _bare(text: str) -> str:
    """Plain JSON, in which everything stands where it stood."""
    for pattern in (_COMMENT, _LAST_COMMA):
        text = pattern.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)
    return text


def _members(bare: str, brace: int) -> Iterator[tuple[str, int, int]]:
    """Each key of the object that opens there, with the start and the end of its value."""
    end = brace + 1
    while key := _KEY.match(bare, end):
        _, end = json.JSONDecoder().raw_decode(bare, key.end())
        yield json.loads(key[1]), key.end(), end


def _with_member(text: str, keys: Sequence[str], value: object) -> str:
    """Set one nested value, and leave every other character, so that comments stay."""
    bare = _bare(text)
    brace = bare.index("{")
    for depth, key in enumerate(keys, 1):
        members = {name: (start, end) for name, start, end in _members(bare, brace)}
        if key not in members or depth == len(keys) or bare[members[key][0]] != "{":
            break
        brace = members[key][0]
    for inner in reversed(keys[depth:]):
        value = {inner: value}
    margin = "\n" + "  " * depth
    written = _as_text(value).replace("\n", margin)
    if key in members:
        start, end = members[key]
        return text[:start] + written + text[end:]
    after = "," if members else margin[:-2]
    return f"{text[: brace + 1]}{margin}{json.dumps(key)}: {written}{after}{text[brace + 1 :]}"
