"""The strings in code that a task may repeat: messages, and keys such as an option's name."""

import re
from collections.abc import Iterator
from functools import lru_cache

_STRING = re.compile(
    r"""\"((?:[^"\\\n]|\\.){2,300}+)"|'(?<!\w\w')(?<![^\Wa-z]')((?:[^'\\\n]|\\.){2,300}+)'"""
    r"|`(?<![\w`]`)([^`\n]{2,300}+)`"
)
_KEY = re.compile(r"[-@:.]{0,2}(\w[\w.:+/-]{1,60}+)=?")
_OPERATOR = re.compile(r"[-+*/%<>=!&|^~?:.@$#]{2,4}")
# Where a message has a value filled in.
_GAP = re.compile(r"%[(\w.)-]*|\$?\{[^{}]*\}|\\.")
_VALUE = re.compile(r"""(?<= )["'`][^\s"'`]{0,60}["'`]""")
_PLAIN_WORD = re.compile(r"[^\W\d_]{2,}")


def strings(code: str) -> set[str]:
    found = _STRING.findall(code)
    # Go writes a field's tags, which have keys of their own, between backticks.
    inner = [x for *_, raw in found if '"' in raw for x in _STRING.findall(raw)]
    return {"".join(groups) for groups in (*found, *inner)}


@lru_cache(maxsize=20_000)
def as_key(text: str) -> str:
    """`--no-color`, `NO_COLOR` and `noColor` are one key, and `|=` another. Else empty."""
    if match := _KEY.fullmatch(text):
        return match[1].lower().replace("_", "").replace("-", "")
    return text if _OPERATOR.fullmatch(text) else ""


def phrases(message: str) -> Iterator[str]:
    """Each three words in a row, which outlast the values in a message and its line breaks."""
    parts = [_PLAIN_WORD.findall(x.lower()) for x in fixed_parts(message) if " " in message]
    if all(len(words) < 3 for words in parts):
        parts = [[word for words in parts for word in words]]
    for words in parts:
        yield from map(" ".join, zip(words, words[1:], words[2:], strict=False))


def fixed_parts(message: str) -> list[str]:
    """What stands between its values."""
    return _GAP.split(message)


def without_values(text: str) -> str:
    """A message as its code has it, if the values were filled in between quotes."""
    return _VALUE.sub(" ", text)
