"""The tests that expect a message which the task is about. A patch that rewords it breaks them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from nova_code.finding.choosing import Filling
from nova_code.finding.index import Index, saying
from nova_code.finding.literals import phrases
from nova_code.finding.messages import Message
from nova_code.finding.pieces import File, Piece
from nova_code.finding.words import WORD

LABEL = "a test with the task's message or value"
_NEARLY_ALL = 0.9
_LEAST_FOR_A_FILE = 0.25
_STRETCH = 600
_MOST_ASSERTIONS = 40


@dataclass(frozen=True)
class Assertion:
    message: Message
    case: Piece
    line: int


def likely_files(messages: Iterable[Message], index: Index, tests: Collection[str]) -> list[str]:
    """A phrase counts the less, the more tests have it."""
    found = Counter[str]()
    for message in messages:
        for phrase in sorted(message.phrases):
            paths = [path for path in index.having(saying(phrase)) if path in tests]
            found.update({x: (1 if phrase in message.meant else 0.5) / len(paths) for x in paths})
    return sorted((x for x in found if found[x] >= _LEAST_FOR_A_FILE), key=lambda x: (-found[x], x))


def assertions(files: Iterable[File], messages: Collection[Message]) -> list[Assertion]:
    cases = (x for file in files for x in file.pieces if x.is_test and not x.is_imports)
    found = (Assertion(x, case, n) for case in cases for x in messages for n in _lines(case, x))
    return [*islice(found, _MOST_ASSERTIONS)]


def take_assertions(filling: Filling, found: list[Assertion], room: int) -> None:
    """The lines round each come first, so that they stay if the room shrinks. Then the cases."""
    leaving = max(filling.room - room, 0)
    for each in found:
        case, file = each.case, each.case.file
        if not any(x.file is file and x.first <= each.line <= x.last for x in filling.taken):
            filling.take(file.around(case, each.line, _STRETCH) or case, LABEL, leaving)
    for each in found:
        filling.take(each.case, LABEL, leaving)


def _lines(case: Piece, message: Message) -> Iterator[int]:
    """Those with most of its words, if the case has the message or expects a part of it."""
    code = case.code.lower()
    if not any(all(word in code for word in phrase.split()) for phrase in message.phrases):
        return
    # An expected message is often too long for one string on one line.
    said = message.meant.intersection(phrases(code.replace("{", " ")))
    is_whole = len(said) >= _NEARLY_ALL * len(message.meant)
    parts = (own for text in case.strings if (own := {*phrases(text)}))
    if is_whole or any(own <= message.phrases for own in parts):
        words = {word for phrase in message.phrases for word in phrase.split()}
        counts = [len(words.intersection(WORD.findall(line))) for line in code.split("\n")]
        most = max(counts)
        yield from (n for n, count in enumerate(counts, case.first) if count == most)
