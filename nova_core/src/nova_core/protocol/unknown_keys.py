"""Telling a key that only comments on a request from one that might change what it does."""

import re
from collections.abc import Collection, Iterable

from nova_core.protocol.replies import ECHO, BadReply, Fields
from nova_core.system.display import one_line

_ENVELOPE = ("protocol", ECHO, "receivedFile", "chunkIndex")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_COMMENTS = re.compile(
    r"(?:reason|reasoning|rationale|why|purpose|goal|intent|explanation|description|detail|summary"
    r"|title|note|comment|remark|message|warning|caveat|risk|assumption|confidence|expected|cause"
    r"|analysis|plan|think|thinking|thought|scratchpad|change|changed|modified|affected|touched"
    r"|metadata|id|timestamp|version)s?"
)
_STEERS = re.compile(
    r"(?:only|skip|except|exclude|include|ignore|limit|scope|target|dry|apply|if|unless|when"
    r"|condition|cwd|dir|directory|folder|root|base|mode|encoding|env|arg|argument|stdin|input"
    r"|shell|timeout|delete|remove|rename|move|create)s?"
)
_CHANGES_NOTHING = {
    False: ("dryrun", "background", "sudo", "force", "regex", "ignorecase"),
    True: ("apply", "approve", "approved", "confirmed", "yes"),  # only the person approves
}


class UnknownKey(BadReply):
    def __init__(self, keys: Iterable[str], changed: str) -> None:
        super().__init__(
            f"Nova doesn't obey {listed(keys)}, which could change {changed}. Do without it"
        )


def listed(keys: Iterable[str]) -> str:
    return one_line(", ".join(f'"{key}"' for key in keys), 200)


def respelt(fields: Fields, known: Iterable[str]) -> Fields:
    """Without nulls, and with `whole_word` as `wholeWord`. A second spelling stays unknown."""
    spelling, found = {_letters(key): key for key in known}, Fields()
    given = {key: value for key, value in fields.items() if value is not None}
    for key, value in given.items():
        proper = spelling.get(_letters(key), key)
        found[proper if found.get(proper, given.get(proper, value)) == value else key] = value
    return found


def unexplained(fields: Fields, known: Collection[str]) -> list[str]:
    """The unknown keys, but for comments and those that ask for nothing."""
    return [
        key
        for key, value in fields.items()
        if key not in (*known, *_ENVELOPE)
        and value not in ("", [], {})
        and not (isinstance(value, bool) and _letters(key) in _CHANGES_NOTHING[value])
        and (steers(key) or not _has_word(key, _COMMENTS))
    ]


def steers(key: str) -> bool:
    """Whether its name speaks of where, whether or how something is done."""
    return _has_word(key, _STEERS)


def _has_word(key: str, words: re.Pattern[str]) -> bool:
    return any(words.fullmatch(word.lower()) for word in _WORD.findall(key))


def _letters(key: str) -> str:
    return re.sub(r"[\s_-]", "", key).lower()
