"""Where a patch has several readings, the person chooses one. No approval stands in for them."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import ChooseReading, PatchReading
from nova_core.errors import Doubt, PatchRefused
from nova_core.history.shown import as_shown
from nova_core.patching.changes import Plan
from nova_core.patching.choices import Choices
from nova_core.patching.render import render_diff
from nova_core.project.encodings import EncodingDoubt
from nova_core.project.files import ProjectFiles

_PIECE = re.compile(r"^(?=diff --git |@@ )", re.MULTILINE)
_NEW_RANGE = re.compile(r"\A(@@ \S+) \S+")


@dataclass
class Chooser:
    files: ProjectFiles
    ui: FrontEnd

    def settled(self, attempt: Callable[[Choices], Plan]) -> Plan:
        """The plan once every doubt is answered. The refusal stands if one is not."""
        made: dict[Doubt, int] = {}
        while True:
            try:
                return attempt(Choices(made))
            except PatchRefused as refusal:
                doubt = next((each.doubt for each in refusal.problems if each.doubt), None)
                if not doubt or doubt in made or not self.ui.interactive:
                    raise
                offered = dict(self._readings(doubt, made, attempt))
                if (chosen := self._ask(doubt, offered)) is None:
                    raise
                made[doubt] = chosen
                if isinstance(doubt, EncodingDoubt):
                    self.files.forms.encodings.confirmed.add(doubt.path, doubt.codecs[chosen])

    def _readings(
        self, doubt: Doubt, made: dict[Doubt, int], attempt: Callable[[Choices], Plan]
    ) -> Iterator[tuple[int, str]]:
        """The diff of each reading that can land. If none can, a message is needed anyway."""
        for index in range(len(doubt.readings)):
            if isinstance(doubt, EncodingDoubt):
                yield index, ""
                continue
            with suppress(PatchRefused):
                changes = attempt(Choices(made | {doubt: index}, preview=True)).changes
                own = [
                    each for each in changes if each.path == doubt.path and not each.renamed_from
                ]
                alone = len(doubt.readings) == 1 and own
                yield index, render_diff(as_shown(self.files.forms, own if alone else changes))

    def _ask(self, doubt: Doubt, offered: dict[int, str]) -> int | None:
        if not offered:
            return None
        diffs = _what_differs(list(offered.values()))
        readings = [PatchReading(doubt.readings[i], x) for i, x in zip(offered, diffs, strict=True)]
        answer = self.ui.ask(ChooseReading(doubt.words, readings))
        return dict(enumerate(offered)).get(-1 if answer is None else answer)


def _what_differs(diffs: Sequence[str]) -> list[str]:
    """Each diff without the hunks that all of them have."""
    split = [list(_hunks(diff)) for diff in diffs]
    common = set.intersection(*({key for key, _, _ in hunks} for hunks in split))
    if len(set(diffs)) == 1:
        return list(diffs)
    shown = []
    for hunks in split:
        by_file: dict[str, str] = {}
        for key, header, hunk in hunks:
            if key not in common:
                by_file[header] = by_file.get(header, header) + hunk
        shown.append("".join(by_file.values()))
    return shown


def _hunks(diff: str) -> Iterator[tuple[str, str, str]]:
    """Each hunk with its file's header, and a key that the hunks above it don't shift."""
    header = ""
    for piece in filter(None, _PIECE.split(diff)):
        if piece.startswith("@@"):
            yield header + _NEW_RANGE.sub(r"\1", piece), header, piece
        else:
            header = piece
            yield header, header, ""
