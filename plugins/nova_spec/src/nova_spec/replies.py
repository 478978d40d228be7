"""Taking documents or questions out of a reply. Marker lines spare the model all escaping."""

import re
from itertools import pairwise

from nova_core.api import find_envelope
from nova_spec.contracts import Contracts
from nova_spec.documents import gist, tidy

BEGIN, END, UNCHANGED = "BEGIN DOCUMENT", "END DOCUMENT", "UNCHANGED"
_MARKER = re.compile(
    r"[^\w\n]*(BEGIN|END|UNCHANGED)[ _\xa0]+DOCUMENT\b[^\w\n]*([\w.\\\u2010\u2011-]*)[^\w\n]*",
    re.IGNORECASE,
)
BEGIN_QUESTIONS, END_QUESTIONS = "BEGIN QUESTIONS", "END QUESTIONS"
_QUESTIONS = re.compile(
    r"^[^\w\n]*BEGIN[ _\xa0]+QUESTIONS[^\w\n]*$(.*?)(?:^[^\w\n]*END[ _\xa0]+QUESTIONS\b|\Z)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_ITEM = re.compile(
    r"^(?P<indent>\s*)(?:#+ )?(?P<bold>(?:\*\*)?)(?:(?P<number>\d+[.)])|[-*+\u2022])\s+"
)
# The Latin mark must end a word, as it does not in a URL. The others are Chinese, Arabic and Greek.
_ASKS = re.compile(r"\?(?!\w)|[\uff1f\u061f\u037e]")
_ECHO = re.compile(r"\{[^{}]*acknowledgedMessageId[^{}]*\}")
FILES_NEEDED = "FILES NEEDED:"
_FILES = re.compile(r"^[^\w\n]*FILES[ _\xa0]NEEDED\**:(.*)", re.MULTILINE)
_FENCE = re.compile(r"\s*(`{3,}+|~{3,}+)\s*(\w*)\s*")


def files_in(reply: str) -> list[str]:
    """The project's files that the agent asks to be sent along with the next message."""
    return [each.strip(" `*\r") for line in _FILES.findall(reply) for each in line.split(",")]


def questions_in(reply: str) -> list[str]:
    """Between their markers, as the NEED_INFO that a task would send, or in plain prose."""
    reply = _FILES.sub("", tidy(reply))
    text = block[1] if (block := _QUESTIONS.search(reply)) else _unmarked(reply)
    lines = [line for line in text.split("\n") if gist(line) and not _FENCE.fullmatch(line)]
    return [each for each in _separated(lines) if gist(each) not in ("", "none")]


def _unmarked(reply: str) -> str:
    envelope, prose = find_envelope(reply) or ({}, reply)
    if envelope.get("status") == "NEED_INFO":
        asked = envelope.get("questions") or envelope.get("question") or ""
        return "\n".join(map(str, asked)) if isinstance(asked, list) else str(asked)
    # A document that was cut, or has lost its markers, may have questions among its open points.
    is_document = any(_MARKER.fullmatch(e) or gist(e) == "summary" for e in prose.split("\n"))
    return _ECHO.sub("", prose) if _ASKS.search(prose) and not is_document else ""


def _separated(lines: list[str]) -> list[str]:
    """One line for each outermost item, so that a question keeps its options."""
    items = {at: match for at, line in enumerate(lines) if (match := _ITEM.match(line))}
    depths = {at: (len(match["indent"]), not match["number"]) for at, match in items.items()}
    starts = [at for at, depth in depths.items() if depth == min(depths.values())]
    if not starts and all(map(_ASKS.search, lines)):
        return [line.strip() for line in lines]
    # After a question, a list that asks nothing holds its options.
    if not starts or (starts[0] and not any(map(_ASKS.search, lines[starts[0] :]))):
        return [" ".join(map(str.strip, lines))]
    bare = [
        _ITEM.sub(r"\g<bold>", line) if at in starts else line.strip()
        for at, line in enumerate(lines)
    ]
    return [" ".join(bare[start:end]) for start, end in pairwise([0, *starts[1:], len(lines)])]


def documents_in(reply: str, contracts: Contracts) -> dict[str, str | None]:
    """Each whole document by its id, or None for one that is declared unchanged."""
    found: dict[str, str | None] = {}
    current: str | None = None
    lines: list[str] = []
    for line in tidy(reply).split("\n"):
        if not (marker := _MARKER.fullmatch(line)):
            lines.append(line)
            continue
        # A forgotten end is harmless before another marker. At the very end it means a cut.
        if current and (text := _unwrapped(lines)):
            found[current] = None if gist(text) == UNCHANGED.lower() else text
        name = re.sub("[\u2010\u2011]", "-", marker[2].replace("\\", "")).strip(".-_")
        named, verb, lines = contracts.named(name), marker[1].upper(), []
        current = named if verb == "BEGIN" else None
        if named and verb == UNCHANGED:
            found.setdefault(named, None)
    return found


def _unwrapped(lines: list[str]) -> str:
    """The text without the fences that belong to the chat rather than to the document."""
    kept = [number for number, line in enumerate(lines) if line.strip()]
    if kept and _FENCE.fullmatch(lines[kept[0]]):
        kept.pop(0)
    while kept and _FENCE.fullmatch(lines[kept[-1]]) and not _closes(lines[kept[0] : kept[-1] + 1]):
        kept.pop()
    return tidy("\n".join(lines[kept[0] : kept[-1] + 1])) if kept else ""


def _closes(lines: list[str]) -> bool:
    """Whether the last line ends a code block that has something in it."""
    fence, filled = "", False
    for line in lines[:-1]:
        if (match := _FENCE.fullmatch(line)) and (not fence or match[1].startswith(fence)):
            fence, filled = "" if fence else match[1], False
        else:
            filled = filled or bool(line.strip())
    return bool(fence) and filled
