"""Python's definitions. Its indentation gives them, with no parser's process to start."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from nova_code.parsing import LONG_FUNCTION, Row

# Closing quotes are optional, or a string left open would be read again from each quote in it.
_STRING_OR_COMMENT = re.compile(
    r"""(?=["'\#])(?:(?P<long>"{3}(?s:[^"\\]++|\\.|"(?!""))*+"{0,3}"""
    r"""|'{3}(?s:[^'\\]++|\\.|'(?!''))*+'{0,3})"""
    r"""|"(?:\\(?s:.)|[^"\\\n]++)*+"?|'(?:\\(?s:.)|[^'\\\n]++)*+'?"""
    r"""|(?P<remark>\#.*(?:\n[ \t]*+\#.*)*+))"""
)
_DEFINITION = r"\n([ \t]*+)(?:@|(?:async +)?(?P<kind>def|class) +(?P<name>\w+)"
_ANNOTATION = r"(?<!\belse)(?<!\btry)(?<!\bexcept)(?<!\bfinally):"
_LOCAL = re.compile(f"{_DEFINITION})")
_ANY = re.compile(rf"{_DEFINITION}|(?:\w++\.)*+(?P<value>\w++) *+(?:=(?!=)|{_ANNOTATION}))")
_DEEPEST = 20


@lru_cache(maxsize=1)  # A file's outline and its comments need them one after the other.
def strings_and_comments(text: str) -> list[re.Match[str]]:
    return list(_STRING_OR_COMMENT.finditer(text))


def python_rows(text: str) -> list[Row]:
    parts, at = ["\n"], 0
    for match in strings_and_comments(text := text.removesuffix("\n")):
        parts += text[at : match.start()], _emptied(match)
        at = match.end()
    code = "".join([*parts, text[at:]]).rstrip()
    return list(_within(code, 0, len(code), 0, _ANY, _DEEPEST))


def _emptied(match: re.Match[str]) -> str:
    """A string's later lines begin with a dot, so that like `)` they end no block."""
    breaks = match[0].count("\n")
    return "\n" * breaks if match["remark"] else '"' + "\n." * breaks


def _within(
    code: str, at: int, stop: int, line: int, pattern: re.Pattern[str], levels: int
) -> Iterator[Row]:
    """`line` holds position `at`. Only a long function is searched, and not for its variables."""
    decorated = 0
    while levels and (match := pattern.search(code, at, stop)):
        start, end = match.start() + 1, _end(code, match, stop)
        first = line + code.count("\n", at, start)
        at, line = end, first + code.count("\n", start, end)
        if match.lastgroup == "value":
            if not code[max(start - 200, 0) : start].rstrip().endswith(("(", "{", ",")):
                yield first, line, "value", match["value"]
        elif match["kind"] == "class":
            yield decorated or first, line, "class", match["name"]
            yield from _within(code, start, end, first, _ANY, levels - 1)
        elif match["kind"]:
            yield decorated or first, line, "function", match["name"]
            if line - (decorated or first) > LONG_FUNCTION:
                yield from _within(code, start, end, first, _LOCAL, levels - 1)
        decorated = 0 if match.lastgroup else decorated or first


def _end(code: str, opening: re.Match[str], stop: int) -> int:
    """Where the code ends before the next line that is no deeper, and outside every bracket."""
    start = end = opening.start()
    depth, following = 0, _no_deeper_than(len(opening[1]))
    while True:
        match = following.search(code, end + 1, stop)
        part = code[end : (end := match.start() if match else stop)]
        depth += sum(map(part.count, "([{")) - sum(map(part.count, ")]}"))
        # No bracket holds a definition, so one that is still open there is a mistake.
        if depth <= 0 or not match or _LOCAL.match(code, end):
            return start + len(code[start:end].rstrip())


@cache
def _no_deeper_than(indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n(?<!\\\n)[ \t]{{0,{indent}}}+[^\s)\]}}.]")
