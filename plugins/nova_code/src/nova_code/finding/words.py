"""Text as terms, so that `maxRetries`, `MAX_RETRIES` and "maximum retry" have some in common."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

WORD = re.compile(r"\w{2,80}")
STANDARD_NAME = r"\bstd(?:::\w++)++"
"""The pattern of a name of C++ or Rust itself, which means no namesake in a project."""
SPACES = bytes(n if n > 127 or chr(n).isalnum() or chr(n) == "_" else 32 for n in range(256))
"""Translates to a space each byte that is no part of a word."""
# Chinese and Japanese have no spaces, so each pair of characters is taken as a word.
UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d{3,}")
_ENDING = re.compile(r"(?:ations?|at(?:e[sd]?|ing|ors?)|ions?|ings?|ie[sd]|e[sdr]?|ers|(?<!s)s|y)$")
_STOP_WORDS = """
a about actually after all also am an and any are as at be because been being but by can could did
do does doesn don for from had has have he here how however i if in into is isn it its just like me
might more my no not of on one only or other our out please really seems self should since so some
still such than thanks that the their them then there these they think this those to too us using ve
very was way we were what when where which while who why will with would you your
au aux avec ce ces cette dans de des du elle en est et il je la le les lors lorsque mais ne nous ou
par pas pour qu quand que qui sa se ses si son sont sur un une
"""
_STOP = frozenset(_STOP_WORDS.split())
# What people write of any fault or wish, which says nothing of where it lies.
_COMMON_WORDS = """
able actual add again ahead already alternative although always annoying another anymore anything
anywhere appear bad before behavior behaviour below better both broken bug call cannot case cause
change check clean code confusing consider correct correctly could crash current currently describe
description different done else error even every everything example except expect fail faster
feature file fine first fix follow function get give go good great happen hello help hi idea improve
incorrect instead issue kindly know latest let look make many may maybe mean message method
misleading mistake much must need never new next nice nothing now ok okay perhaps possible problem
project proper properly provide rather refactor related report reproduce request result return
reword right run same say see seem set show simple slow solution somehow something sometimes
somewhere step strange stuff suggest support sure take tell test thank thing tidy trouble try ugly
unclear unexpected up update use useful user version want weird well wish without wonder work worse
wrong yes
"""


def words_in(text: str) -> list[str]:
    """Much as `WORD` finds them, in about half the time."""
    if not text.isascii():
        return WORD.findall(text)
    spaced = text.encode().translate(SPACES).decode()
    return [word for word in spaced.split() if 1 < len(word) <= 80]


@lru_cache(maxsize=200_000)
def terms_of(word: str) -> tuple[str, ...]:
    """The stem of each part of a word, and last the whole if it has several."""
    if not word.isascii():
        return _foreign_terms(word)
    parts = _PART.findall(word)
    stems = tuple(filter(None, map(_term, parts)))
    return (*stems, _stem("".join(parts).lower())) if len(parts) > 1 else stems


def is_compound(word: str) -> bool:
    is_plain = word.isascii() and word.isalpha() and word.islower()
    return not is_plain and len(terms_of(word)) > 1


def glance(wanted: Iterable[str]) -> Callable[[str], bool]:
    """Tells whether a word may have one of these terms, far quicker than stemming it does."""
    search = re.compile("|".join(sorted({term[:4] for term in wanted}))).search
    return lambda word: not word.isascii() or bool(search(word.lower().replace("_", "")))


@cache
def common_terms() -> frozenset[str]:
    return frozenset(terms(_COMMON_WORDS))


def terms(text: str) -> Counter[str]:
    return Counter(term for word in WORD.findall(text) for term in terms_of(word))


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def _foreign_terms(text: str) -> tuple[str, ...]:
    found = [run[n : n + 2] for run in UNSPACED.findall(text) for n in range(len(run) - 1)]
    for word in WORD.findall(unaccented(UNSPACED.sub(" ", text))):
        # In other alphabets, the first letters stand in for a stem.
        found += terms_of(word) if word.isascii() else [word.lower()[:6]]
    return tuple(found)


@lru_cache(maxsize=100_000)
def _term(part: str) -> str:
    return "" if len(part) < 2 or part.lower() in _STOP else _stem(part.lower())


def _stem(word: str) -> str:
    ending = _ENDING.search(word, max(len(word) - 6, 3))
    stem = word[: ending.start()] if ending else word
    # "Mapping" is "map", but "rolling" is no "role".
    is_doubled = len(stem) > 3 + (stem[-1] in "ls") and stem[-1] == stem[-2]
    return stem[:-1] if is_doubled else stem
