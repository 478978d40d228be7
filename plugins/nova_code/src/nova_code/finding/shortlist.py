"""The few files that are worth reading, chosen from the index and the paths alone."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from heapq import nlargest
from itertools import islice
from posixpath import basename, dirname

from nova_code.finding.clues import Clues
from nova_code.finding.index import GENERATED, Index, defining, keyed, naming, offering, saying
from nova_code.finding.literals import as_key
from nova_code.finding.measures import rarity, saturated, scaled
from nova_code.finding.roles import (
    aside_as,
    family,
    is_about_the_project,
    is_changelog,
    is_code,
    is_declarations,
    is_in_module,
    is_main_code,
    is_settings,
    is_test,
    module_name,
)
from nova_code.finding.words import WORD, common_terms, glance, is_compound, terms, terms_of

_SURE, _RARE = 0.5, 4
_ANY_TEST_ROOT = re.compile(r"^tests?/|(^|/)(tests|src/test|examples?|bench\w*)/")
_FEWEST, _FAINTEST = 5, 0.45
_BY_NAME = {
    "file named": 0.6,
    "file defines": 0.6,
    "file says": 0.5,
    "file keys": 0.9,
    "file options": 0.55,
}
_MOST_BY_NAME = 2
_MINORITY = 12
_NO_ACCIDENT = 5
_MOST_SUBJECTS = 3
_BESIDE = 3
_WEIGHTS = {
    "file words": 0.7,
    "file title": 0.35,
    "defined words": 0.2,
    "path": 0.4,
    "module": 0.4,
    "file defines": 0.4,
    "file keys": 0.25,
    "file says": 0.4,
    "file options": 0.2,
    "file named": 1,
}


def _summed(shares: Iterable[tuple[Iterable[str], float]]) -> dict[str, float]:
    """One strong sign counts for more than many weak ones."""
    scores: dict[str, float] = {}
    for paths, share in shares:
        for path in paths:
            scores[path] = scores.get(path, 0) + share**2
    return {path: min(math.sqrt(score), 1.2) for path, score in scores.items()}


def _foreign(sizes: dict[str, int]) -> set[str]:
    """The files in a language of which the project has little: its scripts, mostly."""
    languages = {path: family(path) for path in sizes}
    totals, folders = Counter[str](), set[str]()
    for path, language in languages.items():
        totals[language] += sizes[path]
    least = totals.total() / _MINORITY
    folders.update(dirname(path) for path in sizes if totals[languages[path]] >= least)
    return {path for path in sizes if dirname(path) not in folders}


def _is_test_helper(path: str) -> bool:
    is_in_tests = is_test(path) and not is_test(basename(path))
    return is_code(path) and is_in_tests and not _ANY_TEST_ROOT.search(path)


class Shortlist:
    """`evidence` gives, by kind, how much speaks for each file."""

    def __init__(self, index: Index, clues: Clues) -> None:
        self._sizes, self._clues = index.sizes, clues
        self._generated = index.having(GENERATED).keys()
        self.main = set(filter(is_main_code, index.sizes)) - self._generated or set(index.sizes)
        counts = {term: index.having(term) for term in clues.terms}
        self.definers = {name: list(index.having(defining(name))) for name in clues.names}
        sure = (name for name in clues.names if clues.names[name] >= _SURE)
        sole = {name: self.definers[name][0] for name in sure if len(self.definers[name]) == 1}
        # A library's own `test/` package is source, if it alone defines what the task names.
        self.main.update(filter(_is_test_helper, sole.values()))
        # So is a `doc/` or an `examples/` folder, for a task that is about it.
        self.main |= {
            path
            for path in index.sizes.keys() - self.main
            if not clues.title.isdisjoint(terms_of(aside_as(path)))
        }
        self.main |= self._other_subjects(counts)
        self.rarity = {term: self._rarity(counts[term]) for term in clues.terms}
        self.keys = {key: files for key in clues.keys if (files := index.having(keyed(key)))}
        self.phrases = {x: files for x in clues.phrases if (files := index.having(saying(x)))}
        # An option of several words is often written without its dashes.
        bare = (f"--{word}" for word in clues.written if "-" in word)
        long = sorted(x for x in {*clues.options, *bare} if x.startswith("--"))
        self.options = {x: files for x in long if (files := index.having(offering(x)))}
        in_paths = self._in_paths()
        of_names = {term: index.having(naming(term)) for term in clues.terms}
        self.evidence = {
            "file words": self._by_words(counts),
            "file title": self._by_words({term: counts[term] for term in clues.title}),
            "defined words": self._by_words(of_names),
            "module": self._by_module(),
            "path": self._by_path(in_paths),
            "file defines": _summed(self._defining()),
            "file keys": _summed((x, self.key_share(key)) for key, x in self.keys.items()),
            "file options": _summed((x, self.option_share(y)) for y, x in self.options.items()),
            "file says": _summed((x, self.phrase_share(y) / 2) for y, x in self.phrases.items()),
            "file named": {x.path: x.weight for x in sorted(clues.places, key=lambda x: x.weight)},
        }
        self.foreign = _foreign({x: self._sizes[x] for x in self.main if is_code(x)})
        """Main code that the task hardly means: in a minor language, or a mere namesake."""
        self.foreign.update(self._namesakes())
        self.foreign -= {path for name, path in sole.items() if is_compound(name)}
        declaring = (self.main.intersection(paths) for paths in self.options.values())
        self.foreign -= {path for paths in declaring if len(paths) == 1 for path in paths}
        self.is_telling = (
            any(counts[term] and term not in common_terms() for term in clues.single_terms)
            or any(self.definers[name] for name in clues.names if clues.names[name] >= _SURE)
            or bool(clues.places)
            or any(self.key_share(key) >= _SURE for key in self.keys)
            or sum(map(self.phrase_share, self.phrases)) > 1
            or bool(set[str]().union(*in_paths.values()) & clues.single_terms - common_terms())
        )
        """Whether the project has anything of the task but words that any task might have."""

    def best(self) -> list[str]:
        """Tests come only if the task points at them."""
        scores: dict[str, float] = {}
        for kind, files in self.evidence.items():
            for path, strength in files.items():
                is_aside = (path not in self.main or path in self.foreign) and kind != "file named"
                scores[path] = scores.get(path, 0) + _WEIGHTS[kind] * strength / (1 + is_aside)
        ranked = sorted(scores.keys() & self._sizes.keys(), key=lambda x: (-scores[x], x))
        named = self.evidence["file named"]
        ranked = [x for x in ranked if x in named or self._is_meant(x)]
        aside = [path for path in ranked if path not in self.main and path not in named]
        surplus = {*filter(is_test, aside), *[x for x in aside if not is_test(x)][2:]}
        ranked = [path for path in ranked if path not in surplus]
        rest = [x for x in ranked[_FEWEST:] if scores[x] >= _FAINTEST * scores[ranked[0]]]
        # Words may speak for other files, but what the task calls by name is read in any case.
        sure = [path for kind in _BY_NAME for path in self._singled_out(ranked, kind)]
        return [*dict.fromkeys([*ranked[:1], *sure, *ranked[:_FEWEST], *rest])]

    def _singled_out(self, ranked: list[str], kind: str) -> list[str]:
        strengths = self.evidence[kind]
        strong = (path for path in ranked if strengths.get(path, 0) >= _BY_NAME[kind])
        found = (x for x in strong if x in self.main or is_settings(x) or kind == "file named")
        return [*islice(found, _MOST_BY_NAME)]

    def of_file(self, path: str) -> dict[str, float]:
        """What speaks for it, and whether it lies in the main body of the project."""
        beside = (x for x in self._by_folder[path.rpartition("/")[0]] if x[1] != path)
        return {kind: files[path] for kind, files in self.evidence.items() if path in files} | {
            "folder words": sum(strength for strength, _ in nlargest(_BESIDE, beside)) / _BESIDE,
            "aside": path in self._generated or not (path in self.main or is_settings(path)),
            "foreign": path in self.foreign,
            "depth": math.log(1 + path.count("/")),
            "declares": is_declarations(path),
            "no code": not is_code(path),
        }

    @cached_property
    def _by_folder(self) -> dict[str, list[tuple[float, str]]]:
        found = defaultdict(list)
        for path, strength in self.evidence["file words"].items():
            found[path.rpartition("/")[0]].append((strength * is_code(path), path))
        return found

    def key_share(self, key: str) -> float:
        rivals = len(self.main.intersection(self.keys.get(key, ())))
        return self._clues.keys.get(key, 0) / math.sqrt(rivals or len(self.keys.get(key, ())) or 1)

    def option_share(self, option: str) -> float:
        rivals = len(self.main.intersection(self.options[option]))
        return self._clues.keys.get(as_key(option), 0) / math.sqrt(rivals or 1)

    def phrase_share(self, phrase: str) -> float:
        """A test that repeats a message is no rival to the code that emits it."""
        files = self.phrases[phrase]
        return 1 / (len(self.main.intersection(files)) or len(files))

    def share(self, name: str) -> float:
        """How much it says of a definition that the task has its name."""
        rivals = len(self.main.intersection(self.definers.get(name, ())))
        return self._clues.names.get(name, 0) / math.sqrt(rivals or 1)

    def _defining(self) -> Iterator[tuple[Iterable[str], float]]:
        """Two common names say much together, as in `Sheet.fold`, if one file defines both."""
        yield from ((paths, self.share(name)) for name, paths in self.definers.items())
        for holder, own in (member.split(".") for member in sorted(self._clues.members)):
            paths = self.main.intersection(*(self.definers.get(x, ()) for x in (holder, own)))
            yield paths, _SURE / math.sqrt(len(paths) or 1)

    def _other_subjects(self, counts: dict[str, dict[str, int]]) -> set[str]:
        """The licence, a workflow or such, if the task names no code and has a word of theirs."""
        clues, found = self._clues, set[str]()
        if clues.places or max(clues.names.values(), default=0) >= _SURE:
            return found
        others = [x for x in self._sizes if not (is_code(x) or is_test(x))]
        for term in clues.title & clues.single_terms - common_terms():
            if self.main.isdisjoint(counts[term]):
                saying = [x for x in counts[term].keys() & others if not is_changelog(x)]
                having = [x for x in others if term in x.lower()] or saying
                found.update(having if len(having) <= _MOST_SUBJECTS else ())
        return found

    def _namesakes(self) -> Iterator[str]:
        """For `mpsc::Receiver`, the files with a `Receiver` in other modules."""
        for module, _, name in (member.partition(".") for member in self._clues.members):
            paths = self.main.intersection(self.definers.get(name, ()))
            inside = {path for path in paths if is_in_module(path, module)}
            if inside and self._clues.names[name] > _SURE:
                yield from paths - inside

    def _is_meant(self, path: str) -> bool:
        if path in self.main or not is_about_the_project(path):
            return True
        name = terms(basename(path).partition(".")[0]).keys() - common_terms()
        return not self._clues.title.isdisjoint(name)

    def _rarity(self, files: Mapping[str, int]) -> float:
        return rarity(len(self.main.intersection(files)), len(self.main))

    def _scaled(self, scores: dict[str, float]) -> dict[str, float]:
        return scaled(scores, max((scores[x] for x in self.main & scores.keys()), default=None))

    def _by_words(self, counts: dict[str, dict[str, int]]) -> dict[str, float]:
        usual = sum(self._sizes[path] for path in self.main) / (len(self.main) or 1)
        scores: dict[str, float] = {}
        for term, files in counts.items():
            weight = self._clues.terms[term] * self._rarity(files)
            for path, count in files.items():
                # A long file has more words by chance, but is also the likelier to need a change.
                worth = weight * saturated(count, 0.4 + 0.6 * self._sizes[path] / usual)
                scores[path] = scores.get(path, 0) + worth
        return self._scaled(scores)

    def _by_module(self) -> dict[str, float]:
        """The files that the first line calls by name, as in "the timezone plugin"."""
        named = defaultdict(list)
        for path in filter(is_code, self.main):
            for term in self._clues.title.intersection(terms_of(module_name(path))[-1:]):
                named[term].append(path)
        return {
            path: min(self.rarity[term] / _RARE, 1) / math.sqrt(len(paths))
            for term, paths in named.items()
            for path in paths
        }

    def _in_paths(self) -> dict[str, set[str]]:
        """The task's terms in each path."""
        wanted = self._clues.terms
        # Many a file's name is words run together, as in `tracinghandler.go`.
        spelled = (
            self._clues.spellings.get(term, "") for term in self._clues.title - common_terms()
        )
        parts = tuple(word.lower() for word in spelled if len(word) >= _NO_ACCIDENT)

        @cache
        def shared(name: str) -> set[str]:
            words = [*WORD.findall(name), *(x for x in parts if x in name)]
            return {x for word in words for x in terms_of(word) if x in wanted}

        found, may_have = {}, glance(wanted)
        for path in self._sizes:
            folder, _, name = path.rpartition("/")
            stem = name.rpartition(".")[0] or name
            found[path] = shared(folder) | shared(stem) if may_have(stem) else shared(folder)
        return found

    def _by_path(self, found: dict[str, set[str]]) -> dict[str, float]:
        wanted = self._clues.terms
        having = Counter(term for path in self.main for term in found[path])
        worth = {term: wanted[term] * rarity(having[term], len(self.main)) for term in wanted}
        scores = {
            path: math.fsum(worth[term] for term in own) / math.sqrt(path.count("/") + 2)
            for path, own in found.items()
            if own
        }
        return self._scaled(scores)
