"""Where a fenced block ends: as CommonMark says, unless the file in it has fences of its own."""

from collections.abc import Sequence
from functools import lru_cache

from nova_core.patching.read.file_names import lone_file_name
from nova_core.patching.source_text import is_prose_file
from nova_core.system.display import FENCE

_MOST_ENDS = 6
_COLONS = (":", "：")


def closes(fence: str, line: str) -> bool:
    """Whether `line` ends the block that `fence` has opened."""
    return fence in line and (line == fence or _parser_closes(fence, line))


@lru_cache(maxsize=256)
def _parser_closes(fence: str, line: str) -> bool:
    from markdown_it import MarkdownIt  # slow to load, and most fences are plain

    return not MarkdownIt("commonmark").parse(f"{fence}\n{line}\n")[0].content


def possible_ends(name: str, lines: Sequence[str], start: int, end: int) -> list[int] | None:
    """The rows at which the file in the block from `start` to `end` may end. None if `end` is sure.

    A model often gives a file's own blocks the same fence as the one around the file.
    """
    opener = FENCE.search(lines[start])
    fence = opener[1] if opener else "```"
    inside = any(_opens(fence, line) for line in lines[start + 1 : end])
    later = (
        row
        for row in range(end + 1, len(lines))
        if closes(fence, lines[row]) or _opens(fence, lines[row])
    )
    row: int | None = end
    ends = [] if inside else [end]
    if not inside:
        row = next(later, None)
        if (
            row is None
            or not closes(fence, lines[row])
            or not _may_open(name, lines, start, end, row)
        ):
            return None
    # From here on the fences pair up, and each that would open a block may end the file instead.
    for row in later:
        ends += [row] if closes(fence, lines[row]) else []
        partner = next(later, None)
        if partner is None or not closes(fence, lines[partner]) or len(ends) == _MOST_ENDS:
            break
    return ends


def _opens(fence: str, line: str) -> bool:
    """Whether it opens a block, with a language, that would be closed by the outer fence."""
    marks = FENCE.match(text := line.lstrip(" "))
    return bool(marks and marks[2].strip() and closes(fence, line.removesuffix(text) + marks[1]))


def _may_open(name: str, lines: Sequence[str], start: int, end: int, partner: int) -> bool:
    """Whether the rows from `end` to `partner` look like a block of the file, not like prose."""
    above, below, last = lines[end - 1].strip(), lines[end + 1].strip(), lines[partner - 1].strip()
    content, prose = "\n".join(lines[start + 1 : end]), is_prose_file(name)
    in_string = not prose and any(content.count(quotes) % 2 for quotes in ('"""', "'''"))
    if lines[end].startswith(" ") or in_string:
        return True
    if prose and (above.endswith(_COLONS) or above.startswith("#") or (below and not above)):
        return True
    # Prose stands apart from the blocks around it, or leads in to the next.
    may_list_files = prose and partner > end + 2
    leads_in = last.rstrip("*").endswith(_COLONS) or (lone_file_name(last) and not may_list_files)
    return bool(below and last and partner > end + 1 and not leads_in)
