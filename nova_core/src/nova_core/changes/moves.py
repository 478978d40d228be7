"""Which new files are old ones that have moved, in time linear in their size."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress

from nova_core.errors import NovaError
from nova_core.masking.private_files import size_of
from nova_core.project.files import ProjectFiles
from nova_core.visibility.built_in_rules import SAMPLES
from nova_core.visibility.paths import read_regular

_COMMON = 20
"""What more files than this have in common, such as a licence, points to none of them."""
_BEST_FEW = 5
_MOST_READ = 32 * 1024 * 1024
_MOST_GROWTH = 4


def moved_out_of_sight(files: ProjectFiles, gone: Mapping[str, bytes]) -> set[str]:
    """Those of the deleted files that live on as private ones. Git may see only the deletion."""
    # A sample's likeness to the real settings says nothing.
    gone = {x: data for x, data in gone.items() if data.strip() and not x.endswith(SAMPLES)}
    found = files.own_files({}) if gone else ()
    sizes = {at + x: size_of(files.root / at / x) for at, _, names in found for x in names}
    old_names, old_sizes = set(map(_name, gone)), set(map(len, gone.values()))
    private, room, largest = {}, _MOST_READ, _MOST_GROWTH * max(old_sizes, default=0)

    def unlikeness(path: str) -> tuple[bool, int]:
        return not (sizes[path] in old_sizes or _name(path) in old_names), sizes[path]

    for path in sorted(sizes.keys() - gone.keys(), key=unlikeness):
        if sizes[path] <= min(room, largest):
            room -= sizes[path]
            with suppress(NovaError):
                private[path] = read_regular(files.root / path, _MOST_READ, path) or b""
    return {source for source, _ in moved_pairs(gone, private)}


def moved_pairs(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> list[tuple[str, str]]:
    """The pairs of paths that share over half of their lines, each path in its best pair."""
    lines = {path: frozenset(data.splitlines()) for path, data in (*old.items(), *new.items())}
    ranked = sorted(
        (share, _name(source) == _name(path), source, path)
        for source, path in _worth_comparing(sorted(old), sorted(new), lines)
        if (share := _share(lines[source], lines[path])) > 1 / 2
    )
    pairs, taken = [], set[str]()
    for _, _, source, path in reversed(ranked):
        if taken.isdisjoint((source, path)):
            taken |= {source, path}
            pairs.append((source, path))
    return pairs


def _worth_comparing(
    old: list[str], new: list[str], lines: Mapping[str, frozenset[bytes]]
) -> Iterator[tuple[str, str]]:
    holders, rank = defaultdict[Hashable, list[str]](list), Counter[Hashable]()
    for path in old:
        for clue in (*lines[path], *_likenesses(path, lines[path])):
            holders[clue].append(path)
    for path in new:
        rare = (each for line in lines[path] if len(each := holders.get(line, ())) <= _COMMON)
        votes = Counter(source for sources in rare for source in sources)
        for source in sorted(votes, key=lambda each: (-votes[each], each))[:_BEST_FEW]:
            yield source, path
        # Among files that no line tells apart, the nth new one is compared with the nth old one.
        for clue in _likenesses(path, lines[path]):
            yield from ((source, path) for source in holders[clue][rank[clue] : rank[clue] + 1])
            rank[clue] += 1


def _likenesses(path: str, lines: frozenset[bytes]) -> tuple[Hashable, ...]:
    return lines, _name(path), (lines, _name(path))


def _share(first: frozenset[bytes], second: frozenset[bytes]) -> float:
    return len(first & second) / max(len(first), len(second), 1)


def _name(path: str) -> str:
    return path.rpartition("/")[2]
