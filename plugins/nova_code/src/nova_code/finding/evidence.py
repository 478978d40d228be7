"""What in the task speaks for each piece of the files that were read."""

import math
from collections import Counter
from functools import cache, partial
from itertools import chain

from nova_code.finding.clues import Clues
from nova_code.finding.measures import rarity, saturated, scaled
from nova_code.finding.messages import note_emitters, note_holders
from nova_code.finding.options import note_options
from nova_code.finding.pieces import File, Piece
from nova_code.finding.places import Place
from nova_code.finding.roles import is_test
from nova_code.finding.shortlist import Shortlist
from nova_code.finding.weights import NAMED_IN_FULL
from nova_code.finding.words import common_terms, glance, terms, terms_of

_USUAL_WORDS = 70


def gather(files: list[File], clues: Clues, shortlist: Shortlist) -> None:
    pieces = [piece for file in files for piece in file.pieces if not piece.is_imports]
    for piece in pieces:
        piece.evidence.clear()
    _count([piece for piece in pieces if piece.terms is None], clues)
    _words(pieces, clues, shortlist)
    note_holders(files, clues, shortlist)
    _names(pieces, clues, shortlist)
    note_options(pieces, clues, shortlist)
    for file in files:
        file.evidence = file.evidence or shortlist.of_file(file.path)
        for place in clues.places:
            if place.path == file.path:
                _place(file, place)
    note_emitters(files, clues, shortlist)


def _count(pieces: list[Piece], clues: Clues) -> None:
    found = {x: [*x.words, *x.name.split("."), *x.comment_words] for x in pieces}
    asked = set(clues.terms)
    known = filter(glance(asked), set[str]().union(*found.values()))
    wanted = {word: shared for word in known if (shared := asked.intersection(terms_of(word)))}
    for piece, words in found.items():
        piece.terms = {}
        for term in chain.from_iterable(filter(None, map(wanted.get, words))):
            piece.terms[term] = piece.terms.get(term, 0) + 1


def _words(pieces: list[Piece], clues: Clues, shortlist: Shortlist) -> None:
    counts = {piece: piece.terms for piece in pieces if piece.terms}
    having = Counter(term for found in counts.values() for term in found)
    worth = {
        term: clues.terms[term] * (shortlist.rarity[term] + rarity(count, len(pieces)))
        for term, count in having.items()
    }
    kinds = ("words", "title", "name words", "holder words")
    scores: dict[str, dict[Piece, float]] = {kind: {} for kind in kinds}
    name_worth = cache(partial(_name_worth, worth=worth))
    reason = cache(partial(_reason, worth=worth, spellings=clues.spellings))
    for piece, found in counts.items():
        length = (len(piece.words) + len(piece.comment_words)) / _USUAL_WORDS
        parts = {term: worth[term] * saturated(count, length) for term, count in found.items()}
        scores["words"][piece] = math.fsum(parts.values())
        scores["title"][piece] = math.fsum(parts[term] for term in clues.title & parts.keys())
        scores["name words"][piece] = name_worth(piece.own_name)
        holder = piece.name.rpartition(".")[0].rpartition(".")[2]
        scores["holder words"][piece] = name_worth(holder)
    reasons = {piece: reason(frozenset(found)) for piece, found in counts.items()}
    for kind, of_pieces in scores.items():
        top = max((s for p, s in of_pieces.items() if p.file.path in shortlist.main), default=None)
        for piece, strength in scaled(of_pieces, top).items():
            piece.note(kind, strength, reasons[piece])


def _reason(found: frozenset[str], worth: dict[str, float], spellings: dict[str, str]) -> str:
    best = sorted(found, key=lambda term: (-worth[term], term))[:3]
    spelled = ", ".join(dict.fromkeys(spellings.get(term, term) for term in best))
    return f"has the task's words: {spelled}"


def note_folded(files: list[File], clues: Clues) -> None:
    """A long comment repeats its definition's name in any case, so only other words count."""
    telling = clues.title - common_terms()
    for piece in (x for file in files if file.comments.folds for x in file.pieces if x.terms):
        hidden = "\n".join(x for a, b in piece.folds for x in piece.file.lines[a - 1 : b])
        if hidden and (telling & terms(hidden).keys()) - {*terms_of(piece.own_name)}:
            piece.note("folded words", 1)


def _name_worth(name: str, worth: dict[str, float]) -> float:
    own = terms_of(name)
    return math.fsum(worth.get(term, 0) for term in {*own}) / math.sqrt(len(own) or 1)


def _names(pieces: list[Piece], clues: Clues, shortlist: Shortlist) -> None:
    """A name leads to its definition, a class's to its constructor, and a rare one to its uses."""
    shares = {name: shortlist.share(name) for name in clues.names}
    endings = tuple(member[member.index(".") :] for member in clues.members)
    members = {piece: _members(piece, clues.members, endings) for piece in pieces}
    # `Basket.total` means the class itself only if that has no `total` yet.
    at_home = (found for x, found in members.items() if x.file.path not in shortlist.foreign)
    holding = {member.partition(".")[0] for found in at_home for member in found}
    meant = shares.keys() - (clues.qualifiers & holding)
    namesakes = Counter((x.file, x.own_name) for x in pieces if x.opens)
    sure = {name for name, sureness in clues.names.items() if sureness >= 0.3}
    uses = {piece: sure.intersection(piece.words) for piece in pieces}
    users = Counter(name for names in uses.values() for name in names)
    # A banner between a class's methods bears its name, but defines nothing.
    for piece in (x for x in pieces if x.words):
        *holders, own = piece.name.split(".")
        inner = [x for x in piece.defines if x in sure] if uses[piece] else []
        for name in filter(meant.__contains__, [own, *inner]):
            share = shares[name] / math.sqrt(namesakes[piece.file, name] or 1)
            piece.note("named", share, f"the task names {name}")
            if name in sure and clues.names[name] > piece.evidence.get("called", 0):
                piece.name_in_task = name
                piece.note("called", clues.names[name], f"the task names {name}")
        for member in sorted(members[piece]):
            piece.note("named", NAMED_IN_FULL, f"the task names {member}")
        for holder in filter(shares.__contains__, holders):
            piece.note("holder named", shares[holder], f"part of {holder}, which the task names")
            is_written = own != holder and own in clues.written and own in shares
            if is_written and clues.names[holder] > 0.5:
                piece.note("named", shares[holder], f"the task names {holder} and {own}")
            if holder == piece.constructs and holder in meant:
                piece.note("named", shares[holder], f"the task names {holder}")
        if used := {name: clues.names[name] / math.sqrt(users[name]) for name in uses[piece]}:
            best = max(sorted(used), key=used.__getitem__)
            piece.note("uses", min(math.hypot(*used.values()), 1), f"uses {best}")


def _members(piece: Piece, wanted: set[str], endings: tuple[str, ...]) -> set[str]:
    names = [x for x in (piece.name, *piece.inner) if f".{x}".endswith(endings)] if wanted else ()
    return wanted.intersection(".".join(piece.file.as_called(x).split(".")[-2:]) for x in names)


def _place(file: File, place: Place) -> None:
    """The function's name counts for more than the line, which may be another version's."""
    named = [x for x in file.definitions if x.name.rpartition(".")[2] == place.function]
    first = last = place.line
    while 0 < last < len(file.lines) and not file.lines[last - 1].strip():
        last += 1
    if named and not any(x.first <= place.line <= x.last for x in named):
        nearest = min(named, key=lambda x: abs(x.first - place.line))
        first, last = nearest.first, nearest.last if place.line else nearest.first
    what = "a test that the task points at" if is_test(file.path) else "the task points here"
    for piece in file.pieces:
        if piece.first <= last and first <= piece.last:
            piece.note(
                "pointed at", place.weight, what + (f" (line {first})" * (first == place.line))
            )
