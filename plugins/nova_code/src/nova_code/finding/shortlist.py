"""The few files that are worth reading, chosen from the index and the paths alone."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from posixpath import basename
from typing import TypeVar

from nova_code.finding.clues import Clues
from nova_code.finding.index import Index, defining
from nova_code.finding.roles import is_main_code, is_test
from nova_code.finding.words import terms

Key = TypeVar("Key")
_SURE = 0.5
_ENTRY = re.compile(r"(?i)(^|/)_*(main|app|index|lib|cli|server|program|\w*application)_*\.\w+$")


def rarity(having: int, among: int) -> float:
    return math.log(1 + (max(among - having, 0) + 0.5) / (having + 0.5))


def saturated(count: int, length: float) -> float:
    """BM25's worth of `count` uses in a text that is `length` times the usual size."""
    return count * 2.2 / (count + 1.2 * (0.25 + 0.75 * length))


def scaled(scores: Mapping[Key, float], best: float | None = None) -> dict[Key, float]:
    best = best or max(scores.values(), default=0) or 1
    return {key: min(score / best, 1.2) for key, score in scores.items()}


def _as_entry(path: str) -> float:
    """With nothing to go by, a reader starts from the program's top."""
    return (1 if _ENTRY.search(path) else 0.3) / math.sqrt(path.count("/") + 1)


class Shortlist:
    """`evidence` gives, by kind, how much speaks for each file."""

    def __init__(self, index: Index, clues: Clues) -> None:
        self._sizes, self._clues = index.sizes, clues
        self.main = set(filter(is_main_code, index.sizes)) or set(index.sizes)
        counts = index.counts([*clues.terms, *map(defining, clues.names)])
        self.definers = {name: list(counts[defining(name)]) for name in clues.names}
        # A library's own `test/` package is source, if it alone defines what the task names.
        self.main |= {
            paths[0]
            for name, paths in self.definers.items()
            if len(paths) == 1 and clues.names[name] >= _SURE and not is_test(basename(paths[0]))
        }
        self.rarity = {term: self._rarity(counts[term]) for term in clues.terms}
        self.evidence = {
            "file words": self._scaled(self._by_words(counts)),
            "path": self._scaled(self._by_path()),
            "file defines": self._by_definitions(),
            "file named": {x.path: x.weight for x in sorted(clues.places, key=lambda x: x.weight)},
        }
        if not any(self.main & files.keys() for files in self.evidence.values()):
            self.evidence["entry"] = {path: _as_entry(path) for path in self.main}

    def best(self) -> list[str]:
        weights = {"file words": 1, "path": 0.4, "file defines": 0.5, "file named": 1, "entry": 0.5}
        scores: dict[str, float] = {}
        for kind, files in self.evidence.items():
            for path, strength in files.items():
                is_aside = path not in self.main and kind != "file named"
                scores[path] = scores.get(path, 0) + weights[kind] * strength / (1 + is_aside)
        ranked = sorted(scores.keys() & self._sizes.keys(), key=lambda x: (-scores[x], x))
        named = self.evidence["file named"]
        aside = [path for path in ranked if path not in self.main and path not in named]
        surplus = {*[x for x in aside if is_test(x)][2:], *[x for x in aside if not is_test(x)][3:]}
        return [path for path in ranked if path not in surplus]

    def share(self, name: str) -> float:
        """How much it says of a definition that the task has its name."""
        rivals = len(self.main.intersection(self.definers.get(name, ())))
        return self._clues.names.get(name, 0) / math.sqrt(rivals or 1)

    def _rarity(self, files: Mapping[str, int]) -> float:
        return rarity(len(self.main.intersection(files)), len(self.main))

    def _scaled(self, scores: dict[str, float]) -> dict[str, float]:
        return scaled(scores, max((scores[x] for x in self.main & scores.keys()), default=None))

    def _by_words(self, counts: dict[str, dict[str, int]]) -> dict[str, float]:
        usual = sum(self._sizes[path] for path in self.main) / (len(self.main) or 1)
        scores: dict[str, float] = {}
        for term, weight in self._clues.terms.items():
            weight *= self.rarity[term]
            for path, count in counts[term].items():
                worth = weight * saturated(count, self._sizes[path] / usual)
                scores[path] = scores.get(path, 0) + worth
        return scores

    def _by_path(self) -> dict[str, float]:
        wanted = self._clues.terms

        @cache
        def shared(name: str) -> set[str]:
            return terms(name).keys() & wanted.keys()

        found = {}
        for path in self._sizes:
            folder, _, name = path.rpartition("/")
            found[path] = shared(folder) | shared(name.rpartition(".")[0] or name)
        having = Counter(term for path in self.main for term in found[path])
        worth = {term: wanted[term] * rarity(having[term], len(self.main)) for term in wanted}
        return {
            path: math.fsum(worth[term] for term in own) / math.sqrt(path.count("/") + 2)
            for path, own in found.items()
            if own
        }

    def _by_definitions(self) -> dict[str, float]:
        scores: dict[str, float] = {}
        for name, paths in self.definers.items():
            share = self.share(name)
            for path in paths:
                scores[path] = scores.get(path, 0) + share**2
        return {path: min(math.sqrt(score), 1.2) for path, score in scores.items()}
