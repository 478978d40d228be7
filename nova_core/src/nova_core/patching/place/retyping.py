"""A file that is given whole is retyped. Lines that differ only by that keep the file's bytes."""

import html
import re
from collections import Counter
from collections.abc import Sequence
from unicodedata import normalize

from nova_core.patching.edits import KEPT
from nova_core.patching.line_diff import differences
from nova_core.patching.place.hunk_errors import HunkError, Settle, quote_lines
from nova_core.patching.place.indentation import IndentSample, indent_of, plain_spaces
from nova_core.patching.place.typography import flattened

_TAB_WIDTHS = (4, 2, 8, 3)
_UNTYPABLE = re.compile("[\0-\x08\v\f\x0e-\x1f\x7f\ue000-\uf8ff\ufffd\U000f0000-\U0010ffff]")
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,32};)")
_CODE_POINT = re.compile(r"\\u([0-9a-fA-F]{4})")
_BOLD = re.compile(r"__|\*\*")
_SELF_LINK = re.compile(r"\[([^\s\[\]]+)\]\((?:https?://|mailto:)?\1/?\)")
_FULL_WIDTH = re.compile("[\uff01-\uff5e]")
_STOPS = str.maketrans("。、", ".,", "\\")
# What a page takes from a line as it shows it, and what it adds. An author may do either.
_TAKEN = re.compile(rf"{_ENTITY.pattern}|{_CODE_POINT.pattern}|\\[\W_]|__\w+?__|[^\t -~]")
_ADDED = re.compile(f"{_SELF_LINK.pattern}|{_FULL_WIDTH.pattern}")
_INNER_TABS = re.compile(r"[ \t]*\t[ \t]*")


def with_files_bytes(
    old: Sequence[str], new: list[str], settle: Settle
) -> tuple[list[str], list[str]]:
    """The new lines, and a note if any is put back. Where nothing else differs, it is meant."""
    pairs = _pairs(old, new)
    width = _tab_width(old, new, pairs)
    mended = [_with_tabs(line, width) for line in new] if width else list(new)
    retyped = {}
    for row, real in pairs.items():
        if new[row] == real:
            mended[row] = real
        elif _is_retyped(mended[row], real) or (
            width and _is_retyped(new[row], real.expandtabs(width))
        ):
            retyped[row] = real
    samples = {IndentSample.of(KEPT, new[row], real) for row, real in retyped.items()}
    plain = plain_spaces(mended, samples, frozenset(map(indent_of, old)))
    rendered = {
        row: indent_of(plain[row]) + real.lstrip()
        for row, real in pairs.items()
        if row not in retyped and _may_be_rendered(new[row].strip(), real.strip())
    }
    retyped |= rendered
    kept = [retyped.get(row, line) for row, line in enumerate(plain)]
    if kept == new or _without_end(kept) == _without_end(old):
        return new, []
    # A chat alters a character everywhere. An author does it where it was wrong.
    typed = {x for line in new for x in line.strip()}
    if chosen := [n for n, real in retyped.items() if n in rendered or _lost(real, new[n]) & typed]:
        unclear = HunkError(
            "differs from the file in punctuation that may only be retyped. Send the changes that "
            "you mean as a diff. See:",
            quote_lines([new[chosen[0]]]),
            ("It is retyped, and the file's lines stay", "It is meant"),
        )
        if settle(unclear):
            kept = [x if row in chosen else retyped.get(row, x) for row, x in enumerate(mended)]
    return kept, ["tabs, spaces or punctuation that were only retyped stay as the file has them"]


def _key(line: str) -> str:
    """What is left of a line, whatever a chat has done to it."""
    line = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), line)
    line = _CODE_POINT.sub(lambda escape: chr(int(escape[1], 16)), line)
    line = _FULL_WIDTH.sub(lambda mark: normalize("NFKC", mark[0]), line)
    line = _BOLD.sub("", _SELF_LINK.sub(r"\1", line.translate(_STOPS)))
    return "".join(_UNTYPABLE.sub("", flattened(line)).split())


def _may_be_rendered(written: str, real: str) -> bool:
    """For two lines with one key: whether they differ in the direction that a chat works in."""
    return written != real and any(
        sum(len(x[0]) for x in marks.finditer(more)) > sum(len(x[0]) for x in marks.finditer(less))
        for marks, more, less in ((_TAKEN, real, written), (_ADDED, written, real))
    )


def _pairs(old: Sequence[str], new: Sequence[str]) -> dict[int, str]:
    """The file's line for each row of `new` that is the same but for typography and spacing."""
    pairs: dict[int, str] = {}
    done = new_done = 0
    found = differences(list(map(_key, old)), list(map(_key, new)))
    for start, end, _, new_end in (*found, (len(old), 0, 0, 0)):
        pairs |= enumerate(old[done:start], new_done)
        done, new_done = end, new_end
    moved = {_key(x): x for start, end, _, _ in found for x in old[start:end] if _TAKEN.search(x)}
    others = (row for each in found for row in range(each.new_start, each.new_end))
    return pairs | {row: moved[key] for row in others if (key := _key(new[row])) in moved and key}


def _is_retyped(written: str, real: str) -> bool:
    """Other spacing may be meant, as where code moves into a block."""
    plain, real_plain = (_UNTYPABLE.sub("", flattened(x)).rstrip() for x in (written, real))
    if written.endswith("  ") and written.strip() and not real.endswith(" "):
        return False  # Markdown's line break
    gained = set(_UNTYPABLE.findall(written)) - {*real, "\ufffd"}
    if gained or indent_of(plain) != indent_of(real_plain):
        return False
    if "\t" in written or "\t" not in real_plain.lstrip():
        return plain == real_plain
    pieces = _INNER_TABS.split(real_plain.lstrip())
    return bool(re.fullmatch(" +".join(map(re.escape, pieces)), plain.lstrip()))


def _lost(real: str, written: str) -> set[str]:
    return {x for x in Counter(real.strip()) - Counter(written.strip()) if not x.isalpha()}


def _tab_width(old: Sequence[str], new: Sequence[str], pairs: dict[int, str]) -> int | None:
    """How many spaces stand for a tab, if the file indents with tabs and the new text has none."""
    if any("\t" in line for line in new):
        return None
    votes = Counter(
        width
        for row, real in pairs.items()
        if real.startswith("\t") and real.strip()
        for width in _TAB_WIDTHS
        if indent_of(real).expandtabs(width) == indent_of(new[row])
    )
    only_tabs = {indent_of(line)[:1] for line in old if line.strip()} - {""} == {"\t"}
    depths = [len(indent_of(line)) for line in new if line.strip()]
    # A line that has moved into a block votes for twice the width, which leaves others ragged.
    scores = {n: votes[n] - sum(bool(depth % n) for depth in depths) for n in votes or _TAB_WIDTHS}
    return max(scores, key=lambda n: (scores[n], n == 4)) if votes or only_tabs else None


def _with_tabs(line: str, width: int) -> str:
    depth = (len(line) - len(line.lstrip(" "))) // width
    return "\t" * depth + line[depth * width :]


def _without_end(lines: Sequence[str]) -> str:
    return "\n".join(lines).rstrip("\n")
