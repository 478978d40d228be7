"""What programs write: a copy of a private file is private, and so are its lines in any file."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from nova_core.masking.private_files import PrivateFiles, parts_of, text_of
from nova_core.masking.private_lines import Clock, Haystack, OutOfTime, lines_of
from nova_core.masking.secrets import Secrets
from nova_core.project.files import ProjectFiles

_LARGEST_BYTES = 1024 * 1024
_FEW_PIECES = 100

Written = Mapping[str, Callable[[], bytes | None]]
"""The visible files that a program has written or removed, each with its earlier content."""


@dataclass
class Copies:
    files: ProjectFiles
    secrets: Secrets
    private: PrivateFiles
    _rewritten: dict[str, str] = field(default_factory=dict)
    """Each file that programs have written, with its text from before the first of them."""

    def follow(self, written: Written) -> None:
        clock, found = Clock(), set[str]()
        fresh = [path for path in written if path not in self._rewritten]
        self._rewritten |= dict.fromkeys(fresh, "")
        if not self.private.exist:
            return
        with suppress(OutOfTime):
            for path in clock.timed(fresh):
                self._rewritten[path] = text_of((written[path]() or b"")[:_LARGEST_BYTES])
        copies = [path for path in written if self._is_copy(path)]
        rules = ["/" + re.sub(r"[*?\[]", r"\\\g<0>", path) for path in copies]
        self.files.keep_private([(self.files.root, rules)])
        with suppress(OutOfTime):
            for path, text in self.files.texts(clock.timed(written), _LARGEST_BYTES):
                added = set(text.split("\n")) - set(self._rewritten[path].split("\n"))
                Haystack("\n".join(added)).collect(found, self.private.kept.values(), clock)
        for piece in self.only_private(found):
            self.secrets.remember(piece)

    def only_private(self, pieces: set[str]) -> set[str]:
        """Less those that a visible file has too. What a program wrote there proves nothing."""
        left = set(pieces)
        with suppress(OutOfTime):
            for text in Clock().timed(self._public_texts()) if left else ():
                left.difference_update(lines_of(text))
                if len(left) <= _FEW_PIECES:
                    left = {piece for piece in left if len(piece) < 8 or piece not in text}
                if not left:
                    break
        return left

    def _is_copy(self, path: str) -> bool:
        """Not if the private file is itself a copy, of what is visible."""
        if not self.private.has_one_like(file := self.files.root / path):
            return False
        parts = islice(parts_of(file, binary=True), 1)
        lines = {line for part in parts for line in part.pieces[:_FEW_PIECES]}
        return bool(self.only_private(lines - {""}))

    def _public_texts(self) -> Iterator[str]:
        yield from self._rewritten.values()
        yield "\n".join([*self.files.paths(), *"/".join(self.files.paths()).split("/")])
        untouched = (path for path in self.files.paths() if path not in self._rewritten)
        yield from (text for _, text in self.files.texts(untouched, _LARGEST_BYTES))
