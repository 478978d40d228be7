"""`replace` in a patch: plain text exchanged in many files at once, as for a rename."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from pydantic import BaseModel, ConfigDict, Field

from nova_core.changes.as_text import rewrite_as_text
from nova_core.errors import NovaError, PatchRefused
from nova_core.masking.secrets import Secrets
from nova_core.patching.changes import FileChange, Plan
from nova_core.patching.line_diff import differences
from nova_core.project.files import ProjectFiles, governs_nova
from nova_core.project.forms import View
from nova_core.project.places import files_in
from nova_core.protocol.replies import Flag, Names
from nova_core.system.display import counted
from nova_core.visibility.paths import printable

_STRUCTURE, _SECRET, _WRITTEN = 1, 2, 3
_WORTH_A_WARNING = {_SECRET: "a suspected secret", _WRITTEN: "the lines that the diff writes"}


class Replacement(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    find: str = Field(pattern=r"\S")
    new: str = Field(alias="with")
    paths: Names = []
    whole_word: Flag = Field(default=False, alias="wholeWord")

    @property
    def pattern(self) -> str:
        find = self.find.replace("\r\n", "\n")
        start = r"(?<!\w)" if self.whole_word and re.match(r"\w", find[0]) else ""
        end = r"(?!\w)" if self.whole_word and re.match(r"\w", find[-1]) else ""
        return start + re.escape(find) + end

    def may_be_in(self, data: bytes) -> bool:
        """Decoding is slow for old code pages, and all but the wide encodings spell ASCII alike."""
        word = max(re.findall(r"[A-Za-z0-9_]+", self.find), key=len, default="").encode()
        return word in data.replace(b"\0", b"")


@dataclass
class Replacer:
    """For one patch. `room` is how many characters its replacements may write in all."""

    files: ProjectFiles
    secrets: Secrets
    replacements: Sequence[Replacement]
    room: int
    _found: Counter[int] = field(default_factory=Counter)
    _warnings: list[str] = field(default_factory=list)

    def after(self, plan: Plan) -> Plan:
        """Make all the replacements at once, in the files as the plan's diff leaves them."""
        changes = {change.path: change for change in plan.changes}
        empty_places: list[str] = []
        places = [self._files_for(each, empty_places) for each in self.replacements]
        self._warnings += empty_places
        renamed = {each.renamed_from: each.path for each in plan.changes if each.renamed_from}
        for path in sorted(set().union(*places)):
            numbers = [number for number, paths in enumerate(places) if path in paths]
            try:
                before = self.files.read(path)
                now = changes.get(renamed.get(path, path)) or FileChange(path, before, before)
                if changed := self._replaced(now, before or b"", numbers):
                    changes[changed.path] = changed
            except PatchRefused:
                raise
            except NovaError as error:
                self._warnings.append(f"Nothing is replaced in {path}: {error}")
        if missed := list(self._missed(places)):
            # Not the other warnings: they would tell the model what a secret holds.
            raise PatchRefused(*missed, *dict.fromkeys(empty_places))
        real = [c for c in changes.values() if c.before != c.after or c.executable is not None]
        if not real:
            raise PatchRefused("The patch changes nothing.")
        return replace(plan, changes=tuple(real), warnings=tuple(dict.fromkeys(self._warnings)))

    def _files_for(self, replacement: Replacement, notes: list[str]) -> set[str]:
        """A rename in code is not meant for the rules on what a model may see."""
        found = files_in(self.files, replacement.paths, notes)
        return {path for path in found if path in replacement.paths or not governs_nova(path)}

    def _missed(self, places: list[set[str]]) -> Iterator[str]:
        for number, each in enumerate(self.replacements):
            if not self._found[number]:
                word = " as a whole word" if each.whole_word else ""
                where = counted(len(places[number]), "file")
                yield f'"replace": `{printable(each.find)}` is not found{word} in {where}.'

    def _replaced(self, change: FileChange, before: bytes, numbers: list[int]) -> FileChange | None:
        path, data, forms = change.path, change.after, self.files.forms
        if not data or not any(self.replacements[n].may_be_in(before) for n in numbers):
            return None
        if (text := forms.code(path, data)) is None:
            return None
        # At one place the longest wins, so that `User` leaves `UserId` to its own replacement.
        numbers.sort(key=lambda number: -len(self.replacements[number].find))
        pattern = re.compile("|".join(f"({self.replacements[n].pattern})" for n in numbers))
        old = text if data == before else forms.code(path, before) or ""
        if old != text:
            self._found.update(numbers[(m.lastindex or 1) - 1] for m in pattern.finditer(old))
        if not pattern.search(text):
            return None
        staying = self._what_stays(path, old, text)

        def new_text(match: re.Match[str]) -> str:
            if mark := max(staying[match.start() : match.end()]):
                why = _WORTH_A_WARNING.get(mark)
                self._warnings += [f"{path}: nothing is replaced in {why}."] if why else []
                return match[0]
            self._found[number := numbers[(match.lastindex or 1) - 1]] += 1
            self.room -= len(new := self.replacements[number].new.replace("\r\n", "\n"))
            if self.room < 0:
                raise PatchRefused('"replace" would write more than maxPatchBytes. Narrow it.')
            return new

        saved = rewrite_as_text(forms, path, data, pattern.sub(new_text, text), view=View.SOURCE)
        return replace(change, after=saved.after)

    def _what_stays(self, path: str, old: str, text: str) -> bytearray:
        """For each character of the text, the reason why no replacement touches it, or 0."""
        lines, form = text.split("\n"), self.files.forms.of(path)
        starts = [0, *accumulate(len(line) + 1 for line in lines)]
        own = [number for number, line in enumerate(lines) if form and form.is_structure(line)]
        spans = [(starts[number], starts[number + 1], _STRUCTURE) for number in own]
        # The model has not seen a secret, and one that it altered would no longer be masked.
        spans += [(hit.start, hit.end, _SECRET) for hit in self.secrets.detect(text, path)]
        written = differences(old.split("\n"), lines)
        spans += [(starts[each.new_start], starts[each.new_end], _WRITTEN) for each in written]
        marks = bytearray(starts[-1])
        for start, end, mark in spans:
            marks[start:end] = bytes([mark]) * (end - start)
        return marks
