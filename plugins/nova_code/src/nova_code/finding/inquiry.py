"""One task's way through the project: from a shortlist of files to pieces of code and tests."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property

from nova_code.finding import covering, links, ranking
from nova_code.finding.aliases import with_aliases
from nova_code.finding.choosing import Candidates, Filling, by_promise
from nova_code.finding.clues import clues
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
_TEST_FILES, _LEAST_FOR_A_TEST = 3, 0.03
_CASES, _SOURCES = 3, 4
_FOR_A_CASE = 0.5
"""How much its nearest case counts for a test file, beside the logarithm of its chance."""
_ONE_CASE, _SHARE_OF_TESTS, _MOST_OF_TESTS = 550, 40, 4000
_FOR_A_TESTS_IMPORTS, _FOR_A_LIST_OF_MODULES = 14, 25
_BEFORE_TESTS = 0.25 / 1000
"""Code with this chance for its characters comes before a test that is surely the right one."""
_OWN_TEST = 0.7
"""The chance of the tests that lie in a likely file itself."""
_LEAST_PROMISE = 0.0015 / 1000
"""Below this, code is only noise."""
_ABOUT_COMMENTS = re.compile(r"(?i)\b(doc ?strings?|comments?|javadoc|docs|documentation|typos?)\b")


def within(paths: list[str], index: Index, size: int) -> list[str]:
    """The files that fit `size` bytes in all. The first always does, and leaves half for others."""
    found: list[str] = []
    for path in paths:
        if (cost := index.sizes[path] if found else min(index.sizes[path], size // 2)) <= size:
            found.append(path)
            size -= cost
    return found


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
        self._chances = self._ranked() if self._shortlist.is_telling else {}
        self._messages = at_issue(links.best(self._chances, 1), self._clues)
        self._precision = ranking.precision(self._chances, self._clues)
        self._spread = links.Links(self._chances).spread()

    def excerpts(self, room: int) -> list[Excerpt]:
        """The best match leads, so that it is the last to go if the room shrinks."""
        filling = Filling(room, self._folding)
        code = Candidates(self._spread, ranking.leaders(self._chances), self._precision, filling)
        cases: dict[Piece, str] = {}
        for case, label in self._cases() if self._chances else ():
            cases.setdefault(case, label)
        sureness = next((self._covering.get(case.file.path, _OWN_TEST) for case in cases), 1)
        code.take(max(_BEFORE_TESTS * sureness, _LEAST_PROMISE))
        for file in self._files.values():
            for piece, label in _pointed_out(file, file in filling.files):
                filling.take(piece, label)
        share = min(_ONE_CASE + room // _SHARE_OF_TESTS, _MOST_OF_TESTS)
        _take_tests(filling, cases, share, room // _FOR_A_TESTS_IMPORTS)
        self._take_module_lists(filling, room // _FOR_A_LIST_OF_MODULES)
        code.take(_LEAST_PROMISE)
        code.fill_out()
        _take_tests(filling, cases, _MOST_OF_TESTS - share, filling.room)
        return filling.excerpts

    def parts(self, path: str) -> list[Excerpt]:
        """One file's pieces, best first. None if the task gives nothing to go by."""
        if not self._chances:
            return []
        file = self._files[path]
        own = {piece: chance for piece, chance in self._chances.items() if piece.file is file}
        total = sum(own.values())
        spread = links.Links({piece: chance / total for piece, chance in own.items()}).spread()
        cases = [*covering.nearest_cases(file, self._chances, self._messages)]
        top = [x for x in file.pieces[:1] if x.is_imports and x.is_test]
        filling = Filling(2 * len(file.text), folding=False)
        for piece in (*by_promise(spread), *cases[:1], *top, *cases[1:]):
            filling.take(piece, ranking.reason(piece))
        return filling.excerpts

    def _take_module_lists(self, filling: Filling, most: int) -> None:
        """A task that points at no one place may need a new file beside the likeliest."""
        paths = [*dict.fromkeys(x.path for x in filling.excerpts)][:2]
        for path in () if self._precision else paths:
            pieces = list_of_modules(path, self._index.sizes, lambda x: self._read(x, False))
            for piece in pieces if sum(x.size for x in pieces) <= most else ():
                filling.take(piece, "lists the modules, where a new one must go")

    @cached_property
    def _covering(self) -> dict[str, float]:
        return self._tests.covering(self._chances)

    def _ranked(self) -> ranking.Chances:
        index, main = self._index, self._shortlist.main
        self._open(within(self._shortlist.best()[:_FILES_READ], index, _BYTES_READ))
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
            self._open(within(unread, index, _LINKED_BYTES_READ))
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

    def _cases(self) -> Iterator[tuple[Piece, str]]:
        """The nearest case of each likely test file, those that assert the fault, and the next."""
        chances = self._covering
        ranked = sorted(chances, key=lambda path: -chances[path])
        runners_up = [x for x in ranked[1:_TEST_FILES] if chances[x] >= _LEAST_FOR_A_TEST]
        paths = within([*ranked[:1], *runners_up], self._index, covering.BYTES_READ)
        meant = links.best(self._chances, 1) if self._precision else self._chances
        sources = dict.fromkeys(piece.file for piece in links.best(meant, _SOURCES))
        own = [
            source.path if source.has_tests else self._tests.namesake(source.path, ranked)
            for source in sources
        ]
        paths = within(
            [*dict.fromkeys([*paths, *filter(None, own)])], self._index, 2 * covering.BYTES_READ
        )
        asserting = self._tests.asserting(self._messages)[:_TEST_FILES]
        asserting = within(asserting, self._index, covering.BYTES_READ)
        gather(self._open([*paths, *asserting]), self._clues, self._shortlist)
        scored = {
            path: covering.nearest_cases(self._files[path], meant, self._messages)
            for path in (*paths, *asserting)
        }
        # With no tie to the task, a case is worth showing only beside the code that it tests.
        cases = {x: [c for c in each if each[c] or x in own] for x, each in scored.items()}
        nearness = {x: max(scored[x].values(), default=0) for x in paths}
        paths.sort(key=lambda x: -nearness[x] * _FOR_A_CASE - math.log(chances.get(x, 1 / 3)))
        for path in cases.keys() - {*paths[:1], *own} if self._precision else ():
            cases[path] = [*filter(covering.is_tied, cases[path])]
        for path in paths[:2]:
            yield from ((case, "the test to extend") for case in cases[path][:1])
        for each in cases.values():
            asserted = [case for case in each if covering.asserts_the_fault(case)][:2]
            yield from ((case, "a test with the task's message or value") for case in asserted)
        for turn in range(_CASES):
            for path in paths:
                yield from ((case, "the test to extend") for case in cases[path][turn : turn + 1])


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


def _take_tests(filling: Filling, cases: dict[Piece, str], share: int, top: int) -> None:
    """The first case's imports may take `top` characters besides: a new case needs them."""
    leaving = max(filling.room - share, 0)
    for number, (case, label) in enumerate(cases.items()):
        if not number:
            # A smaller one in its place would teach less, so it may take twice the room.
            leaving = max(min(leaving, filling.room - filling.cost(case)), leaving - share, 0)
        if not filling.take(case, label, leaving):
            # The start of the very case teaches more than all of some other.
            start = None if number else case.file.beginning(case, share)
            if not (start and covering.is_tied(case) and filling.take(start, label, leaving)):
                continue
            leaving = max(leaving, filling.room - share // 3)
        first = next(piece for piece in case.file.pieces if piece.is_test)
        if first.is_imports or case.file.tests_from > 1:
            if first.size <= top and first not in filling.taken:
                leaving = max(leaving - filling.cost(first), 0)
            if first.size <= max(top, share // 3):
                filling.take(first, "the test's imports", leaving)
        top = 0
