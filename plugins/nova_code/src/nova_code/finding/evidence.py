"""What in the task speaks for each piece of the files that were read."""

import math
from collections import Counter

from nova_code.finding.clues import Clues
from nova_code.finding.pieces import File, Piece
from nova_code.finding.places import Place
from nova_code.finding.roles import is_test
from nova_code.finding.shortlist import Shortlist, rarity, saturated, scaled
from nova_code.finding.words import terms_of

_USUAL_WORDS = 90
_MOST_QUOTING = 6
_FILE_REASONS = {
    "path": "its path has the task's words",
    "file defines": "its file defines what the task names",
    "file named": "the task points at its file",
    "entry": "near the program's top, since no code has the task's words",
}


def gather(files: list[File], clues: Clues, shortlist: Shortlist) -> None:
    pieces = [piece for file in files for piece in file.pieces]
    for piece in pieces:
        piece.evidence.clear()
    _words(pieces, clues, shortlist)
    _quotes(files, clues)
    for piece in pieces:
        _names(piece, clues, shortlist)
        for kind, strengths in shortlist.evidence.items():
            piece.note(kind, strengths.get(piece.file.path, 0), _FILE_REASONS.get(kind, ""))
        piece.note("aside", piece.file.path not in shortlist.main)
        piece.note("size", math.log(1 + len(piece.text) / 100))
    for file in files:
        for place in clues.places:
            if place.path == file.path:
                _place(file, place)


def _words(pieces: list[Piece], clues: Clues, shortlist: Shortlist) -> None:
    known = {word for piece in pieces for word in [*piece.words, *piece.name.split(".")]}
    wanted = {word: terms for word in known if (terms := clues.terms.keys() & terms_of(word))}
    counts = {
        piece: Counter(
            term
            for word in filter(wanted.__contains__, [*piece.words, *piece.name.split(".")])
            for term in wanted[word]
        )
        for piece in pieces
    }
    having = Counter(term for found in counts.values() for term in found)
    worth = {
        term: clues.terms[term] * (shortlist.rarity[term] + rarity(count, len(pieces)))
        for term, count in having.items()
    }
    scores: dict[str, dict[Piece, float]] = {
        "words": {},
        "title": {},
        "name words": {},
        "holder words": {},
    }
    reasons = {}
    for piece, found in counts.items():
        length = len(piece.words) / _USUAL_WORDS
        parts = {term: worth[term] * saturated(count, length) for term, count in found.items()}
        scores["words"][piece] = math.fsum(parts.values())
        scores["title"][piece] = math.fsum(parts[term] for term in clues.title & parts.keys())
        scores["name words"][piece] = _name_worth(piece.own_name, wanted, worth)
        scores["holder words"][piece] = _name_worth(
            piece.name.rpartition(".")[0].rpartition(".")[2], wanted, worth
        )
        best = sorted(parts, key=lambda term: (-parts[term], term))[:3]
        spelled = ", ".join(dict.fromkeys(clues.spellings.get(term, term) for term in best))
        reasons[piece] = f"has the task's words: {spelled}"
    for kind, of_pieces in scores.items():
        top = max((s for p, s in of_pieces.items() if p.file.path in shortlist.main), default=None)
        for piece, strength in scaled(of_pieces, top).items():
            piece.note(kind, strength, reasons[piece])


def _name_worth(name: str, wanted: dict[str, set[str]], worth: dict[str, float]) -> float:
    return math.fsum(worth[x] for x in wanted.get(name, ())) / math.sqrt(len(terms_of(name)) or 1)


def _names(piece: Piece, clues: Clues, shortlist: Shortlist) -> None:
    *holders, own = piece.name.split(".")
    piece.note("named", shortlist.share(own), f"the task names {own}")
    for holder in holders:
        piece.note(
            "holder named", shortlist.share(holder), f"part of {holder}, which the task names"
        )
        if f"{holder}.{own}" in clues.members:
            piece.note("named", 1.2, f"the task names {holder}.{own}")


def _quotes(files: list[File], clues: Clues) -> None:
    totals: dict[Piece, float] = {}
    for quote in clues.quotes:
        holding = [
            x for file in files if quote in file.text for x in file.pieces if quote in x.text
        ]
        for piece in holding if len(holding) <= _MOST_QUOTING else ():
            totals[piece] = totals.get(piece, 0) + min(len(quote) / 40, 1) / len(holding)
    for piece, total in totals.items():
        piece.note("quoted", min(total, 1), "holds text that the task quotes")


def _place(file: File, place: Place) -> None:
    """The function's name counts for more than the line, which may be another version's."""
    named = [x for x in file.definitions if x.name.rpartition(".")[2] == place.function]
    first = last = place.line
    if named and not any(x.first <= place.line <= x.last for x in named):
        nearest = min(named, key=lambda x: abs(x.first - place.line))
        first, last = nearest.first, nearest.last if place.line else nearest.first
    what = "a test that the task points at" if is_test(file.path) else "the task points here"
    for piece in file.pieces:
        if piece.first <= last and first <= piece.last:
            piece.note(
                "pointed at", place.weight, what + (f" (line {first})" * (first == place.line))
            )
