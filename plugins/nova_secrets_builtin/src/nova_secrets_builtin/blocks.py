"""Secrets that take several lines: private keys and the data of a Kubernetes Secret."""

import base64
import re
from collections.abc import Iterator

from nova_core.api import Finding
from nova_secrets_builtin.names import Holds, Judge, is_harmless
from nova_secrets_builtin.rules import compiled
from nova_secrets_builtin.values import is_password, is_random, is_token

_MARKER = r"(?:BEGIN|END) [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+"
_HEADER = r"(?:(?:Proc-Type|DEK-Info): ?[\w,-]{1,80}+|(?:Version|Comment):[^\n\\]{0,120}+)"
# What may stand between two lines of a key: line ends, real or escaped, the quotes and joins of a
# string in code, comment signs, a diff's sign, a search hit's `path:12:`.
_BREAK = (
    r"(?:\n[^\s:]{1,200}:\d+:|\n *\d+[\t:|]|\\{1,2}[nr]|&#\w{2,3};|\b[bu](?=[\"'])|// "
    r"|\+(?=[\s\"']|-----)|[\s\"'`,.#*>\\;-]){1,200}+"
)
_LINE = r"(?:[A-Za-z0-9+/=]|\\/)"
_BODY = re.compile(
    rf"(?:{_BREAK}\+?{_HEADER}){{0,4}}(?:{_BREAK}\+?{_BREAK}|{_BREAK})?"
    rf"(?P<body>{_LINE}{{20,}}+(?:{_BREAK}{_LINE}{{20,}}+)*+"
    rf"(?:(?:{_BREAK}(?!Private){_LINE}{{1,19}}+){{1,2}}(?={_BREAK}(?:END|Private-MAC)))?)"
)
_TAIL_LINE = re.compile(r"(?:\S+:\d+:)?[-\s\"'#]*+([A-Za-z0-9+/=]++)(?:\\n)?[\"' +,\\]*+")

_SECRET_KIND = r"""\bkind"?: *["']?Secret["']?,?[ \t]*(?m:$)"""
_DOCUMENT_END = re.compile(r"^(?:\S+:\d+: ?)?[-+ ]?--- *$", re.MULTILINE)
_ENTRY = re.compile(
    r"""^(?:[^\s:]++:\d+: ?)?[-+]?(?P<indent> *+)"?(?P<name>[\w.-]++)"?: *+["']?"""
    r"""(?P<value>[^\s"']*+)""",
    re.MULTILINE,
)


def find_private_keys(text: str, data: bytes) -> Iterator[Finding]:
    """Yield each key's body, also when the text shows only its start or its end."""
    done, is_open = 0, False
    for marker in compiled(_MARKER).finditer(data):
        is_end = marker[0].startswith(b"END")
        span = None
        if not is_end and (body := _BODY.match(text, marker.end())):
            span = body.span("body")
        elif is_end and not is_open:
            span = _body_before(text, done, marker.start())
        if span and is_random(body_text := text[span[0] : span[1]]) and len(set(body_text)) > 12:
            yield Finding("private-key", *span)
        done, is_open = marker.end(), not is_end and span is not None


def _body_before(text: str, floor: int, marker: int) -> tuple[int, int] | None:
    spans: list[tuple[int, int]] = []
    end = text.rfind("\n", floor, marker)
    while end > floor:
        start = max(floor, text.rfind("\n", floor, end) + 1)
        line = _TAIL_LINE.fullmatch(text, start, end) if end - start < 400 else None
        if not line or (spans and len(line[1]) < 40):
            break
        spans.append(line.span(1))
        end = start - 1
    return (spans[-1][0], spans[0][1]) if spans else None


def find_kubernetes_secrets(text: str, data: bytes, weak: Judge | None = None) -> Iterator[Finding]:
    start = 0
    for end in [*(match.start() for match in _DOCUMENT_END.finditer(text)), len(text)]:
        if compiled(_SECRET_KIND).search(data[start:end]):
            yield from _secret_data(text, start, end, weak)
        start = end


def _secret_data(text: str, start: int, end: int, weak: Judge | None) -> Iterator[Finding]:
    section, depth = "", 0
    for entry in _ENTRY.finditer(text, start, end):
        name, value, indent = entry["name"], entry["value"], len(entry["indent"])
        if name in ("data", "stringData") and value in ("", "{"):
            section, depth = name, indent
        elif indent <= depth:
            section = ""
        elif section:
            plain = _decoded(value) if section == "data" else value
            fits = weak(Holds.PASSWORD, plain) if weak else is_token(plain) or is_password(plain)
            if fits and not is_harmless(name):
                yield Finding("kubernetes-secret", *entry.span("value"))


def _decoded(value: str) -> str:
    try:
        return base64.b64decode(value, validate=True).decode("ascii").strip()
    except ValueError:
        return value
