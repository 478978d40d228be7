"""Reading a document's structure, as models and people really write Markdown. No I/O."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from nova_spec.contracts import COVERS, DEPENDS_ON, Items, Kind

MAX_RANGE = 10_000
# Chats swap the hyphen for its typographic relatives, or escape it.
_ID = r"(?<![^\W_])([A-Z]{2,5})\\?[-\u2010-\u2013](\d{1,6})(?![^\W_])"
_IDS = re.compile(_ID)
_RANGE = re.compile(_ID + r"\s*(?:\.{2,3}|to|through|[-\u2013\u2014\u2026])\s*(?:\1\W)?(\d{1,6})\b")
_ENTRY = re.compile(_ID + r"[\s:.)\]\u2013\u2014-]*(.*)")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_CLOSING_HASHES = re.compile(r"\s#{1,6}$")
_FENCE = re.compile(r"\s*(`{3,}+(?!.*`)|~{3,}+)(.*)")
_BULLET = re.compile(r"^\s*(?:[-*+\u2022]|\d{1,9}[.)])\s+")
# Only a heading or a label loses this. In a sentence, `12.5` is a figure.
_OUTLINE_NUMBER = re.compile(r"^\d+(?:\.\d+)*[.)]?\s+")
_MARKED_UP = re.compile(r"`([^`]+)`|(?<![\w*])(\*{1,3}|_{1,3})([^\s*_.][^*]*?)(?<!\s)\2(?![\w*])")
_EMPHASIS = re.compile(r"[*`]+|(?<!\w)_+|_+(?!\w)")
_TERM = re.compile(r"(.+?)(?:\s*:|\s[-\u2013\u2014]\s)\s*(.+)")
_AVOID = re.compile(r"\(?\bavoid\s*:\s*(.*)", re.IGNORECASE)
_THOUSANDS = re.compile(r"(?<=\d)[,\s](?=\d{3}\b)")
_SYNONYMS = {
    "behavior": "behaviour",
    "acceptance criteria": "acceptance",
    "depends": "depends on",
    "dependencies": "depends on",
}


@dataclass(frozen=True)
class Entry:
    """A numbered entry, such as a requirement. `text` includes its heading."""

    id: str
    title: str
    text: str
    fields: dict[str, str]

    @property
    def covers(self) -> list[str]:
        return self.ids_on(COVERS)

    def ids_on(self, name: str) -> list[str]:
        """The ids that a field lists, ranges spelled out."""
        text = self.fields.get(name, "")
        spans = (
            f"{prefix}-{number:03}"
            for prefix, first, last in _RANGE.findall(text)
            for number in range(int(first), min(int(last), int(first) + MAX_RANGE) + 1)
        )
        return list(dict.fromkeys([*spans, *ids_in(text)]))

    def choice(self, name: str) -> str:
        return gist(self.fields.get(name, "")).partition(" ")[0]


@dataclass(frozen=True)
class Term:
    name: str
    meaning: str
    avoid: list[str] = field(default_factory=list)


def ids_in(text: str) -> list[str]:
    """Everything shaped like an id. `REQ-7` and `REQ-007` are the same."""
    return [f"{prefix}-{int(number):03}" for prefix, number in _IDS.findall(text)]


def prefix_of(identifier: str) -> str:
    return identifier.partition("-")[0]


def plain(line: str) -> str:
    """A line to compare or search: without its list marker and any sign of emphasis."""
    return _EMPHASIS.sub("", _BULLET.sub("", line)).strip()


def _without_markup(text: str) -> str:
    """Text to show: a star or an underscore goes only where it is one of a pair."""
    return _MARKED_UP.sub(lambda match: match[1] or match[3].replace("`", ""), text).strip()


def gist(text: str) -> str:
    """The words and figures alone, so that a change of layout is no change."""
    words = _THOUSANDS.sub("", " ".join(map(plain, text.casefold().split("\n"))))
    return " ".join(re.findall(r"\d+(?:[.,]\d+)+|[^\W_]+[+#]*|[$%<>\xa3\xa5\u20ac]", words))


def points_in(lines: Iterable[str]) -> list[str]:
    """The items of a list, each on one line and without its marker. Empty if there is no list."""
    lines = [line for line in lines if gist(line)]
    points: list[str] = []
    for line in lines if any(map(_BULLET.match, lines)) else ():
        if points and not _BULLET.match(line):
            points[-1] += f" {line.strip()}"
        else:
            points.append(_BULLET.sub("", line).strip())
    return points


def tidy(text: str) -> str:
    """Text as the registry stores it."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").strip("\ufeff")
    return lines.strip() + "\n"


def _lines_and_code_flags(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is code."""
    fence = ""
    for line in text.split("\n"):
        inside, match = bool(fence), _FENCE.match(line)
        if match and not fence:
            fence = match[1]
        elif match and match[1].startswith(fence) and not match[2].strip():
            fence = ""
        yield line, inside or bool(fence)


class Document:
    def __init__(self, kind: Kind, text: str) -> None:
        self.kind = kind
        self.text = text
        marked = list(_lines_and_code_flags(text))
        self._lines = [line for line, _ in marked]
        self.prose = ["" if is_code else line for line, is_code in marked]
        """The lines, with code blocks blanked."""
        self._headings = [
            (number, len(match[1]), _without_markup(_CLOSING_HASHES.sub("", match[2].rstrip())))
            for number, line in enumerate(self.prose)
            if (match := _HEADING.match(line))
        ]

    @property
    def title(self) -> str:
        return next((text for _, level, text in self._headings if level == 1), "")

    def section(self, name: str) -> str | None:
        """What is under a heading, or None without one. Of several, the highest counts."""
        found = self._sections.get(gist(name))
        return None if found is None else "\n".join(self._lines[slice(*found)]).strip()

    def points(self, name: str) -> list[str]:
        """A section's bullets, or else its sentences, as they are written."""
        lines = (self.section(name) or "").split("\n")
        prose = " ".join(line.strip() for line in lines if gist(line))
        return points_in(lines) or [each for each in re.split(r"(?<=[.!?])\s+", prose) if each]

    @cached_property
    def entries(self) -> list[Entry]:
        items = self.kind.items
        return list(self._entries(items)) if items else []

    @cached_property
    def terms(self) -> list[Term]:
        return [term for line in self._glossary_lines() if (term := _term(line))]

    @property
    def total(self) -> str:
        """The figure and unit on the budget's `Total:` line."""
        lines = map(plain, (self.section("Budget") or "").split("\n"))
        totals = (re.match(r"(?i)(?:[\d.)]+ )?total\s*:\s*(.*\d.*)", line) for line in lines)
        return next((match[1] for match in totals if match), "")

    @cached_property
    def _sections(self) -> dict[str, tuple[int, int]]:
        # A title may read like a section, as in "# Risks", so it is tried last.
        spans = sorted(self._spans(), key=lambda span: (span[2] == 1, span[2], span[0]))
        return {
            gist(_OUTLINE_NUMBER.sub("", text)): (start + 1, end)
            for start, end, _, text in reversed(spans)
        }

    def _spans(self) -> Iterator[tuple[int, int, int, str]]:
        """Each heading's first line, end, level and text."""
        open_: list[tuple[int, int, str]] = []
        for heading in [*self._headings, (len(self._lines), 0, "")]:
            while open_ and open_[-1][1] >= heading[1]:
                start, level, text = open_.pop()
                yield start, heading[0], level, text
            open_.append(heading)

    def _entries(self, items: Items) -> Iterator[Entry]:
        names = {name.lower(): name for name in (COVERS, DEPENDS_ON, *items.fields)}
        for start, end, _, heading in sorted(self._spans()):
            match = _ENTRY.match(_OUTLINE_NUMBER.sub("", _BULLET.sub("", heading)).lstrip("[*_`"))
            if match and match[1] == items.prefix:
                text = "\n".join(self._lines[start:end]).strip()
                fields = _fields(self._lines[start + 1 : end], names)
                yield Entry(f"{match[1]}-{int(match[2]):03}", match[3].strip(), text, fields)

    def _glossary_lines(self) -> list[str]:
        lines = (self.section("Glossary") or "").split("\n")
        if rows := [line.strip().strip("|") for line in lines if line.lstrip().startswith("|")]:
            return [plain(row.replace("|", ":", 1).replace("|", " ")) for row in rows[2:]]
        bulleted = any(map(_BULLET.match, lines))
        return [plain(line) for line in (self.points("Glossary") if bulleted else lines)]


def _fields(lines: Iterable[str], names: dict[str, str]) -> dict[str, str]:
    """Each `Name: value`. A value goes on over the indented lines, or all if it starts below."""
    found: dict[str, str] = {}
    current, starts_below = "", False
    for line in lines:
        label, colon, value = plain(line.lstrip("# ")).partition(":")
        label = _OUTLINE_NUMBER.sub("", label).strip().lower()
        if (name := names.get(_SYNONYMS.get(label, label))) and (colon or line.startswith("#")):
            current, starts_below = name, not value.strip()
            found[name] = f"{found.get(name, '')} {value.strip()}".strip()
        elif current and (starts_below or line[:1].isspace()):
            found[current] = f"{found[current]} {plain(line)}".strip()
        else:
            current = ""
    return found


def _term(line: str) -> Term | None:
    if not (match := _TERM.fullmatch(line)):
        return None
    listed = avoid[1] if (avoid := _AVOID.search(match[2])) else ""
    words = [word.strip(" .()\"'\u201c\u201d") for word in re.split("[,;]", listed)]
    avoided = [word for word in words if gist(word) not in ("", "none", "n a")]
    return Term(match[1].strip(), _AVOID.sub("", match[2]).strip(), avoided)
