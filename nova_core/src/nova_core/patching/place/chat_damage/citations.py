"""Citation markers in a patch: left by the chat, or the very text that the code is about."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from nova_core.patching.edits import REMOVED, Hunk, Line
from nova_core.patching.place.chat_damage.checked_edit import CheckedEdit
from nova_core.patching.read.line_reader import Reading
from nova_core.patching.source_text import CODE, QUOTED, TEXT, is_prose_file, regions
from nova_core.patching.wording import ABOUT_CITATIONS, CLEANS_TEXT
from nova_core.protocol.citations import CITATION, CITATIONS, without_citations

_NOTE = "citation markers that the chat added were left out"
# `[cite: 1]` is also a list in Elixir, a dictionary in Swift and a slice in Python.
_EXPRESSION = re.compile(r"\[(\w+): ?\d+\]")
_EXPECTS_VALUE = re.compile(r"(?:[=(]|\breturn|\(.*,)\s*$")
_CODE_SIGNS = re.compile(r"[=(){};]")


class _Verdict(Enum):
    CHAT = auto()
    MEANT = auto()
    UNCLEAR = auto()


def undo_citations(edits: Sequence[CheckedEdit], reading: Reading) -> None:
    holders = [edit for edit in edits if edit.holds(CITATION)]
    proving = [edit for edit in holders if any(_proves(edit, text) for text in edit.quoted)]
    for edit in proving:
        edit.rewrite(without_citations, added=False)
        edit.notes.append(_NOTE)
    for edit in holders:
        around = "\n".join([edit.edit.name, *reading.prose.values(), *edit.marked])
        judge = _Judge(edit, CITATION.sub("", around), proved=reading.cited or bool(proving))
        for hunk in edit.edit.hunks:
            for lines in (hunk.lines, *hunk.other_readings):
                lines[:] = judge.cleaned(lines)


def _proves(edit: CheckedEdit, text: str) -> bool:
    cited = CITATION.search(text) and not edit.in_file(text)
    return bool(cited) and edit.in_file(without_citations(text))


class _Judge:
    """`proved` says that this chat does leave markers. `around` is the reply's text without any."""

    def __init__(self, edit: CheckedEdit, around: str, *, proved: bool) -> None:
        self.edit = edit
        self.proved = proved
        self.around = around
        self.file_has_markers = bool(CITATION.search(edit.file_text))
        self.on_topic = self.file_has_markers or bool(ABOUT_CITATIONS.search(around))

    def cleaned(self, lines: list[Line]) -> list[Line]:
        marks = iter(regions(self.edit.edit.name, Hunk(lines).new))
        result = []
        for line in lines:
            where = "" if line.mark == REMOVED else next(marks)
            text = self._cleaned(line.text, where) if self.edit.is_added(line) else line.text
            if text == line.text or text.strip():
                result.append(Line(line.mark, text))
        return result

    def _cleaned(self, text: str, where: str) -> str:
        runs = list(CITATIONS.finditer(text))
        if not runs or self.edit.in_file(text):
            return text
        verdicts = [self._verdict(run, where[run.start()]) for run in runs]
        if _Verdict.CHAT not in verdicts:
            doubt = (
                "has a citation marker that the chat may have added. Send the line without it. "
                "If it is meant, say in the reply that the code is about citations. See:"
            )
            if _Verdict.UNCLEAR not in verdicts or not self.edit.is_chats(doubt, text):
                return text
        self.edit.notes.append(_NOTE)
        # Each stretch between the markers that are meant is cleaned on its own.
        result, done = "", 0
        for run, verdict in zip(runs, verdicts, strict=True):
            if verdict is _Verdict.MEANT:
                result += without_citations(text[done : run.start()] + "\0")[:-1] + run[0]
                done = run.end()
        return result + without_citations("\0" * bool(done) + text[done:])[bool(done) :]

    def _verdict(self, run: re.Match[str], region: str) -> _Verdict:
        before, after = run.string[: run.start()], run.string[run.end() :]
        if region == CODE and self.on_topic and not _CODE_SIGNS.search(before + after):
            region = TEXT if re.search(r"\w+ \w+", before + after) else CODE
        if region == CODE:
            return _Verdict.MEANT if self._is_expression(run[0], before) else _Verdict.CHAT
        alone = before[-1:] in tuple("\"'`/") and before[-1] == after[:1]
        if alone or (region == QUOTED and is_prose_file(self.edit.edit.name) and not self.proved):
            return _Verdict.MEANT
        if not self.on_topic:
            quotes_one = region == QUOTED or re.match(r" \w", after)
            if quotes_one and CLEANS_TEXT.search(before + after) and not self.proved:
                return _Verdict.MEANT
            return _Verdict.UNCLEAR if region == QUOTED else _Verdict.CHAT
        cites = region == TEXT and not re.search(r"\w", after) and not self.file_has_markers
        return _Verdict.UNCLEAR if self.proved or cites else _Verdict.MEANT

    def _is_expression(self, marker: str, before: str) -> bool:
        if not (match := _EXPRESSION.fullmatch(marker)):
            return False
        variable = re.search(rf"\b{match[1]}\b ?[=,)]", self.around + self.edit.file_text)
        return bool(_EXPECTS_VALUE.search(before) or (variable and re.search(r"[\w)\]]$", before)))
