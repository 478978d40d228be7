"""Code is mostly named in English, whatever the language of the task."""

import re
from functools import cache
from importlib.resources import files

from nova_code.finding.words import UNSPACED, unaccented

_FRENCH = re.compile(r"\b(le|la|les|des|du|une?|est|pas|dans|pour|quand|avec|sur|de|ne|et|au)\b")


def in_english(text: str) -> str:
    """The English for those of the text's French and Chinese words that the glossary has."""
    text = unaccented(text).lower() if not text.isascii() else text.lower()
    words = set(re.findall("[a-z]+", text))
    is_french = len(_FRENCH.findall(text)) * 25 >= len(text.split())
    if not (is_french or UNSPACED.search(text)):
        return ""
    # French verbs and plurals vary at the end, so the glossary gives stems.
    starts = {word[:end] for word in words for end in range(max(len(word) - 4, 4), len(word))}
    known = words | starts if is_french else set()
    return " ".join(
        english
        for english, foreign in _entries()
        if any(word in (known if word.isascii() and " " not in word else text) for word in foreign)
    )


@cache
def _entries() -> list[tuple[str, list[str]]]:
    lines = files(__package__).joinpath("glossary.txt").read_text("utf-8").splitlines()
    rows = (line.split(": ") for line in lines)
    return [(english, foreign.split(", ")) for english, foreign in rows]
