"""From whatever a chat sends back to the exact text that was asked for."""

import difflib
import re

from nova_core.api import NovaError, find_envelope

_FENCE = re.compile(r" {0,3}(`{3,}+|~{3,}+)[^`]*")
_ELISION = re.compile(
    r"(?im)^\W*(?:\.\.\.|\u2026)\W*(?:the )?(?:rest|remain\w*|existing|unchanged|same)\b.{0,60}$"
    r"|^\s*(?:[\[(<]|#|//|/\*)\W*(?:the )?(?:rest|remainder) of "
    r".{0,40}(?:unchanged|same|omitted).*$"
)
_LEAD_IN = re.compile(r"(?i)\A(?:sure|certainly|of course|here(?: is|.s| are))\b.{0,80}:\n\s*\n")
_LONGEST_REMARK = 400
_LINES_COMPARED = 40


class Unusable(NovaError):
    """The model erred. The message says how, in words meant for the model."""


def fence_for(text: str) -> str:
    """A fence that nothing in `text` can close, nor an ordinary code block that is added to it."""
    return "`" * max([4, *(len(run) + 1 for run in re.findall("`+", text))])


def answer(reply: str, source: str = "") -> str:
    """What the model has to say, be it plain or a DONE's summary. It may be empty."""
    reply = reply.replace("\r\n", "\n")
    found = find_envelope(reply)
    if found is None or (find_envelope(source) and not _is_only_an_envelope(reply, source)):
        return _trimmed(reply)
    value, rest = found
    if value.get("status") != "DONE":
        raise Unusable(f"{value.get('status')} is not possible here, where only text is wanted")
    summary = value.get("summary") or ""
    if not isinstance(summary, str):
        raise Unusable("its summary is not text")
    longer = len(rest.strip()) > len(summary) or _fences(rest.split("\n"))
    return _trimmed(rest if longer else summary.replace("\r\n", "\n"))


def bare(text: str) -> str:
    """An answer without the fence, if all of it is one code block."""
    lines = text.split("\n")
    fences = _fences(lines)
    ends = [number for number, fence in fences if len(fence) >= len(fences[0][1])]
    return _between(lines, *ends) if ends == [0, len(lines) - 1] else text


def addition(text: str, source: str) -> str:
    """New text, out of the block that was asked for. Blocks within an answer are part of it."""
    lines = text.split("\n")
    return _asked_block(lines, _fences(lines), source) or bare(text)


def replacement(text: str, source: str) -> str:
    """The text that replaces `source`, without the model's remarks."""
    result = _replacement(text, source)
    known = {line.strip() for line in source.split("\n")}
    if any(found[0].strip() not in known for found in _ELISION.finditer(result)):
        raise Unusable("it leaves part of the text out, and the whole of it is needed")
    if text and not result:
        raise Unusable("its code block is empty")
    return result


def _replacement(text: str, source: str) -> str:
    lines = text.split("\n")
    fences = _fences(lines)
    if (asked := _asked_block(lines, fences, source)) is not None:
        return asked
    added = len(fences) - len(_fences(source.split("\n")))
    if added <= 0:
        return text if source.partition("\n")[0].rstrip().endswith(":") else _LEAD_IN.sub("", text)
    if added % 2:
        raise Unusable("a code block in it never ends")
    first, last = fences[0][0], fences[-1][0]
    inside, outside = _between(lines, first, last), [*lines[:first], *lines[last + 1 :]]
    if _prose_is_result(outside, inside, source):
        return text
    inner = [lines[number].strip() for number, _ in fences[1:-1]]
    if added > 2 and not inner[0].strip("`~"):  # the first block closes, and another follows
        raise Unusable("it holds several code blocks, and one is wanted")
    return inside


def _asked_block(lines: list[str], fences: list[tuple[int, str]], source: str) -> str | None:
    long = [number for number, fence in fences if len(fence) >= len(fence_for(source))]
    if not long:
        return None
    if len(long) == 1 and fences[-1][0] == len(lines) - 1 > long[0] and len(fences) % 2 == 0:
        long.append(fences[-1][0])  # closed, though with too few backticks
    if len(long) == 1:
        raise Unusable("a code block in it never ends")
    if len(long) > 2:
        raise Unusable("it holds several code blocks, and one is wanted")
    return _between(lines, *long)


def _prose_is_result(outside: list[str], inside: str, source: str) -> bool:
    """Whether the prose round a block is part of the result rather than a remark on it."""
    if len("".join(outside)) > max(_LONGEST_REMARK, len(inside)) and not _alike(inside, source):
        return True
    prose = [line for line in outside if line.strip()][:_LINES_COMPARED]
    lines, kept = source.split("\n"), inside.split("\n")
    return any(
        not difflib.get_close_matches(original, kept, 1, 0.7)
        for line in prose
        for original in difflib.get_close_matches(line, lines, 1, 0.7)
    )


def _alike(first: str, second: str) -> bool:
    return difflib.SequenceMatcher(None, first.split(), second.split()).quick_ratio() > 0.5


def _is_only_an_envelope(reply: str, source: str) -> bool:
    """For a source that quotes the protocol, whose quotation must not be taken for the reply."""
    return reply.lstrip().startswith("{") and not source.lstrip().startswith("{")


def _fences(lines: list[str]) -> list[tuple[int, str]]:
    matches = ((number, _FENCE.fullmatch(line)) for number, line in enumerate(lines))
    return [(number, match[1]) for number, match in matches if match]


def _between(lines: list[str], first: int, last: int) -> str:
    return _trimmed("\n".join(lines[first + 1 : last]))


def _trimmed(text: str) -> str:
    """Without blank lines at the edges. Spaces that end the last line may be meant."""
    lines = text.split("\n")
    filled = [number for number, line in enumerate(lines) if line.strip()]
    return "\n".join(lines[filled[0] : filled[-1] + 1]) if filled else ""
