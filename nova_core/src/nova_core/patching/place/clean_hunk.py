"""Using the file to decide which of a hunk's lines belong to it, and whether it was cut off."""

import re
from dataclasses import replace

from nova_core.patching.edits import ADDED, KEPT, REMOVED, UNMARKED, HeaderNumbers, Hunk, Line
from nova_core.patching.place.hunk_errors import HunkError, Settle
from nova_core.patching.place.indexed_file import IndexedFile, Match, leading_blanks, nonblank_keys
from nova_core.patching.place.placeholders import marks_omission
from nova_core.patching.read.file_names import NOT_A_NAME, lone_file_name
from nova_core.patching.read.line_reader import CUT_OFF
from nova_core.patching.read.search_replace import DIVIDER
from nova_core.patching.source_text import CODE, is_markup_file, is_prose_file, regions
from nova_core.protocol.citations import without_citations

_SENTENCE = re.compile(r"[#*_>\d. ]*[^\W\d_a-z][^=;{}]*(?: [^=;{}]*|[.:!*。：！])|\W*`[^`]+`\W*")
_END_MARKER = re.compile(r"EOF|PATCH|</(?:diff|patch)>")
_CODE_SPAN = re.compile(r"`[^`]+`")
_FULL_SENTENCE = re.compile(
    r"[^\W\d_a-z]\w*,?(?: [^\s=;{}]+){2,}[.!:]|[^\x00-\x7f][^=;{}]{3,}[。！：]"
)
_EMPTY = Line(UNMARKED, "")


def clean_hunk(path: str, file: IndexedFile, hunk: Hunk, prose: dict[int, str]) -> Hunk:
    """The hunk without the text that follows it, which is added to `prose` by row."""
    if hunk.other_readings:
        return replace(hunk, lines=_choose_divider(path, file, hunk))
    end = _end_of_body(path, file, hunk)
    lines = hunk.lines[:end]
    counted = hunk.counted_length
    while len(lines) > (counted or 0) and lines[-1] == _EMPTY:
        lines.pop()
    if end < len(hunk.lines):
        after = [line.as_written for line in hunk.lines[end:]]
        prose.update(enumerate(map(without_citations, after), hunk.end_row - len(after)))
        # Prose may be the page's own, below a cut. Only a closing mark proves the end.
        unclosed = hunk.counts_hold and not _END_MARKER.fullmatch(after[0].strip())
        hunk = replace(hunk, ends_reply=False, ends_mid_line=False, counts_hold=unclosed)
    return _with_blanks_counted(replace(hunk, lines=lines))


def _choose_divider(path: str, file: IndexedFile, hunk: Hunk) -> list[Line]:
    """Of several `=======` lines, the divider is the first that the file doesn't have there."""
    for lines in (hunk.lines, *hunk.other_readings):
        reading = Hunk(lines)
        keys = nonblank_keys(reading.old)
        if keys and any(file.find((*keys, "=" * width)) for width in range(3, 10)):
            continue
        expected = is_prose_file(path) or any(map(DIVIDER.match, reading.old))
        extra = [i for i, text in enumerate(reading.new) if DIVIDER.match(text)]
        if not extra or (
            expected and all(i and nonblank_keys(reading.new[i - 1 : i]) for i in extra)
        ):
            return lines
        break
    raise HunkError("has more than one `=======` line. Send it as a unified diff.")


def _end_of_body(path: str, file: IndexedFile, hunk: Hunk) -> int:
    """The index at which the hunk ends and prose, a mail signature or a file's name begins."""
    lines, counted = hunk.lines, hunk.counted_length
    if counted and lines[counted : counted + 1] in ([Line(REMOVED, "- ")], [Line(REMOVED, "--")]):
        rest = [line for line in lines[counted + 1 :] if line.mark in (ADDED, REMOVED)]
        if not rest and lines[counted].key not in file.known:
            return counted
    for index, line in enumerate(lines):
        after_blank = index > 0 and lines[index - 1] == _EMPTY
        if line.mark != UNMARKED and not (after_blank and _is_bullet(line)):
            continue
        if not line.key or line.key in file.known:
            continue
        complete = counted is not None and counted <= index
        complete = complete and all(other == _EMPTY for other in lines[counted:index])
        if _is_prose(path, hunk, index, complete=complete) and not _has_changes(file, hunk, index):
            return index
        break
    return len(lines)


def _is_prose(path: str, hunk: Hunk, index: int, *, complete: bool) -> bool:
    """Whether a line that the file lacks is prose, and not an added line that lost its `+`."""
    line = hunk.lines[index]
    if line.mark != UNMARKED:
        return complete and not hunk.enclosed
    if _END_MARKER.fullmatch(line.text.strip()):
        return True
    following = [other.text for other in hunk.lines[index + 1 : index + 2]]
    if NOT_A_NAME.fullmatch(line.text) and following in (["Copy code"], ["Copy"]):
        return True
    text = _CODE_SPAN.sub("Code", without_citations(line.text).strip() or "Code")[:400]
    sentence = bool(_SENTENCE.fullmatch(text[0].upper() + text[1:]) or lone_file_name(line.text))
    if hunk.enclosed or not sentence:
        return False
    if complete:
        return True
    above = Hunk(hunk.lines[:index])
    last = next((x.mark for x in reversed(above.lines) if x != _EMPTY), None)
    promised = hunk.numbers and hunk.numbers.new_count > len(above.new)
    doubtful = last == ADDED and (promised or is_prose_file(path))
    if doubtful or text[0].islower():
        return False
    # With no empty line above it, only a whole sentence at the margin, where code has none.
    in_code = regions(path, [*above.new, "?"])[-1] == CODE and not is_markup_file(path)
    at_margin = line.text == line.text.lstrip() and _FULL_SENTENCE.fullmatch(text)
    return above.lines[-1:] == [_EMPTY] or bool(in_code and at_margin and above.has_changes)


def _is_bullet(line: Line) -> bool:
    return line.mark == REMOVED and bool(re.match(r" \S|--$", line.text))


def _has_changes(file: IndexedFile, hunk: Hunk, start: int) -> bool:
    return any(
        hunk.enclosed or not _is_bullet(line) or line.key in file.known
        for line in hunk.lines[start:]
        if line.mark in (ADDED, REMOVED)
    )


def _with_blanks_counted(hunk: Hunk) -> Hunk:
    """Empty lines among added ones were added too, if the header's counts say so."""
    if not hunk.numbers or _EMPTY not in hunk.lines:
        return hunk
    marks = "".join("_" if line == _EMPTY else line.mark for line in hunk.lines)
    marks = re.sub(r"(?<=\+)_+(?=\+)", lambda run: ADDED * len(run[0]), marks)
    lines = [
        Line(ADDED, x.text) if m == ADDED else x for m, x in zip(marks, hunk.lines, strict=True)
    ]
    other = replace(hunk, lines=lines)
    return other if other.counted_length == len(lines) else hunk


def split_at_omissions(file: IndexedFile, hunk: Hunk) -> list[Hunk]:
    """Split a hunk at context lines such as `...`, which stand for lines left out."""
    gaps = [
        index
        for index, line in enumerate(hunk.lines)
        if line.mark in (KEPT, UNMARKED) and marks_omission(line.text)
    ]
    if not gaps or file.find_lines(hunk.old):
        return [hunk]
    found = []
    for start, end in zip([-1, *gaps], [*gaps, len(hunk.lines)], strict=True):
        lines = hunk.lines[start + 1 : end]
        old = [line for line in lines if line.mark != ADDED and line.key]
        edges = old[: start >= 0] + (old[-1:] if end < len(hunk.lines) else [])
        piece = Hunk(lines, headings=hunk.headings, ordinal=hunk.ordinal)
        # Next to a removed line, the omitted lines may be meant to be removed too.
        if any(line.mark == REMOVED for line in edges) or (piece.has_changes and not old):
            return [hunk]
        if old and not piece.has_changes and not file.find_lines(piece.old):
            return [hunk]
        found += [piece] if piece.has_changes else []
    return found


def check_not_cut_off(file: IndexedFile, hunk: Hunk, match: Match | None, settle: Settle) -> None:
    """The last hunk of a reply with no closing fence is in doubt if it shows signs of a cut."""
    if not hunk.lines:
        return
    last, short = hunk.lines[-1], _is_short(hunk)
    if last.mark not in (ADDED, REMOVED):
        cut = hunk.ends_mid_line and short and not last.text.strip()
    elif hunk.ends_mid_line:
        cut = short or _unclosed_count(hunk.new) > _unclosed_count(hunk.old)
    else:
        leads = hunk.lines[0].mark not in (ADDED, REMOVED)
        cut = short and (match is None or (leads and match.stop < len(file.rows)))
    if (cut and hunk.ends_reply) or (
        hunk.counts_hold and match and _could_go_on(file, hunk, match)
    ):
        reason = "is not whole, it seems. " + CUT_OFF.format("it stops in the middle of this hunk")
        settle(HunkError(reason, readings=("It is whole after all",)))


def _could_go_on(file: IndexedFile, hunk: Hunk, match: Match) -> bool:
    """Whether the hunk's counts may be right, and promise more than the file's blank lines."""
    if not hunk.numbers:
        return False
    numbers, hunk = hunk.numbers, _without_gap(hunk)
    old, new = numbers.old_count - len(hunk.old), numbers.new_count - len(hunk.new)
    end = file.span(match)[1] + leading_blanks(hunk.old[::-1])
    following = file.keys[end : end + old]
    return min(old, new) >= 0 and len(following) == old and (old != new or any(following))


def check_changeless_hunk(file: IndexedFile, hunk: Hunk) -> None:
    """A hunk that changes nothing is harmless, unless its changes were cut or lost their marks."""
    keys = nonblank_keys(hunk.old)
    is_last = hunk.ends_reply or hunk.counts_hold
    if is_last and (not keys or hunk.ends_mid_line or _is_short(_without_gap(hunk))):
        raise HunkError("is not whole. " + CUT_OFF.format("it stops before this hunk's changes"))
    if keys and not file.find(keys):
        raise HunkError(
            "marks no line with `+` or `-`, yet differs from the file. Mark its changes."
        )


def _without_gap(hunk: Hunk) -> Hunk:
    """Empty lines at the end may only set off what follows, so they make up no count."""
    end = max((index for index, line in enumerate(hunk.lines, 1) if line != _EMPTY), default=0)
    return replace(hunk, lines=hunk.lines[:end])


def _is_short(hunk: Hunk) -> bool:
    numbers = hunk.numbers or HeaderNumbers(0, 0, 0, 0)
    return len(hunk.old) < numbers.old_count or len(hunk.new) < numbers.new_count


def _unclosed_count(lines: list[str]) -> int:
    text = "".join(lines)
    quotes = lines[-1].count('"') % 2 if lines and '"""' not in lines[-1] else 0
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}")) + quotes
