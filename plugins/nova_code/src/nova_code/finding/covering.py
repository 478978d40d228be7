"""The tests that cover the likely code: which files they are, and which of their cases matter."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache, cached_property, lru_cache
from itertools import chain
from posixpath import basename, dirname, splitext

from nova_code.finding.index import Index, defining
from nova_code.finding.links import best
from nova_code.finding.measures import rarity, scaled
from nova_code.finding.outlines import CASE
from nova_code.finding.pieces import File, Piece
from nova_code.finding.ranking import Chances, as_chances
from nova_code.finding.roles import family, is_code, is_test
from nova_code.finding.shortlist import Shortlist
from nova_code.finding.words import terms_of

# A point makes a file e times as likely to be the one that a fix extends.
WEIGHTS = {
    "same name": 2.0,
    "like name": 2.0,
    "uses": 1.5,
    "calls": 6.0,
    "file words": 3.5,
    "path": 1.0,
    "asserts": 0.5,
    "passes": 5.0,
    "file named": 3.0,
    "size": 0.3,
    "slow to read": -2.0,
    "helper": -2.5,
    "other language": -3.0,
}
_OF_A_CASE = {"words": 2, "title": 1, "name words": 1, "uses": 1, "passes": 3, "pointed at": 6}
_ASSERTED = ("says", "key", "quoted")
_TEST_WORDS = frozenset({"test", "spec", "src", "lib", "main", "index", "init", "mod"})
_NO_CASES = re.compile(
    r"(^|/)(testdata|fixtures?|resources|_*snapshots?_*|roots|bench\w*)/|\.h(pp)?$"
    r"|(^|/)g(oogle)?(test|mock)\b"
)
_SCRIPTS = ("", ".test", ".t", ".bats", ".feature", ".phpt")
_CASE = re.compile(
    r"@\w*Test\b|\[[\w:]*(?:[Tt]est|Fact|Theory)|\b(?:def|func|fn|function|void|sub) [Tt]est"
    r"|(?i:\b(?:assert|expect|should|verify))|\bCHECK|\bTEST"
)
BYTES_READ, _SMALL = 150_000, 40_000
_SEEDS, _VOUCHING = 10, 200
_MOST_RIVALS = 4
_NAMED_AFTER = 0.7
"""Of the many cases that use a name, that which is named after it tests it."""


class CoveringTests:
    def __init__(self, index: Index, shortlist: Shortlist) -> None:
        self._index, self._shortlist = index, shortlist
        self.paths = {x for x in index.sizes if x not in shortlist.main and _may_hold_cases(x)}

    def matching_words(self) -> list[str]:
        """Those that match the task best, whatever code they cover."""
        words = self._shortlist.evidence["file words"]
        return sorted(self.paths & words.keys(), key=lambda path: (-words[path], path))

    def covering(self, chances: Chances) -> dict[str, float]:
        """How likely each is to be the one to extend, the likeliest first."""
        evidence = self._evidence(chances)
        scores = {
            path: sum(weight * evidence[kind].get(path, 0) for kind, weight in WEIGHTS.items())
            for path in sorted(evidence["size"])
        }
        return dict(sorted(as_chances(scores).items(), key=lambda each: -each[1]))

    def vouching(self, source: str) -> float:
        """How well the test that is named after a file matches the task."""
        return self._by_subject.get(_subject(source), 0)

    @cached_property
    def _by_subject(self) -> dict[frozenset[str], float]:
        words = self._shortlist.evidence["file words"]
        return {_subject(path): words[path] for path in self.matching_words()[_VOUCHING::-1]}

    def namesake(self, source: str, ranked: list[str]) -> str | None:
        """The first of these tests that is named after a file, and is quick to read."""
        subject, sizes = _subject(source), self._index.sizes
        return next((x for x in ranked if _subject(x) == subject and sizes[x] <= _SMALL), None)

    def _evidence(self, chances: Chances) -> dict[str, dict[str, float]]:
        seeds, of_files = best(chances, _SEEDS), self._shortlist.evidence
        total, sources = sum(seeds.values()), defaultdict[str, float](float)
        shares = {seed: chance / total for seed, chance in seeds.items()}
        for seed, share in shares.items():
            sources[seed.file.path] += share
        found = {kind: self._of_tests(of_files[kind]) for kind in ("file words", "path")}
        found = {kind: scaled(each) for kind, each in found.items()}
        found["file named"] = self._of_tests(of_files["file named"])
        found["same name"], found["like name"] = self._by_name(sources)
        found["uses"], found["calls"] = self._by_use(shares)
        said = Counter(self._of_tests(of_files["file says"]))
        found["asserts"] = dict(said | Counter(self._of_tests(of_files["file keys"])))
        found["passes"] = {
            x: sure**2 for x, sure in self._of_tests(of_files["file options"]).items()
        }
        paths = set[str]().union(*found.values())
        found["size"] = {path: math.log(self._index.sizes[path]) for path in paths}
        found["slow to read"] = {x: 1 for x in paths if self._index.sizes[x] > BYTES_READ}
        found["helper"] = {x: 1 for x in paths if not re.search("(?i)test(?!-d)|spec", basename(x))}
        languages = {*map(family, sources)}
        found["other language"] = {x: 1 for x in paths if is_code(x) and family(x) not in languages}
        return found

    def quoting(self) -> list[str]:
        """Those with a message or a value of the task."""
        found = Counter(self._of_tests(self._shortlist.evidence["file says"]))
        for key, paths in self._shortlist.keys.items():
            if not key.isalpha() and len(paths) <= _MOST_RIVALS:
                found.update(self._of_tests(dict.fromkeys(paths, self._shortlist.key_share(key))))
        return sorted((x for x in found if found[x] >= 0.25), key=lambda x: (-found[x], x))

    def _of_tests(self, strengths: Mapping[str, float]) -> dict[str, float]:
        return {path: strength for path, strength in strengths.items() if path in self.paths}

    def _by_name(self, sources: dict[str, float]) -> tuple[dict[str, float], dict[str, float]]:
        """Tests are named after their source's file, or else after some of its path."""
        of_tests = {path: _path_terms(path) for path in self.paths}
        having = Counter(chain.from_iterable(of_tests.values()))
        worth = {term: rarity(count, len(self.paths)) for term, count in having.items()}
        same, like = defaultdict[str, float](float), defaultdict[str, float](float)
        for source, share in sources.items():
            own, subject = _path_terms(source), _subject(source)
            for path, theirs in of_tests.items():
                if shared := own & theirs:
                    either = math.fsum([worth.get(term, 1) for term in own | theirs])
                    likeness = math.fsum([worth[term] for term in shared]) / either
                    like[path] += share * likeness
                    if subject <= theirs and _subject(path) == subject:
                        same[path] += share * math.sqrt(likeness)
        return same, like

    def _by_use(self, shares: Chances) -> tuple[dict[str, float], dict[str, float]]:
        """A function that few files call is tested there, whatever they are named."""
        uses, calls = defaultdict[str, float](float), defaultdict[str, float](float)
        users_of = cache(self._users)
        for seed, share in shares.items():
            for users in map(users_of, seed.name.split(".")[-2:]):
                worth = share * rarity(len(users), len(self.paths))
                for path, count in users.items():
                    uses[path] += worth * math.log1p(count)
            for path in (callers := users_of(seed.subject) if seed.runs else {}):
                calls[path] += share / math.sqrt(len(callers))
        return scaled(uses), calls

    def _users(self, name: str) -> dict[str, float]:
        return self._of_tests(self._index.having(own[-1])) if (own := terms_of(name)) else {}


def exercised(tests: list[File], index: Index, main: set[str]) -> dict[str, tuple[float, str]]:
    """The names that the best matching cases call, each with how much that says, and the case."""
    cases = {x: _case_score(x) for file in tests for x in file.pieces if x.is_test}
    found: dict[str, tuple[float, str]] = {}
    for case, chance in best(as_chances(cases), 3).items():
        weight = 1 if "pointed at" in case.evidence else math.sqrt(chance)
        for name in case.calls:
            if 0 < (rivals := len(main.intersection(index.having(defining(name))))) <= _MOST_RIVALS:
                share = weight / math.sqrt(rivals), case.own_name or basename(case.file.path)
                found[name] = max(found.get(name, share), share)
    return found


def nearest_cases(file: File, chances: Chances) -> dict[Piece, float]:
    """A file's cases with their scores, best first: they use the likely code."""
    seeds = best(chances, _SEEDS)
    cases = [x for x in file.pieces if x.is_test and not x.is_imports]
    cases = [x for x in cases if "\n" in x.code.strip() and x.text[:2] != "#!"] or cases
    if is_code(file.path):
        # With no case, and outside a folder of tests, a `DefinedTest` only has the name of one.
        # In another language, it is more likely a sample that the tests read.
        languages = {family(seed.file.path) for seed in seeds}
        is_surely_one = is_test(f"{dirname(file.path)}/") and family(file.path) in languages
        cases = [*filter(_is_a_case, cases)] or (cases if is_surely_one else [])
    scores = {case: _case_score(case) for case in cases}
    for seed, chance in seeds.items():
        users = [x for x in cases if seed.subject in x.words] if seed.subject else []
        for case in users:
            share = 1 / math.sqrt(len(users))
            if not {*terms_of(seed.subject)[-1:]}.isdisjoint(terms_of(case.own_name)):
                share = max(share, _NAMED_AFTER)
            scores[case] += 3 * share * chance / max(seeds.values())
            case.reasons.setdefault("link", f"a test of {seed.subject}")
    order = sorted(cases, key=lambda case: math.log(case.size + 300) / 2 - scores[case])
    return {case: scores[case] for case in order}


def _is_a_case(piece: Piece) -> bool:
    """Set-up and helpers show nothing to imitate."""
    return bool(_CASE.search(piece.code)) or any(x.kind == CASE for x in piece.definitions)


def asserts_the_fault(case: Piece) -> bool:
    return any(case.evidence.get(kind, 0) >= 0.3 for kind in _ASSERTED)


def _case_score(case: Piece) -> float:
    weights = _OF_A_CASE | dict.fromkeys(_ASSERTED, 3)
    return sum(weights.get(kind, 0) * strength for kind, strength in case.evidence.items())


def _may_hold_cases(path: str) -> bool:
    is_run = is_test(path) and (is_code(path) or splitext(path)[1] in _SCRIPTS)
    return is_run and not _NO_CASES.search(path)


@lru_cache(maxsize=20_000)
def _terms(names: str) -> frozenset[str]:
    words = re.findall(r"[^\W_]+", names)
    parts = (x[:-1] if len(x := terms_of(word)) > 1 else x for word in words)
    return frozenset(term for each in parts for term in each) - _TEST_WORDS


def _path_terms(path: str) -> frozenset[str]:
    folder, _, name = path.rpartition("/")
    return _terms(folder) | _terms(splitext(name)[0])


def _subject(path: str) -> frozenset[str]:
    """What a file is named for. An `index.js` or a `tests.py` has its folder's name."""
    return _terms(splitext(basename(path))[0]) or _terms(basename(dirname(path)))
