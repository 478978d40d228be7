"""`replace` in a patch: plain text exchanged in many files at once, as for a rename."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from unicodedata import normalize

from pydantic import BaseModel, ConfigDict, Field

from nova_core.changes.as_text import rewrite_as_text
from nova_core.changes.ignored_matches import ignored_matches
from nova_core.changes.whole_words import Words, is_accent
from nova_core.errors import NovaError, PatchRefused
from nova_core.masking.secrets import PLACEHOLDER, Hit, Secrets
from nova_core.patching.changes import FileChange, Omission, Plan
from nova_core.patching.choices import Choices
from nova_core.patching.line_diff import differences
from nova_core.patching.place.conflicts import check_conflicts
from nova_core.patching.place.hunk_errors import HunkError, settler
from nova_core.patching.place.tabs import needed_tabs
from nova_core.project.files import ProjectFiles, governs_nova
from nova_core.project.forms import View
from nova_core.project.places import in_other_worktrees, misspelt_exclusions, with_other_worktrees
from nova_core.protocol.replies import Flag, Names
from nova_core.system.display import counted
from nova_core.visibility.paths import printable

_STRUCTURE, _WRITTEN = 1, 2
_Match = tuple[int, int, int]
"""Its start, its end, and the number of its replacement."""


class Replacement(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    find: str = Field(pattern=r"\S")
    new: str = Field(alias="with")
    paths: Names = []
    whole_word: Flag = Field(default=False, alias="wholeWord")

    @property
    def spellings(self) -> set[str]:
        """An accent may be saved in its letter or after it, and looks the same."""
        find = self.find.replace("\r\n", "\n")
        return {find, normalize("NFC", find), normalize("NFD", find)}

    def with_values(self, restore: Callable[[str], str]) -> "Replacement":
        """It may keep a masked value that it finds, but not copy one from elsewhere."""
        keeps = set(PLACEHOLDER.findall(self.new)) <= set(PLACEHOLDER.findall(self.find))
        new = restore(self.new) if keeps else self.new
        return self.model_copy(update={"find": restore(self.find), "new": new})

    def may_be_in(self, data: bytes) -> bool:
        """Decoding is slow for old code pages, and all but the wide encodings spell ASCII alike."""
        word = max(
            re.findall(r"[A-Za-z0-9_]+", normalize("NFC", self.find)), key=len, default=""
        ).encode()
        return word in data.replace(b"\0", b"")


@dataclass
class Replacer:
    """For one patch. `room` is how many characters its replacements may write in all."""

    files: ProjectFiles
    secrets: Secrets
    as_written: Sequence[Replacement]
    room: int
    choices: Choices
    _found: Counter[int] = field(default_factory=Counter)
    _searched: list[int] = field(default_factory=list)
    """For each replacement, in how many files it was sought."""
    _omissions: list[Omission] = field(default_factory=list)
    _left_alone: dict[tuple[str, bool], list[str]] = field(
        default_factory=lambda: defaultdict(list)
    )
    """The files that are passed over, by the reason and whether it is only for the person."""

    def __post_init__(self) -> None:
        self.replacements = [each.with_values(self.secrets.restore) for each in self.as_written]

    def after(self, plan: Plan) -> Plan:
        """Make all the replacements at once, in the files as the plan's diff leaves them."""
        changes = {change.path: change for change in plan.changes}
        empty_places: list[str] = []
        places = [self._files_for(n, empty_places) for n in range(len(self.replacements))]
        self._omissions += map(Omission, empty_places)
        renamed = {each.renamed_from: each.path for each in plan.changes if each.renamed_from}
        for path in sorted(set().union(*places)):
            numbers = [number for number, paths in enumerate(places) if path in paths]
            before = self.files.read(path)
            now = changes.get(renamed.get(path, path)) or FileChange(path, before, before)
            if changed := self._replaced(now, before or b"", numbers):
                changes[changed.path] = changed
        for (why, private), paths in self._left_alone.items():
            names = ", ".join(dict.fromkeys(paths))
            self._omit(f"{why}, so nothing is replaced in: {names}.", private=private)
        if missed := list(self._missed()):
            told = dict.fromkeys(each.words for each in self._omissions if not each.private)
            raise PatchRefused(*missed, *told)
        real = [c for c in changes.values() if c.before != c.after or c.executable is not None]
        if not real:
            raise PatchRefused("The patch changes nothing.")
        if not self.choices.preview:
            self._omissions += ignored_matches(
                self.files, [(x.spellings, x.paths) for x in self.replacements]
            )
        return replace(plan, changes=tuple(real), omissions=tuple(dict.fromkeys(self._omissions)))

    def _files_for(self, number: int, notes: list[str]) -> set[str]:
        """The files that may have a match, without those for which a rename is not meant."""
        replacement = self.replacements[number]
        files, places = self.files, replacement.paths
        paths = with_other_worktrees(files, places, notes)
        self._searched.append(sum(path in places or not governs_nova(path) for path in paths))
        found = {path: data for path in paths if (data := self._read(path, replacement))}
        if misspelt := misspelt_exclusions(files, places, [*paths]):
            raise PatchRefused(*misspelt)
        unnamed = [path for path in found if path not in places]
        reasons = {
            **dict.fromkeys(files.forms.attributes.binary_among(unnamed), "Git calls it binary"),
            **dict.fromkeys(filter(governs_nova, unnamed), "It decides what a model may see or do"),
            **dict.fromkeys(in_other_worktrees(files, unnamed, places), "It is another worktree's"),
        }
        for path, data in found.items():
            if (text := files.forms.code(path, data)) is None:
                reasons[path] = "It is binary"
                # A model knows the file that it names. Any other would confirm its guess.
                is_met = any(x in data.decode(errors="replace") for x in replacement.spellings)
                if is_met or path in places:
                    self._left_alone[reasons[path], path not in places].append(path)
            elif path in reasons and any(self._matches(path, text, [number])):
                self._left_alone[reasons[path], False].append(path)
        return found.keys() - reasons.keys()

    def _read(self, path: str, replacement: Replacement) -> bytes | None:
        try:
            data = self.files.read(path)
        except NovaError as error:
            self._omit(f"Nothing is replaced in {path}: {error}")
            return None
        return data if data and (path in replacement.paths or replacement.may_be_in(data)) else None

    def _missed(self) -> Iterator[str]:
        for number, each in enumerate(self.as_written):
            if not self._found[number]:
                word = " as a whole word" if each.whole_word else ""
                where = counted(self._searched[number], "file")
                yield f'"replace": `{printable(each.find)}` is not found{word} in {where}.'

    def _replaced(self, change: FileChange, before: bytes, numbers: list[int]) -> FileChange | None:
        path, data, forms = change.path, change.after, self.files.forms
        if not data or (text := forms.code(path, data)) is None:
            return None
        old = text if data == before else forms.code(path, before) or ""
        if old != text:
            self._found.update(number for _, _, number in self._matches(path, old, numbers))
        if not (matches := list(self._matches(path, text, numbers))):
            return None
        staying, pieces, done = self._what_stays(path, old, text), [], 0
        for start, end, number in matches:
            if mark := max(staying[start:end]):
                if mark == _WRITTEN:
                    self._omit(f"{path}: nothing is replaced in the lines that the diff writes.")
                continue
            self._found[number] += 1
            self.room -= len(new := self.replacements[number].new.replace("\r\n", "\n"))
            if self.room < 0:
                raise PatchRefused('"replace" would write more than maxPatchBytes. Narrow it.')
            pieces += [text[done:start], new]
            done = end
        text = self._checked(path, text, "".join(pieces) + text[done:])
        saved = rewrite_as_text(
            forms, path, data, text, view=View.SOURCE, on_a_guess=self.choices.preview
        )
        return replace(change, after=saved.after)

    def _checked(self, path: str, old: str, new: str) -> str:
        """A replacement's result is held to what a diff's is."""
        before, lines = old.split("\n"), new.split("\n")
        try:
            check_conflicts(before, lines)
            splices = needed_tabs(path, before, lines, settler(self.choices, path, path))
        except HunkError as error:
            # Without its excerpt, as the model may never have been shown this file.
            raise PatchRefused(replace(error.problem(path, path), excerpt="")) from None
        for start, end, mended in splices:
            lines[start:end] = mended
        return "\n".join(lines)

    def _matches(self, path: str, text: str, numbers: list[int]) -> Iterator[_Match]:
        """At one place the longest wins, so that `User` leaves `UserId` to its own replacement."""
        finds = [(find, n) for n in numbers for find in self.replacements[n].spellings]
        finds.sort(key=lambda each: -len(each[0]))
        anywhere = re.compile("|".join(re.escape(find) for find, _ in finds))
        words, position = Words(path, text), 0
        hits = self.secrets.find_apart(text, path) if anywhere.search(text) else []
        while match := anywhere.search(text, position):
            start, position, in_name = match.start(), match.start() + 1, False
            for find, number in finds:
                end, whole = start + len(find), self.replacements[number].whole_word
                if not text.startswith(find, start) or is_accent(text[end : end + 1]):
                    continue
                if whole and words.is_inside_word(start, end):
                    continue
                if not self._is_as_seen(text, hits, (start, end, number)):
                    self._omit(f"{path}: nothing is replaced in a suspected secret.", private=True)
                elif not (in_name := whole and words.may_be_inside_name(start, end)):
                    yield start, (position := end), number
                    break
            if in_name:
                self._omit(f"{path}: nothing is replaced inside a longer name.")

    def _is_as_seen(self, text: str, hits: list[Hit], match: _Match) -> bool:
        """Whether it also matches the masked text. If not, any effect would confirm a guess."""
        start, end, number = match
        after = bisect_right(hits, start, key=lambda hit: hit.end)
        met = hits[after : bisect_left(hits, end, key=lambda hit: hit.start)]
        if met and (met[0].start < start or met[-1].end > end):
            return False
        own = [replace(hit, start=hit.start - start, end=hit.end - start) for hit in met]
        seen = self.secrets.hide(text[start:end], own)
        return seen in self.as_written[number].spellings

    def _omit(self, words: str, *, private: bool = False) -> None:
        self._omissions.append(Omission(words, private))

    def _what_stays(self, path: str, old: str, text: str) -> bytearray:
        """For each character of the text, the reason why no replacement touches it, or 0."""
        lines, form = text.split("\n"), self.files.forms.of(path)
        starts = [0, *accumulate(len(line) + 1 for line in lines)]
        own = [number for number, line in enumerate(lines) if form and form.is_structure(line)]
        spans = [(starts[number], starts[number + 1], _STRUCTURE) for number in own]
        written = differences(old.split("\n"), lines)
        spans += [(starts[each.new_start], starts[each.new_end], _WRITTEN) for each in written]
        marks = bytearray(starts[-1])
        for start, end, mark in spans:
            marks[start:end] = bytes([mark]) * (end - start)
        return marks
