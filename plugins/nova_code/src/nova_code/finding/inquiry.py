"""One task's way through the project: from a shortlist of files to pieces of code and tests."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from nova_code.finding import asserting, covering, links, ranking
from nova_code.finding.aliases import with_aliases
from nova_code.finding.cases import Cases
from nova_code.finding.choosing import Candidates, Filling, by_promise
from nova_code.finding.clues import clues
from nova_code.finding.coincidences import discounted
from nova_code.finding.evidence import gather, note_folded
from nova_code.finding.index import Index, defining
from nova_code.finding.messages import at_issue, named_messages
from nova_code.finding.modules import list_of_modules
from nova_code.finding.pieces import File, Piece
from nova_code.finding.reaching import note_reached
from nova_code.finding.reports import own_words
from nova_code.finding.shortlist import Shortlist
from nova_code.finding.words import terms_of
from nova_core.api import Excerpt

_FILES_READ, _BYTES_READ = 14, 350_000
_LINKED_FILES_READ, _LINKED_BYTES_READ = 4, 150_000
_FOR_ASSERTIONS = 4
_ONE_CASE, _SHARE_OF_TESTS, _MOST_OF_TESTS = 550, 40, 4000
_FOR_A_TESTS_IMPORTS, _FOR_A_LIST_OF_MODULES = 14, 25
_BEFORE_TESTS = 0.25 / 1000
"""Code with this chance for its characters comes before a test that is surely the right one."""
_IN_A_BRIEF_TASK = 4
"""Its few words leave fewer places in doubt, so tests come sooner."""
_LEAST_PROMISE = 0.0015 / 1000
"""Below this, code is only noise."""
_WISH = re.compile(r"(?i)\b(add|feat(ure)?|implement|support)\b")
_ABOUT_COMMENTS = re.compile(r"(?i)\b(doc ?strings?|comments?|javadoc|docs|documentation|typos?)\b")


class Inquiry:
    def __init__(
        self, index: Index, task: str, read: Callable[[str, bool], File], asked: Iterable[str] = ()
    ) -> None:
        """`read` cuts a file into pieces, given whether it is a test. `asked` are read anyway."""
        self._index, self._read = index, cache(read)
        self._files: dict[str, File] = {}
        task = own_words(task, index.sizes, lambda path: self._read(path, False).lines)
        task = with_aliases(task, index, lambda path: self._read(path, False))
        self._clues = clues(task, list(index.sizes))
        self._shortlist = Shortlist(index, self._clues)
        self._tests = covering.CoveringTests(index, self._shortlist)
        self._folding = not _ABOUT_COMMENTS.search(task.partition("\n")[0])
        self._open([*asked])
        ranked = self._ranked() if self._shortlist.is_telling else {}
        self._chances = discounted(ranked, self._clues, self._shortlist)
        self._precision = ranking.precision(self._chances, self._clues)
        self._spread = links.Links(self._chances, ranked).spread()

    def excerpts(self, room: int) -> list[Excerpt]:
        """The best match leads, so that it is the last to go if the room shrinks."""
        filling = Filling(room, self._folding)
        if not self._chances:
            self._take_pointed_out(filling)
            return filling.excerpts
        code = Candidates(self._spread, ranking.leaders(self._chances), self._precision, filling)
        is_precise, read = bool(self._precision), self._with_evidence
        cases = Cases(self._index, self._clues, self._tests, self._chances, is_precise, read)
        code.take_leaders()
        asserting.take_assertions(filling, cases.urgent, room // _FOR_ASSERTIONS)
        least = _BEFORE_TESTS * cases.sureness * (_IN_A_BRIEF_TASK if self._clues.is_brief else 1)
        code.take(max(least, _LEAST_PROMISE))
        self._take_pointed_out(filling)
        share = min(_ONE_CASE + room // _SHARE_OF_TESTS, _MOST_OF_TESTS)
        cases.take(filling, share, room // _FOR_A_TESTS_IMPORTS)
        asserting.take_assertions(filling, cases.assertions, share)
        self._take_module_lists(filling, room // _FOR_A_LIST_OF_MODULES)
        code.take(_LEAST_PROMISE)
        code.fill_out()
        cases.take(filling, _MOST_OF_TESTS - share, filling.room)
        return filling.excerpts

    def parts(self, path: str) -> list[Excerpt]:
        """One file's pieces, best first. None if the task gives nothing to go by."""
        if not self._chances:
            return []
        file = self._files[path]
        own = {piece: chance for piece, chance in self._chances.items() if piece.file is file}
        total = sum(own.values())
        own = {piece: chance / total for piece, chance in own.items()}
        spread = links.Links(own, own).spread()
        messages = at_issue(self._chances, self._clues)
        asserted = [x.case for x in asserting.assertions([file], messages)]
        cases = [*asserted, *covering.nearest_cases(file, self._chances)]
        top = [x for x in file.pieces[:1] if x.is_imports and x.is_test]
        filling = Filling(2 * len(file.text), folding=False)
        for piece in (*by_promise(spread), *cases[:1], *top, *cases[1:]):
            if not piece.only_leads_in:
                filling.take(piece, ranking.reason(piece))
        return filling.excerpts

    def _take_pointed_out(self, filling: Filling) -> None:
        for file in self._files.values():
            for piece, label in _pointed_out(file, file in filling.files):
                filling.take(piece, label)

    def _take_module_lists(self, filling: Filling, most: int) -> None:
        """A wish, or a task that points at no one place, may need a new file by the likeliest."""
        is_a_wish = _WISH.search(self._clues.text.partition("\n")[0])
        paths = [*dict.fromkeys(x.path for x in filling.excerpts)][:2]
        for path in () if self._precision and not is_a_wish else paths:
            pieces = list_of_modules(path, self._index.sizes, lambda x: self._read(x, False))
            for piece in pieces if sum(x.size for x in pieces) <= most else ():
                filling.take(piece, "lists the modules, where a new one must go")

    def _ranked(self) -> ranking.Chances:
        index, main = self._index, self._shortlist.main
        self._open(index.within(self._shortlist.best()[:_FILES_READ], _BYTES_READ))
        self._open(self._tests.matching_words()[:1])
        files = self._gathered()
        exercised = covering.exercised(files, index, main)
        _note_tested(files, exercised)
        strongest = sorted(exercised, key=lambda name: -exercised[name][0])
        tested = (x for name in strongest for x in index.having(defining(name)) if x in main)
        linked = links.further_files(ranking.chances(files), index, main)
        named = named_messages(files, self._clues, self._shortlist)
        emitting = (x for name, _ in named for x in index.having(terms_of(name)[-1]) if x in main)
        for paths in (linked, [*dict.fromkeys(tested)][:2], [*dict.fromkeys(emitting)]):
            unread = [path for path in paths if path not in self._files][:_LINKED_FILES_READ]
            self._open(index.within(unread, _LINKED_BYTES_READ))
        files = self._gathered()
        _note_tested(files, exercised)
        note_reached(files)
        note_folded(files, self._clues)
        return ranking.chances(files)

    def _gathered(self) -> list[File]:
        gather(files := [*self._files.values()], self._clues, self._shortlist)
        for file in files:
            file.evidence["its test"] = self._tests.vouching(file.path)
        return files

    def _open(self, paths: list[str]) -> list[File]:
        """Gives those that were not open yet."""
        main = self._shortlist.main
        new = {x: self._read(x, x not in main) for x in paths if x not in self._files}
        self._files |= new
        return list(new.values())

    def _with_evidence(self, paths: list[str]) -> list[File]:
        gather(self._open(paths), self._clues, self._shortlist)
        return [self._files[path] for path in dict.fromkeys(paths)]


def _pointed_out(file: File, is_shown: bool) -> Iterator[tuple[Piece, str]]:
    """Tests and imports have no chance of their own, but go if the task points at them."""
    is_named = ranking.is_named(file)
    if is_named and not (is_shown or file.has_tests):
        yield from ((piece, "the task points at its file") for piece in file.pieces[:1])
    for case in (piece for piece in file.pieces if piece.is_test):
        if case.evidence.get("pointed at", 0) >= 0.5:
            yield case, case.reasons["pointed at"]
        elif is_named and "test" in case.name_in_task.lower():
            yield case, case.reasons["called"]


def _note_tested(files: list[File], exercised: dict[str, tuple[float, str]]) -> None:
    for piece in (x for file in files for x in file.pieces if x.own_name in exercised):
        share, case = exercised[piece.own_name]
        piece.note("tested", share, f"called by {case}, a test that matches the task")
