"""Beside a match by name or message, code that shares one word with the task does so by chance."""

from nova_code.finding.clues import Clues
from nova_code.finding.measures import rarity
from nova_code.finding.messages import quoted_messages
from nova_code.finding.pieces import Piece
from nova_code.finding.ranking import Chances, has_a_sure_match, is_named, is_singled_out
from nova_code.finding.shortlist import Shortlist
from nova_code.finding.words import common_terms, terms

_MOST_FILES = 100
"""A word that more of the project's files have tells nothing."""
_TIES = {"uses": 0.15, "holder named": 0.3}
_MODULE_NAMED = 0.5
_LEFT = 0.01
"""A link from the match may still bring such a piece."""


def discounted(chances: Chances, clues: Clues, shortlist: Shortlist) -> Chances:
    sure = [*filter(is_singled_out, chances)]
    # The words of a message are explained once it is found.
    explained = terms(" ".join(message.text for message in quoted_messages(sure, clues))).keys()
    words = (x for x in clues.terms.keys() - common_terms() - explained if not x.isdigit())
    least = rarity(_MOST_FILES, len(shortlist.main))
    telling = {term for term in words if shortlist.rarity[term] >= least}
    # Two of the task's words that make one name in the code are no accident.
    singles = telling & clues.single_terms
    pairs = set() if explained else telling - singles
    files = {piece.file for piece in sure}
    apart = (x for x in chances if x.file not in files and not _is_tied(x))
    shared = {x: telling.intersection(x.terms or ()) for x in apart}
    accidents = {x for x in shared if len(shared[x] & singles) < 2 and not shared[x] & pairs}
    found = {x: chance * (_LEFT if x in accidents else 1) for x, chance in chances.items()}
    if not has_a_sure_match(found):
        return chances
    for piece in accidents:
        piece.evidence.pop("words", None)
    return found


def _is_tied(piece: Piece) -> bool:
    is_in_module = piece.file.evidence.get("module", 0) >= _MODULE_NAMED
    ties = (piece.evidence.get(kind, 0) >= least for kind, least in _TIES.items())
    return is_in_module or is_named(piece.file) or any(ties)
