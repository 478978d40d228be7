"""Labels in other languages: the pattern that finds them, and their meaning in English."""

import json
import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from nova_secrets_builtin.rules import compiled, read

# Chinese, Japanese, Korean and Thai put no space round a word, and Arabic and Hebrew join small
# words to it.
_UNSPACED = re.compile("[\u0590-\u06ff\u0e00-\u0e7f\u3040-\ud7ff]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_HUMP = re.compile("(?<=[a-z\u0430-\u044f])(?=[A-Z\u0410-\u042f])|(?<=[A-Z])(?=[A-Z][a-z])")
_BORROWED = re.compile("password|token|api[ _-]?key", re.IGNORECASE)
_ESCAPED_NAME = re.compile(r'"[\w -]{0,40}+(?:\\u[0-9a-fA-F]{4}[\w -]{0,40}+){1,20}+"(?= ?:)')
_JOINT = "[ _.'-]?"
_COMPOUND = 7
"""A word of this many letters is still itself at the end of another, as in Datenbankpasswort."""


@cache
def foreign_words(group: str) -> frozenset[str]:
    return frozenset(folded(read("languages")["words"][group]).split())


def with_labels_unescaped(text: str) -> str:
    """The text at the same length, with the labels spelt out that JSON has written as escapes."""

    def unescaped(name: re.Match[str]) -> str:
        plain = json.loads(name[0])
        return f'"{plain}"'.rjust(len(name[0])) if in_english(plain) else name[0]

    return _ESCAPED_NAME.sub(unescaped, text) if "\\u" in text else text


def find_labels(text: str) -> Iterator[tuple[int, int]]:
    """Yield the place of each label, also within a longer word, which `in_english` rules out."""
    encoded = text.encode("utf-8", "replace")
    counted = end = 0
    for match in compiled(_any_label(), utf8=True).finditer(encoded):
        start = end + len(encoded[counted : match.start()].decode())
        counted, end = match.end(), start + len(label := match[0].decode())
        borrowed = _BORROWED.match(label)
        yield start, start + borrowed.end() if borrowed else end


@lru_cache(maxsize=4096)
def in_english(name: str) -> str | None:
    """`senhaDoBanco` as `password do banco`. None if the name holds no label."""
    spaced = _HUMP.sub(" ", _unaccented(name)).lower()
    if not _label_within().search(spaced.encode("utf-8", "replace")):
        return None
    english, count = _labels().subn(lambda match: f" {match.lastgroup} ", spaced)
    return english if count else None


def folded(text: str) -> str:
    """In lower case and without accents."""
    return _unaccented(text).lower()


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))


@cache
def _any_label() -> str:
    labels = [
        label.rstrip("*") for group in read("languages")["labels"].values() for label in group
    ]
    labels.sort(key=len, reverse=True)
    spelt = ("".join(map(_spellings, label)) for label in labels)
    joiners = "|".join(read("languages")["words"]["joiners"].split())
    borrowed = rf"(?:{_BORROWED.pattern})(?: (?:{joiners}) | ?[^\x00-\xbf\x{{2000}}-\x{{2fff}}])"
    return "(?i)" + "|".join([borrowed, *spelt])


def _spellings(letter: str) -> str:
    if letter in " '":
        return _JOINT
    if letter == "i":
        return r"[i\x{130}]"  # Turkish keeps the dot on the capital.
    plain = folded(letter)
    return letter if plain == letter else rf"(?:{letter}|{plain}[\x{{300}}-\x{{36f}}]*)"


@cache
def _labels() -> re.Pattern[str]:
    groups = read("languages")["labels"].items()
    return re.compile(
        "|".join(f"(?P<{meaning}>{'|'.join(map(_whole, labels))})" for meaning, labels in groups)
    )


@cache
def _label_within() -> Any:
    """Finds all that `_labels` does and more, in a fraction of its time."""
    groups = read("languages")["labels"].values()
    return compiled("|".join(_word(label) for labels in groups for label in labels), utf8=True)


def _word(label: str) -> str:
    return re.sub("[ ']", _JOINT, folded(label.rstrip("*")))


def _whole(label: str) -> str:
    word = _word(label)
    if _UNSPACED.search(label):
        return word
    start = "" if len(label.rstrip("*")) >= _COMPOUND else r"(?:(?<![^\W\d_])|(?<=db)|(?<=api))"
    return start + word + (r"[^\W\d_]*" if label.endswith("*") else r"(?:s|e?[nt])?(?![^\W\d_])")
