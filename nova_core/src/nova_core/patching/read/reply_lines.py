"""A reply's text as lines, without the damage that a patch's own markers prove."""

import html
import re
from itertools import pairwise

from nova_core.patching.read.line_reader import LineReader, Reading
from nova_core.protocol.citations import CITATION, without_citations
from nova_core.protocol.patch_text import FROM_JSON

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_MARKER_LINE = re.compile(
    r"@@|\+\+\+ \S|diff --git |[<>]{5,9} ?(?:SEARCH|REPLACE)|\*{3} (?:\w+ Patch|\w+ File:)"
)
_STRUCTURE = re.compile(rf"{_MARKER_LINE.pattern}|--- \S+$|={{7}}$|\s*(?:`{{3,}}+|~{{3,}}+)\S*$")
_HEADERS_ON_ONE_LINE = re.compile(r"^(?:diff --git \S+|---|\+\+\+) \S+ (?:---|\+\+\+|@@).*", re.M)
_ESCAPED_PATCH = re.compile(
    r"^(?:diff --git |--- |\*{3} Begin Patch|[\w./`-]+\\n)"
    r"(?=.*(?:\\n@@|<{5} ?SEARCH(?:\\r)?\\n|\\n\*{3} \w+ File)).*",
    re.MULTILINE,
)
_ESCAPED_MARKER = re.compile(
    r"^(?:(?:&lt;|\\?<){5,9} ?SEARCH|(?:&gt;|\\?>){5,9} ?REPLACE|\\={7})(?=\s*$)", re.MULTILINE
)
_ESCAPES = {"\\n": "\n", "\\r\\n": "\n", "\\t": "\t", '\\"': '"', "\\\\": "\\", "\\/": "/"}
_ESCAPE = re.compile(r'\\r\\n|\\[nt"\\/]|\\u00[2-7][0-9a-fA-F]')
# The ways in which Markdown marks a line break.
_LINE_BREAKS = {"  ": "Two spaces", "\xa0\xa0": "Two spaces", "\\": "A backslash", "<br>": "`<br>`"}


def reply_lines(reply: str) -> LineReader:
    found = Reading(from_json=reply.startswith(FROM_JSON))
    reply = reply.removeprefix("\ufeff").removeprefix(FROM_JSON)
    if reply.startswith("\x1b["):
        reply = _COLOUR.sub("", reply)
    reply = _HEADERS_ON_ONE_LINE.sub(_one_header_a_line, _unescaped(reply, found))
    if not re.search(r"^<{5,9} ?SEARCH", reply, re.MULTILINE):
        reply = _ESCAPED_MARKER.sub(lambda match: html.unescape(match[0]).replace("\\", ""), reply)
    raw = reply.split("\n" if "\n" in reply else "\r")
    crlf_rows = frozenset(row for row, line in enumerate(raw) if line.endswith("\r"))
    lines = _without_line_breaks([line.rstrip("\r") for line in raw], found)
    for row, line in enumerate(lines if CITATION.search(reply) else ()):
        if (plain := without_citations(line).rstrip()) != line.rstrip() and _STRUCTURE.match(plain):
            lines[row], found.cited = plain, True
    return LineReader(lines if lines[-1] else lines[:-1], bool(lines[-1]), crlf_rows, found)


def _one_header_a_line(match: re.Match[str]) -> str:
    names, mark, numbers = match[0].partition(" @@")
    return re.sub(r" (?=(?:---|\+\+\+) )", "\n", names) + mark.replace(" ", "\n") + numbers


def _unescaped(reply: str, found: Reading) -> str:
    """A patch that was escaped twice is one line, with `\\n` for each line end."""
    match = _ESCAPED_PATCH.search(reply)
    if not match or any(map(_MARKER_LINE.match, reply.replace(match[0], "").split("\n"))):
        return reply
    found.repairs.append("The patch was escaped twice, which was undone.")
    found.from_json = True
    patch = _ESCAPE.sub(lambda m: _ESCAPES.get(m[0]) or chr(int(m[0][2:], 16)), match[0])
    return reply.replace(match[0], patch.removesuffix("\n"))


def _without_line_breaks(lines: list[str], found: Reading) -> list[str]:
    """If the markers end in a Markdown line break, the chat has put one on every line."""
    # A paragraph's last line needs no break, so it proves nothing.
    inner = [line for line, below in pairwise(lines) if below.strip()]
    markers = list(filter(_MARKER_LINE.match, inner)) or list(filter(_STRUCTURE.match, inner))
    markers = markers or [line for line in inner if line.startswith("```")]
    for ending, name in _LINE_BREAKS.items():
        if markers and all(line.endswith(ending) for line in markers):
            found.repairs.append(f"{name} at the end of every line came from the chat: left out.")
            return [line.removesuffix(ending) for line in lines]
    if markers and all(line.endswith(" ") for line in inner if line):
        found.repairs.append("A space at the end of every line came from the chat: left out.")
        return [line.removesuffix(" ") for line in lines]
    return lines
