"""From an option or a setting to its table, to the names that it has in code, and to their use."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from nova_code.finding.clues import OPTION, Clues
from nova_code.finding.entries import entry
from nova_code.finding.literals import as_key, declared_options
from nova_code.finding.pieces import Piece
from nova_code.finding.shortlist import Shortlist
from nova_code.finding.words import WORD, is_compound

_KEYS_OF_A_TABLE = 5
_SURE = 0.45
_MOST_DECIDING = 8
_ASSIGNED = re.compile(r"(\w++) *+=(?![=>])")
_CONDITION = re.compile(r"\b(?:if|elif|elsif|unless|while|match|switch|case|when)\b.*")

Aliases = dict[str, tuple[float, str]]
"""Names in the code, each with how surely it stands for a word of the task, and that word."""


def note_options(pieces: list[Piece], clues: Clues, shortlist: Shortlist) -> None:
    """Call it once the task's names are noted."""
    listed: Aliases = {}
    settings: dict[str, float] = {}
    options = {as_key(x) for x in clues.options if x.startswith("-")}
    for piece, text, share in _holders(pieces, clues, shortlist):
        piece.note("key", share, f"has the key {text}")
        if _is_a_table(piece):
            settings[as_key(text)] = clues.keys[as_key(text)]
            if as_key(text) in options:
                piece.note("option", share)
        for word in WORD.findall(entry(piece.code, text)):
            listed[word] = max(listed.get(word, (0, "")), (share, text))
    _note_declaring(pieces, shortlist)
    for piece in pieces:
        if piece.own_name in listed:
            share, text = listed[piece.own_name]
            piece.note("listed", share, f"listed under {text}")
    code = [piece for piece in pieces if not piece.is_test]
    words = set[str]().union(*(piece.words for piece in code)) if settings else ()
    alike = {x: (sure, x) for x in words if (sure := settings.get(x.lower().replace("_", "")))}
    fields = {name: (share, setter) for share, setter, name in sorted(_set_by_setters(code))}
    _note_deciding(code, listed, fields, alike)
    _note_passing([piece for piece in pieces if piece.is_test], clues)


def _note_declaring(pieces: list[Piece], shortlist: Shortlist) -> None:
    """Many a string or a name is the same word by chance, but few are declared as an option."""
    for option, paths in shortlist.options.items():
        code = (x for x in pieces if x.file.path in paths and not x.is_test)
        for piece in (x for x in code if option.replace("_", "-") in declared_options(x.code)):
            for kind in ("key", "offers"):
                piece.note(kind, shortlist.option_share(option), f"declares {option}")


def _is_a_table(piece: Piece) -> bool:
    return not piece.is_test and sum(map(bool, map(as_key, piece.strings))) >= _KEYS_OF_A_TABLE


def _set_by_setters(code: list[Piece]) -> Iterator[tuple[float, str, str]]:
    for piece in code:
        if "called" in piece.evidence and piece.runs and piece.is_brief:
            for field in _ASSIGNED.findall(piece.code):
                yield piece.evidence["called"], piece.name_in_task, field


def _note_deciding(code: list[Piece], *found: Aliases) -> None:
    """Much code hands an option on. A fault in what it does lies where a condition reads it."""
    meant = {name: alias for each in found for name, alias in each.items() if alias[0] >= _SURE}
    compound = set(filter(is_compound, meant))
    deciding = {
        piece: names.intersection(WORD.findall(" ".join(_CONDITION.findall(piece.code))))
        for piece in (code if compound else ())
        if (names := compound.intersection(piece.words))
    }
    rivals = Counter(name for names in deciding.values() for name in names)
    for piece, names in deciding.items():
        for name in sorted(x for x in names if rivals[x] <= _MOST_DECIDING):
            share, text = meant[name]
            piece.note("decides", share / math.sqrt(rivals[name]), f"acts on {text}")


def _holders(
    pieces: list[Piece], clues: Clues, shortlist: Shortlist
) -> Iterator[tuple[Piece, str, float]]:
    """Each string that is a key of the task, with how much that says of its piece."""
    paths = set[str]().union(*shortlist.keys.values())
    holders: dict[str, list[tuple[Piece, str]]] = defaultdict(list)
    for piece in (x for x in pieces if x.file.path in paths):
        for text in sorted(piece.strings):
            if (key := as_key(text)) in shortlist.keys:
                holders[key].append((piece, text))
    for key, having in holders.items():
        exact = [(x, text) for x, text in having if text.strip("-.:=(") in clues.written] or having
        rivals = {x for x, _ in exact if not x.is_test}
        tables = set(filter(_is_a_table, rivals))
        for piece, text in having:
            if (piece, text) not in exact:
                share = clues.keys[key] / len(having)
            elif piece in tables and not text.isalpha():
                share = clues.keys[key] / math.sqrt(len(tables))
            else:
                among = len(having if piece.is_test else rivals)
                share = min(shortlist.key_share(key), clues.keys[key] / math.sqrt(among))
            yield piece, text, share


def _note_passing(cases: list[Piece], clues: Clues) -> None:
    """A test passes an option as a user does, within a longer command."""
    for option in sorted(clues.options):
        passing = [x for x in cases if option in x.code and option in OPTION.findall(x.code)]
        for case in passing:
            share = clues.keys.get(as_key(option), 0) / math.sqrt(len(passing))
            case.note("key", share, f"has the key {option}")
            case.note("passes", clues.keys.get(as_key(option), 0) ** 2)
