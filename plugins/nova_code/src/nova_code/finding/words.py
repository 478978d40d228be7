"""Text as terms, so that `maxRetries`, `MAX_RETRIES` and "maximum retry" have some in common."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

WORD = re.compile(r"\w{2,80}")
# Chinese and Japanese have no spaces, so each pair of characters is taken as a word.
UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d{3,}|[^\W\dA-Za-z_]+")
_ENDING = re.compile(r"(?<=...)(?:ations?|at(?:e[sd]?|ing|ors?)|ions?|ings?|ie[sd]|e[sdr]?|ers|(?<!s)s|y)$")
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


@lru_cache(maxsize=200_000)
def terms_of(word: str) -> tuple[str, ...]:
    """The stem of each part of a word, and last the whole if it has several."""
    pairs: list[str] = []
    if not word.isascii():
        for run in UNSPACED.findall(word):
            pairs += [run[at : at + 2] for at in range(len(run) - 1)]
        word = unaccented(UNSPACED.sub("_", word))
    parts = [part.lower() for part in _PART.findall(word)]
    stems = [_stem(part) for part in parts if len(part) > 1 and part not in _STOP]
    return (*pairs, *stems, *([_stem("".join(parts))] if len(parts) > 1 else ()))


def terms(text: str) -> Counter[str]:
    return Counter(term for word in WORD.findall(text) for term in terms_of(word))


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    stem = _ENDING.sub("", word)
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem
