"""What a model probably meant by a path that does not exist."""

import heapq
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

_SHORTLIST = 200
_MIN_LIKENESS = 0.7


def near_matches(paths: Sequence[str], wanted: str, limit: int = 5) -> list[str]:
    """The likeliest paths first: the same name elsewhere, another ending or case, a typo."""
    wanted = wanted.replace("\\", "/").lower().strip("/").removeprefix("./")[-300:]
    name = wanted.rpartition("/")[2]
    by_name: dict[str, list[str]] = {}
    for path in paths:
        by_name.setdefault(path[path.rfind("/") + 1 :].lower(), []).append(path)
    likeness = {other: _name_likeness(name, other) for other in _closest(name, by_name)}
    scores = {
        path: score
        for other, score in likeness.items()
        if score >= _MIN_LIKENESS
        for path in by_name[other]
    }
    # A module that is really a package: utils.py for utils/__init__.py.
    package = f"/{_stem(name)}/"
    for entry in ("__init__.py", "index.js", "index.ts", "index.jsx", "index.tsx", "mod.rs"):
        for path in by_name.get(entry, ()):
            if f"/{path.lower()}".endswith(package + entry):
                scores[path] = max(scores.get(path, 0), 0.95)
    steps = set(wanted.split("/")[:-1])
    shortlist = heapq.nlargest(
        max(_SHORTLIST, limit),
        scores,
        key=lambda path: scores[path] + 0.1 * len(steps.intersection(path.lower().split("/"))),
    )
    shortlist.sort(key=lambda path: (-scores[path] - _path_likeness(wanted, path.lower()), path))
    return shortlist[:limit]


def _closest(name: str, names: Iterable[str]) -> list[str]:
    """A quick shortlist, by shared pairs of letters, since difflib is too slow for all."""
    stem = f"/{_stem(name)[:40]}."
    pairs = list({stem[at : at + 2] for at in range(len(stem) - 1)})
    return heapq.nlargest(
        _SHORTLIST,
        names,
        key=lambda other: (
            (other == name) + sum(map(f"/{other}.".__contains__, pairs)) / (len(other) + len(name))
        ),
    )


def _name_likeness(name: str, other: str) -> float:
    if name == other:
        return 1.0
    stem, other_stem = _stem(name), _stem(other)
    likeness = SequenceMatcher(None, stem, other_stem).ratio()
    if len(stem) > 2 and sorted(stem) == sorted(other_stem):
        likeness = max(likeness, 0.85)
    if min(len(stem), len(other_stem)) > 3 and (stem in other_stem or other_stem in stem):
        likeness = max(likeness, 0.8)
    same_ending = name[len(stem) :] == other[len(other_stem) :]
    return likeness * (0.95 if same_ending else 0.9)


def _path_likeness(wanted: str, path: str) -> float:
    ends_alike = f"/{path}".endswith(f"/{wanted}") or f"/{wanted}".endswith(f"/{path}")
    return SequenceMatcher(None, wanted, path[-300:]).ratio() + 0.2 * ends_alike


def _stem(name: str) -> str:
    return name.rpartition(".")[0] or name
