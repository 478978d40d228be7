"""The tests that go with the likely code, and the room that they get."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from nova_code.finding import asserting, covering
from nova_code.finding.choosing import Filling
from nova_code.finding.clues import Clues
from nova_code.finding.index import Index
from nova_code.finding.links import best
from nova_code.finding.messages import at_issue, is_the_subject
from nova_code.finding.pieces import File, Piece
from nova_code.finding.ranking import Chances

_TO_EXTEND = "the test to extend"
_TEST_FILES, _LEAST_FOR_A_TEST = 3, 0.03
_CASES, _SOURCES = 3, 4
_FOR_A_CASE = 0.5
"""How much its nearest case counts for a test file, beside the logarithm of its chance."""
_OWN_TEST = 0.7
"""The chance of the tests that lie in a likely file itself."""


@dataclass
class Cases:
    index: Index
    clues: Clues
    tests: covering.CoveringTests
    chances: Chances
    is_precise: bool
    read: Callable[[list[str]], list[File]]
    """Gives these files, with the task's evidence noted."""

    @cached_property
    def assertions(self) -> list[asserting.Assertion]:
        messages = at_issue(self.chances, self.clues)
        likely = asserting.likely_files(messages, self.index, self.tests.paths)
        paths = self.index.within(likely[:_TEST_FILES], 2 * covering.BYTES_READ)
        files = {file.path: file for file in (*self._files, *self.read(paths))}
        return asserting.assertions([files[x] for x in dict.fromkeys([*paths, *files])], messages)

    @cached_property
    def urgent(self) -> list[asserting.Assertion]:
        """Those that the fix is likely to break."""
        first = max(self.chances, key=self.chances.__getitem__)
        return [x for x in self.assertions if is_the_subject(x.message, first, self.clues)]

    @property
    def sureness(self) -> float:
        """The chance that the first case lies in the file to extend."""
        return next((self._covering.get(x.file.path, _OWN_TEST) for x in self._labels), 1)

    def take(self, filling: Filling, share: int, top: int) -> None:
        """The first case's imports may take `top` characters besides: a new case needs them."""
        leaving = max(filling.room - share, 0)
        for number, (case, label) in enumerate(self._labels.items()):
            if not number:
                # A smaller one in its place would teach less, so it may take twice the room.
                leaving = max(min(leaving, filling.room - filling.cost(case)), leaving - share, 0)
            if not filling.take(case, label, leaving):
                # The start of the very case teaches more than all of some other.
                start = None if number else case.file.around(case, case.first, share)
                if not (start and self._is_tied(case) and filling.take(start, label, leaving)):
                    continue
                leaving = max(leaving, filling.room - share // 3)
            first = next(piece for piece in case.file.pieces if piece.is_test)
            if first.is_imports or case.file.tests_from > 1:
                if first.size <= top and first not in filling.taken:
                    leaving = max(leaving - filling.cost(first), 0)
                if first.size <= max(top, share // 3):
                    filling.take(first, "the test's imports", leaving)
            top = 0

    @cached_property
    def _covering(self) -> dict[str, float]:
        return self.tests.covering(self.chances)

    @cached_property
    def _labels(self) -> dict[Piece, str]:
        found: dict[Piece, str] = {}
        for case, label in self._in_order():
            found.setdefault(case, label)
        return found

    def _in_order(self) -> Iterator[tuple[Piece, str]]:
        """The nearest case of each likely test file, those with the task's values, and the next."""
        yield from ((x.case, _TO_EXTEND) for x in self.urgent[:1])
        paths, cases = self._by_file()
        for path in paths[:2]:
            yield from ((case, _TO_EXTEND) for case in cases[path][:1])
        for each in cases.values():
            asserted = [case for case in each if covering.asserts_the_fault(case)][:2]
            yield from ((case, asserting.LABEL) for case in asserted)
        for turn in range(_CASES):
            for path in paths:
                yield from ((case, _TO_EXTEND) for case in cases[path][turn : turn + 1])

    @cached_property
    def _meant(self) -> Chances:
        return best(self.chances, 1) if self.is_precise else self.chances

    @cached_property
    def _own(self) -> list[str]:
        """The tests that lie in the likeliest files, or are named after them."""
        sources = dict.fromkeys(piece.file for piece in best(self._meant, _SOURCES))
        ranked = [*self._covering]
        own = (x.path if x.has_tests else self.tests.namesake(x.path, ranked) for x in sources)
        return [*filter(None, own)]

    @cached_property
    def _to_extend(self) -> list[str]:
        ranked = [*self._covering]
        runners_up = [x for x in ranked[1:_TEST_FILES] if self._covering[x] >= _LEAST_FOR_A_TEST]
        paths = self.index.within([*ranked[:1], *runners_up], covering.BYTES_READ)
        return self.index.within([*dict.fromkeys([*paths, *self._own])], 2 * covering.BYTES_READ)

    @cached_property
    def _files(self) -> list[File]:
        quoting = self.index.within(self.tests.quoting()[:_TEST_FILES], covering.BYTES_READ)
        return self.read([*self._to_extend, *quoting])

    def _by_file(self) -> tuple[list[str], dict[str, list[Piece]]]:
        """The files to extend, likeliest first, and the cases of these and of those that quote."""
        paths, own, chances = [*self._to_extend], self._own, self._covering
        scored = {x.path: covering.nearest_cases(x, self._meant) for x in self._files}
        # With no tie to the task, a case is worth showing only beside the code that it tests.
        cases = {x: [c for c in each if each[c] or x in own] for x, each in scored.items()}
        nearness = {x: max(scored[x].values(), default=0) for x in paths}
        paths.sort(key=lambda x: -nearness[x] * _FOR_A_CASE - math.log(chances.get(x, 1 / 3)))
        if not (self.is_precise or self.urgent):
            return paths, cases
        tied = {path: [*filter(self._is_tied, each)] for path, each in cases.items()}
        if self.urgent or any(tied.values()):
            return paths, tied
        return paths, {x: each if x in (*paths[:1], *own) else [] for x, each in cases.items()}

    def _is_tied(self, case: Piece) -> bool:
        """Whether it has more than words in common with the task."""
        is_asserting = covering.asserts_the_fault(case) or any(x.case is case for x in self.urgent)
        return (
            is_asserting
            or "link" in case.reasons
            or bool({"uses", "passes"} & case.evidence.keys())
        )
