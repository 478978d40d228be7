"""From a message that the task repeats to the code that holds it, and the code that emits it."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest

from nova_code.finding.clues import Clues
from nova_code.finding.literals import fixed_parts, is_filled_in, phrases
from nova_code.finding.pieces import File, Piece
from nova_code.finding.shortlist import Shortlist
from nova_code.finding.words import WORD, terms, terms_of

_MOST_QUOTING = 6
_MOST_OF_A_MESSAGE = 0.65
_NO_ACCIDENT = 25
"""So many characters of a message are not in a task by chance."""
_SHORTEST_QUOTE = 20
_FOR_A_VALUE = 8
"""Words that stand around a value say more, by about so many characters."""
_IN_PART = 0.8
_WORTH_FOLLOWING, _SURE = 0.3, 0.75
_MOST_EMITTING, _EMITTERS = 6, 3
_BRANCH = re.compile(r"\b(\w++)(?:\([^()\n]*+\))? =>|\bcase (?:\w++(?:\.|::))*+(\w++) ?(?::|->)")
_ABOUT_WORDING = re.compile(r"(?i)\b(message|(re)?word(ing)?\b|text\b|says|typo|confusing|mislead)")
_INHERITED = ("words", "title")


@dataclass(frozen=True)
class Message:
    text: str
    """As the code has it."""
    meant: frozenset[str]
    """The phrases that the task is about."""

    @cached_property
    def phrases(self) -> set[str]:
        return {*phrases(self.text)}


def note_holders(files: list[File], clues: Clues, shortlist: Shortlist) -> None:
    quoted: dict[Piece, float] = {}
    for quote in clues.quotes:
        holding = [
            x for file in files if quote in file.text for x in file.pieces if quote in x.text
        ]
        for piece in holding if len(holding) <= _MOST_QUOTING else ():
            rivals = sum(piece.is_test or not x.is_test for x in holding)
            share = min(len(quote) / 40, 1) / rivals * (1 if quote in piece.code else 0.3)
            quoted[piece] = quoted.get(piece, 0) + share
    for piece, total in quoted.items():
        piece.note("quoted", min(total, 1), "holds text that the task quotes")
    saying = (file for file in files if file.path in shortlist.evidence["file says"])
    for piece in (x for file in saying for x in file.pieces if not x.is_imports):
        strength = math.fsum(_repeated(text, clues, shortlist) for text in piece.strings)
        piece.note("says", min(strength, 1), "has a message that the task quotes")


def note_emitters(files: list[File], clues: Clues, shortlist: Shortlist) -> None:
    """Code that uses a message by its name counts as if the message stood there."""
    for name, holder in named_messages(files, clues, shortlist):
        having = (x for file in files if name in file.text for x in file.pieces if name in x.words)
        users = [x for x in having if x.name and x is not holder and not x.is_test]
        # A class may have a namesake of another's message.
        users = [x for x in users if x.name.startswith(f"{holder.name}.")] or users
        for user in users if len(users) <= _MOST_EMITTING else ():
            share = _strength(holder) / math.sqrt(len(users))
            user.note("says", share, f"uses {name}, a message that the task quotes")
            for kind in _INHERITED:
                user.note(kind, share * holder.evidence.get(kind, 0), user.reasons["says"])
            words = share * holder.file.evidence.get("file words", 0)
            user.file.evidence["file words"] = max(user.file.evidence.get("file words", 0), words)


def named_messages(
    files: list[File], clues: Clues, shortlist: Shortlist
) -> Iterator[tuple[str, Piece]]:
    """The constants, resources and cases of a switch that hold the task's messages."""
    pieces = (x for file in files for x in file.pieces if not x.is_test)
    for piece in nlargest(_MOST_QUOTING, pieces, _strength):
        if _strength(piece) < _WORTH_FOLLOWING:
            continue
        said = {x for x in piece.strings if _repeated(x, clues, shortlist) >= _WORTH_FOLLOWING}
        for message in sorted({*said, *(x for x in clues.quotes if x in piece.code)}):
            # The name may stand a line higher, as in a resource file.
            above = piece.code.partition(message)[0].split("\n")[-2:]
            words = [x for line in above[::-1] for x in WORD.findall(line)]
            if piece.runs:
                words = [a or b for a, b in _BRANCH.findall("\n".join(above))[-1:]]
            if name := next(filter(_is_a_name, words), ""):
                yield name, piece


def at_issue(chances: Mapping[Piece, float], clues: Clues) -> list[Message]:
    """The messages of the best matches that the task quotes, or else retells."""
    first = nlargest(_EMITTERS, chances, chances.__getitem__)
    quoted = quoted_messages([*first[:1], *filter(is_emitter, first[1:])], clues)
    return quoted or _retold_messages(first[:1], clues)


def quoted_messages(pieces: Iterable[Piece], clues: Clues) -> list[Message]:
    """Messages that begin alike share phrases, so each piece gives those that are quoted best."""
    found = []
    for piece in pieces:
        own = [Message(x, frozenset(clues.phrases.intersection(phrases(x)))) for x in piece.strings]
        own.sort(key=lambda x: (-len(x.meant), x.text))
        said = set[str]()
        for message in own:
            if not message.meant <= said:
                found.append(message)
                said |= message.meant
    return found


def _retold_messages(pieces: Iterable[Piece], clues: Clues) -> list[Message]:
    """Those of their messages that the task gives in other words, or wants reworded."""
    is_about_wording = _ABOUT_WORDING.search(clues.text.partition("\n")[0])
    texts = (text for piece in pieces for text in sorted(piece.strings))
    meant = (text for text in texts if is_about_wording or _is_retold(text, clues))
    return [Message(text, own) for text in meant if (own := frozenset(phrases(text)))]


def is_the_subject(message: Message, best_match: Piece, clues: Clues) -> bool:
    """Any other is a symptom from a report's log, and will likely stay as it is."""
    in_title = not message.meant.isdisjoint(phrases(clues.text.partition("\n")[0]))
    return in_title or message.text in best_match.strings


def is_emitter(piece: Piece) -> bool:
    return _strength(piece) >= _SURE


def _is_retold(message: str, clues: Clues) -> bool:
    own = terms(" ".join(fixed_parts(message))).keys()
    return len(own & clues.terms.keys()) * 2 > len(own)


def _is_a_name(word: str) -> bool:
    terms = terms_of(word)
    return len(terms) > 1 or bool(terms and re.fullmatch(r"[^\W\d]+\d+|[A-Z]{3,}", word))


def _strength(piece: Piece) -> float:
    return max(piece.evidence.get("says", 0), piece.evidence.get("quoted", 0))


def _repeated(message: str, clues: Clues, shortlist: Shortlist) -> float:
    """Any two texts share a few words in a row. Who quotes a message repeats most of it."""
    own = {*phrases(message)}
    if not (said := own & shortlist.phrases.keys()):
        return 0
    if any(len(quote) >= _SHORTEST_QUOTE and quote in message for quote in clues.quotes):
        return max(map(shortlist.phrase_share, said))
    shares = math.fsum(map(shortlist.phrase_share, said))
    parts = [part for part in fixed_parts(message) if part.strip()]
    length = sum(map(len, parts)) + _FOR_A_VALUE * (len(parts) - 1)
    if length >= _NO_ACCIDENT and is_filled_in(message, clues.text):
        return 1 if length >= 2 * _NO_ACCIDENT else max(map(shortlist.phrase_share, said))
    return _IN_PART * min(shares / 3, 1) * min(len(said) / len(own) / _MOST_OF_A_MESSAGE, 1) ** 2
