"""The strings in code that a task may repeat: messages, and keys such as an option's name."""

import re
from collections.abc import Iterator
from functools import lru_cache

_STRING = re.compile(
    r"""\"((?:[^"\\\n]|\\[\s\S]){2,300}+)"|'(?<!\w\w')(?<![^\Wa-z]')((?:[^'\\\n]|\\.){2,300}+)'"""
    r"|`(?<![\w`]`)([^`\n]{2,300}+)`"
)
_BARE_KEY = re.compile(r"\n[ \t]++(\w{2,}+): ")
_KEY = re.compile(r"[-@:.]{0,2}(\w[\w.:+/-]{1,60}+)[=(]?")
_SETTING = re.compile(
    r"""(?mi)^[ \t-]*+(?:((?:option|set) ?\()|["<]?)([a-z][\w.-]{2,60}+)(?(1)|"? *[?+]?[:=>])"""
)
_OPERATOR = re.compile(r"[-+*/%<>=!&|^~?:.@$#]{2,4}")
_SHORT_OPTION = re.compile(r"-[A-Za-z]")
# As in "-p, --port <number>".
_SPELLINGS = re.compile(r"(-[A-Za-z]\b)?[, /|]*+(--[a-z][\w-]++)?(?:[ =]?[<[A-Z]\S*+)?")
_LETTER = re.compile(r"""["'](?<!\w.)([A-Za-z])["']""")
_ABOUT_OPTIONS = re.compile(r"(?i)short|alias|opt|flag|arg|VarP\(")
_LONG_OPTION = re.compile(r"--(?<![\w-]--)[A-Za-z][\w-]++")
# As argparse and its like, clap, Go's flags and getopt declare one. Clap may take a field's name.
_DECLARED_OPTION = re.compile(
    r"""["'](?:-\w[, /|]++)?--([A-Za-z][\w-]++)(?:["'=]| [<[A-Z])|long(?:\(| = )"([\w-]++)\""""
    r"""|lags?(?:\(\))?\.[A-Z]\w++\((?:&[\w.]++, )?"([\w-]++)"|"([\w-]++)", *+\w+_argument"""
    r"""|long(?=[,)])(?:[^\]]|\](?!\n)){0,600}+\]\n\s*+(?:pub )?(\w++):"""
)
# Where a message has a value filled in.
_GAP = re.compile(r"%[(\w.)-]*|\$?\{[^{}]*\}|\\\n *|\\.")
_VALUE = re.compile(r"""(?<= )["'`][^\s"'`]{0,60}["'`]""")
_SHORT_MESSAGE = 6
"""With so few words, its phrases reach across its values."""
_PLAIN_WORD = re.compile(r"[^\W\d_]{2,}")


def setting_names(text: str) -> set[str]:
    return {name for _, name in _SETTING.findall(text)}


def strings(code: str) -> set[str]:
    """With the options that it declares, and a table's keys that have no quotes."""
    found = _STRING.findall(code)
    # Go writes a field's tags, which have keys of their own, between backticks.
    inner = [x for *_, raw in found if '"' in raw for x in _STRING.findall(raw)]
    texts = {"".join(groups) for groups in (*found, *inner)}
    return texts.union(_BARE_KEY.findall(code), _options(code, texts))


def _options(code: str, texts: set[str]) -> Iterator[str]:
    for text in texts:
        if text[0] == "-" and (match := _SPELLINGS.fullmatch(text)):
            yield from filter(None, match.groups())
    for letter in _LETTER.finditer(code):
        before = code[max(letter.start() - 100, 0) : letter.start()].rpartition("\n")[2]
        if _ABOUT_OPTIONS.search(before):
            yield f"-{letter[1]}"


def declared_options(code: str) -> set[str]:
    """The long ones, as a user types them."""
    return {"--" + "".join(groups).replace("_", "-") for groups in _DECLARED_OPTION.findall(code)}


def passed_options(test: str) -> set[str]:
    return {option.replace("_", "-") for option in _LONG_OPTION.findall(test)}


@lru_cache(maxsize=20_000)
def as_key(text: str) -> str:
    """`--no-color`, `NO_COLOR` and `noColor` are one key, and `|=` or `-n` another. Else empty."""
    if match := _KEY.fullmatch(text):
        return match[1].lower().replace("_", "").replace("-", "")
    return text if _OPERATOR.fullmatch(text) or _SHORT_OPTION.fullmatch(text) else ""


def phrases(message: str) -> Iterator[str]:
    """Each three words in a row, which outlast the values in a message and its line breaks."""
    parts = [_PLAIN_WORD.findall(x.lower()) for x in fixed_parts(message) if " " in message]
    if sum(map(len, parts)) <= _SHORT_MESSAGE:
        parts = [[word for words in parts for word in words]]
        if len(parts[0]) == 2 and _GAP.search(message):
            yield " ".join(parts[0])
    for words in parts:
        yield from map(" ".join, zip(words, words[1:], words[2:], strict=False))


def phrases_around_values(text: str) -> Iterator[str]:
    """Those that a short message would have, if any one of these words is a value filled in."""
    for line in text.lower().split("\n"):
        for value in _VALUE.finditer(line):
            before, after = (
                _PLAIN_WORD.findall(x)
                for x in (line[: value.start()][-80:], line[value.end() :][:40])
            )
            yield from (" ".join(before[-2:]), " ".join(before[-1:] + after[:1]))
        words = _PLAIN_WORD.findall(line)
        for a, b, c, d in zip(words, words[1:], words[2:], words[3:], strict=False):
            yield from (f"{a} {c} {d}", f"{a} {b} {d}")


def is_filled_in(message: str, text: str) -> bool:
    """Whether the text has all of the message, with anything in the place of its values."""
    parts = [re.escape(x) for part in fixed_parts(message.rstrip(".")) if (x := part.strip())]
    return bool(re.search("".join([*parts[:1], *(f"(?>.{{0,120}}?{x})" for x in parts[1:])]), text))


def fixed_parts(message: str) -> list[str]:
    """What stands between its values."""
    return _GAP.split(message)


def without_values(text: str) -> str:
    """A message as its code has it, if the values were filled in between quotes."""
    return _VALUE.sub(" ", text)
