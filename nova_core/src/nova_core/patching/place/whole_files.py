"""Files that a patch gives whole: new or replaced ones, and deleted ones with their lines."""

import codecs

from nova_core.patching.document import Document, rewrite, splices_between
from nova_core.patching.edits import ADDED, REMOVED, UNMARKED, FileEdit, Hunk, Line, match_key
from nova_core.patching.place.clean_hunk import check_not_cut_off, clean_hunk
from nova_core.patching.place.hunk_errors import HunkError, excerpt, quote_lines
from nova_core.patching.place.indentation import plain_spaces
from nova_core.patching.place.indexed_file import IndexedFile, nonblank_keys
from nova_core.patching.place.placeholders import check_placeholders


def given_text(path: str, edit: FileEdit, prose: dict[int, str]) -> str:
    """The text of a file that is given whole."""
    hunks = _cleaned(path, IndexedFile([]), edit, prose)
    lines = [line for hunk in hunks for line in hunk.lines]
    while lines and lines[-1].mark != ADDED and not match_key(lines[-1].as_written):
        lines.pop()
    while lines and lines[0] == Line(UNMARKED, ""):
        del lines[0]
    if _is_bare(hunks, lines):
        lines = [Line(ADDED, line.as_written) for line in lines]
    for line in lines:
        if line.mark == REMOVED or (line.mark != ADDED and line.key):
            quoted = quote_lines([line.as_written])
            raise HunkError(
                "is given whole, so every line must begin with `+`. This one doesn't:", quoted
            )
    ending = "\r\n" if hunks and hunks[0].crlf else "\n"
    text = "".join(line.text + ending for line in lines)
    return text.removesuffix(ending) if hunks and hunks[-1].final_newline is False else text


def _cleaned(path: str, file: IndexedFile, edit: FileEdit, prose: dict[int, str]) -> list[Hunk]:
    hunks = [clean_hunk(path, file, hunk, prose) for hunk in edit.hunks]
    for hunk in hunks:
        check_not_cut_off(file, hunk, None)
    return hunks


def _is_bare(hunks: list[Hunk], lines: list[Line]) -> bool:
    """Whether the content has no `+` marks at all, and its beginning and end are certain."""
    if len(hunks) != 1 or not hunks[0].enclosed or hunks[0].numbers or not lines:
        return False
    fenced = lines[-1].text.startswith(("```", "~~~"))
    return lines[0].mark == UNMARKED and not fenced and all(x.mark != ADDED for x in lines)


def to_bytes(path: str, before: bytes | None, text: str) -> bytes:
    """`text` in the old file's encoding and line ends. Refused if it has a placeholder."""
    old = Document.read(path, before or b"")
    file = IndexedFile(old.lines)
    lines = plain_spaces(text.split("\n"), set(), file.indents)
    check_placeholders(path, file, splices_between(old.lines, lines))
    text = "\n".join(lines)
    if not old.final_newline:
        text = text.removesuffix("\n").removesuffix("\r")
    after = rewrite(path, before, text).after or b""
    if before is not None:
        return after
    after = after.replace(b"\n", b"\r\n") if "\r\n" in text else after
    return codecs.BOM_UTF8 + after if text.startswith("\ufeff") else after


def check_deleted_lines(path: str, data: bytes, edit: FileEdit, prose: dict[int, str]) -> None:
    """A deletion that lists lines must list the file's, or it was meant for another file."""
    file = IndexedFile(Document.read(path, data).lines)
    hunks = _cleaned(path, file, edit, prose)
    listed = nonblank_keys([text for hunk in hunks for text in hunk.old])
    adds = any(line.mark == ADDED and line.key for hunk in hunks for line in hunk.lines)
    if adds or listed != nonblank_keys(file.lines):
        raise HunkError(
            "is to be deleted, but the lines listed are not its content. List them all, "
            "or use `*** Delete File:` with none.",
            excerpt(file, 0, 10),
        )
