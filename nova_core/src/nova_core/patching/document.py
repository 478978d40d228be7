"""A text file as lines. When it is turned back into bytes, untouched lines keep theirs."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from nova_core.errors import PatchRefused
from nova_core.patching.changes import FileChange
from nova_core.patching.line_diff import differences
from nova_core.system.text import Decoded, NotText, decode

_LINE_END = re.compile(r"(\r\n|\n|\r)")


class Splice(NamedTuple):
    """`lines` take the place of the file's lines from `start` up to `end`."""

    start: int
    end: int
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Document:
    """`ends` holds each line's line ending. The last is written only if `final_newline` is set."""

    path: str
    lines: list[str]
    ends: list[str]
    final_newline: bool
    source: Decoded

    @classmethod
    def read(cls, path: str, data: bytes) -> "Document":
        try:
            return cls.of(path, decode(data))
        except NotText as error:
            raise PatchRefused(f"{path} can't be edited as text: {error}.") from error

    @classmethod
    def of(cls, path: str, source: Decoded) -> "Document":
        parts = _LINE_END.split(source.text)
        lines, ends = parts[::2], parts[1::2]
        if lines[-1]:
            return cls(path, lines, [*ends, ends[-1] if ends else "\n"], False, source)
        return cls(path, lines[:-1], ends, True, source)

    def spliced(self, splices: Iterable[Splice], final_newline: bool | None = None) -> "Document":
        """The document after `splices`, which are in order and don't overlap."""
        lines: list[str] = []
        ends: list[str] = []
        done = 0
        for splice in splices:
            lines += [*self.lines[done : splice.start], *splice.lines]
            ends += self.ends[done : splice.start] + self._ends_for(splice)
            done = splice.end
        return replace(
            self,
            lines=lines + self.lines[done:],
            ends=ends + self.ends[done:],
            final_newline=self.final_newline if final_newline is None else final_newline,
        )

    def _ends_for(self, splice: Splice) -> list[str]:
        """New lines end like those they replace, or else like the line above."""
        ends = self.ends[splice.start : splice.end][: len(splice.lines)]
        neighbour = self.ends[max(splice.end - 1, 0)] if self.ends else "\n"
        return ends + [neighbour] * (len(splice.lines) - len(ends))

    def to_bytes(self) -> bytes:
        ends = self.ends if self.final_newline or not self.ends else [*self.ends[:-1], ""]
        text = "".join(map(str.__add__, self.lines, ends))
        if "\0" in text and "\0" not in self.source.text:
            raise PatchRefused(f"{self.path}: the new text holds a NUL byte. Send text only.")
        try:
            return self.source.encode(text)
        except UnicodeEncodeError as error:
            raise PatchRefused(
                f"{self.path} is saved as {self.source.encoding}, which can't hold the character "
                f"U+{ord(text[error.start]):04X} in the new text. Use an escape or another "
                "character, or have the file saved as UTF-8 first."
            ) from error


def splices_between(old: Sequence[str], new: Sequence[str]) -> list[Splice]:
    return [
        Splice(d.start, d.end, tuple(new[d.new_start : d.new_end])) for d in differences(old, new)
    ]


def rewrite(path: str, before: bytes | None, text: str) -> FileChange:
    """The change that makes a file hold `text`, keeping its encoding, BOM and line ends."""
    old = Document.read(path, before or b"")
    # An existing file keeps its own BOM, or its lack of one. A new file is as it is given.
    new = Document.of(
        path, Decoded(text if before is None else text.removeprefix("\ufeff"), "utf-8")
    )
    result = old.spliced(splices_between(old.lines, new.lines), new.final_newline)
    return FileChange(path, before, result.to_bytes())
