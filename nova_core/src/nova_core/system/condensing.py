"""Making a program's output short without losing what it says. Mask it first: this cuts lines."""

import re

_LONGEST_LINE = 8000
_LONGEST_BLOCK = 8
_FEWEST_REPEATS = 4
_GAP = re.compile(r"\[\.\.\. [\d,]+ bytes left out \.\.\.\]")


def condensed(text: str) -> str:
    lines = folded_repeats(text).split("\n")
    for number, line in enumerate(lines):
        if len(line) > _LONGEST_LINE:
            # Beside a gap the line was cut before it was masked, so that end of it must go.
            before, after = (lines[at : at + 1] or [""] for at in (number - 1, number + 1))
            start = "" if _GAP.fullmatch(before[0]) else line[:3000]
            end = "" if _GAP.fullmatch(after[0]) else line[-1000:]
            lines[number] = f"{start}[... {len(line) - len(start + end):,} characters ...]{end}"
    return "\n".join(lines)


def folded_repeats(text: str) -> str:
    """A line, or a few, that come again and again are given once. No line is cut."""
    lines, kept, at = text.split("\n"), list[str](), 0
    while at < len(lines):
        size, times = _repeat_at(lines, at)
        kept += lines[at : at + size]
        if times > 1:
            what = "line" if size == 1 else f"{size} lines"
            kept.append(f"[... the {what} above, {times - 1:,} more times ...]")
        at += size * times
    return "\n".join(kept)


def _repeat_at(lines: list[str], at: int) -> tuple[int, int]:
    """The size of the block that starts here, and how often it comes."""
    for size, line in enumerate(lines[at + 1 : at + 1 + _LONGEST_BLOCK], 1):
        if line == lines[at]:
            block, times = lines[at : at + size], 1
            while lines[at + size * times : at + size * (times + 1)] == block:
                times += 1
            if times >= _FEWEST_REPEATS and (times - 1) * len("\n".join([*block, ""])) > 200:
                return size, times
    return 1, 1
