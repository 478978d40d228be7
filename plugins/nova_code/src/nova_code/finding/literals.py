"""The strings in code that a task may repeat: messages, and keys such as an option's name."""

import re
from collections.abc import Iterator
from functools import lru_cache

_STRING = re.compile(
    r"""\"((?:[^"\\\n]|\\.){2,300}+)"|'(?<!\w\w')(?<![^\Wa-z]')((?:[^'\\\n]|\\.){2,300}+)'"""
)
_KEY = re.compile(r"[-@:.]{0,2}(\w[\w.:+/-]{1,60}+)=?")
_OPERATOR = re.compile(r"[-+*/%<>=!&|^~?:.@$#]{2,4}")
# Where a message has a value filled in.
_GAP = re.compile(r"%[(\w.)-]*|\$?\{[^{}]*\}|\\.")
_PLAIN_WORD = re.compile(r"[^\W\d_]{2,}")


def strings(code: str) -> set[str]:
    return {double or single for double, single in _STRING.findall(code)}


@lru_cache(maxsize=20_000)
def as_key(text: str) -> str:
    """`--no-color`, `NO_COLOR` and `noColor` are one key, and `|=` another. Else empty."""
    if match := _KEY.fullmatch(text):
        return match[1].lower().replace("_", "").replace("-", "")
    return text if _OPERATOR.fullmatch(text) else ""


def phrases(message: str) -> Iterator[str]:
    """Each three words in a row, which outlast the values in a message and its line breaks."""
    for part in _GAP.split(message) if " " in message else ():
        words = _PLAIN_WORD.findall(part.lower())
        yield from map(" ".join, zip(words, words[1:], words[2:], strict=False))
