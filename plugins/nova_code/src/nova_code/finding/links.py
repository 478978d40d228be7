"""From the best pieces to what they call, what calls them, and what their files import."""

import math
import re
from collections.abc import Iterator
from posixpath import basename, dirname, splitext

from nova_code.finding.index import Index, defining
from nova_code.finding.pieces import File, Piece
from nova_code.finding.words import WORD, terms_of

_CALLED = re.compile(r"\b([^\W\d]\w{2,}+)(?=[(!<]|::)|\b([A-Z]\w{2,}+)")
_MOST_RIVALS = 6


def further_files(seeds: dict[Piece, float], index: Index, main: set[str]) -> list[str]:
    """The files that define what the seeds call, or that use the seeds, likeliest first."""
    calls = {seed: _calls(seed) for seed in seeds}
    uses = {seed: terms_of(seed.own_name)[-1:] for seed in seeds}
    counts = index.counts(
        [term for seed in seeds for term in (*map(defining, calls[seed]), *uses[seed])]
    )
    scores: dict[str, float] = {}
    for seed, weight in seeds.items():
        imported = _imported(seed.file)
        for term in (*map(defining, calls[seed]), *uses[seed]):
            paths = main.intersection(counts[term])
            for path in paths if len(paths) <= _MOST_RIVALS else ():
                worth = weight * _nearness(seed.file, imported, path) / len(paths)
                scores[path] = scores.get(path, 0) + worth
    return sorted(scores, key=lambda path: (-scores[path], path))


def follow(seeds: dict[Piece, float], files: list[File]) -> None:
    pieces = [piece for file in files for piece in file.pieces]
    for seed, weight in seeds.items():
        where = seed.name or basename(seed.file.path)
        for piece, share in _callees(seed, pieces):
            piece.note("callee", weight * share, f"used by {where}")
        name = seed.own_name
        callers = [x for x in pieces if name in x.text and x.own_name != name and name in x.words]
        for piece in callers:
            piece.note("caller", weight / math.sqrt(len(callers)), f"uses {name}")
        namesakes = [x for x in pieces if name and x.own_name == name and x.name != seed.name]
        for piece in namesakes:
            piece.note("namesake", weight / math.sqrt(len(namesakes)), f"named like {where}")
        holder = seed.name.rpartition(".")[0] or seed.name
        for piece in seed.file.pieces:
            if holder and piece is not seed and f"{piece.name}.".startswith(f"{holder}."):
                piece.note("same class", weight, f"part of {holder}")
            if piece is not seed:
                gap = max(piece.first - seed.last, seed.first - piece.last)
                piece.note("beside", weight / (1 + gap / 40), f"near {where}")


def _callees(seed: Piece, pieces: list[Piece]) -> Iterator[tuple[Piece, float]]:
    calls, imported = set(_calls(seed)), _imported(seed.file)
    by_name: dict[str, list[Piece]] = {}
    for piece in pieces:
        if piece.opens and piece is not seed and piece.own_name in calls:
            by_name.setdefault(piece.own_name, []).append(piece)
    for rivals in by_name.values():
        for piece in rivals:
            yield piece, _nearness(seed.file, imported, piece.file.path) / math.sqrt(len(rivals))


def _calls(piece: Piece) -> list[str]:
    return list(dict.fromkeys(a or b for a, b in _CALLED.findall(piece.text)))


def _imported(file: File) -> set[str]:
    first, last = file.imports() or (1, 0)
    return set(WORD.findall("\n".join(file.lines[first - 1 : last])))


def _nearness(file: File, imported: set[str], path: str) -> float:
    """Languages spell imports in many ways, but all name the file or its folder."""
    folder, stem = dirname(path), splitext(basename(path))[0]
    if path == file.path or imported.issuperset(WORD.findall(stem)):
        return 1
    return 0.8 if folder == dirname(file.path) or basename(folder) in imported else 0.5
