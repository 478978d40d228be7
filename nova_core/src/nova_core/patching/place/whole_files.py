"""Files that a patch gives whole: new or replaced ones, and deleted ones with their lines."""

import codecs

from nova_core.patching.document import Document, rewrite, splices_between
from nova_core.patching.edits import ADDED, REMOVED, UNMARKED, FileEdit, Hunk, Line, match_key
from nova_core.patching.place.clean_hunk import check_not_cut_off, clean_hunk
from nova_core.patching.place.hunk_errors import HunkError, Settle, excerpt, quote_lines
from nova_core.patching.place.indentation import plain_spaces
from nova_core.patching.place.indexed_file import IndexedFile, nonblank_keys
from nova_core.patching.place.placeholders import check_placeholders
from nova_core.patching.place.retyping import with_files_bytes


def given_text(path: str, edit: FileEdit, prose: dict[int, str], settle: Settle) -> str:
    """The text of a file that is given whole."""
    hunks = _cleaned(path, IndexedFile([]), edit, prose, settle)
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


def _cleaned(
    path: str, file: IndexedFile, edit: FileEdit, prose: dict[int, str], settle: Settle
) -> list[Hunk]:
    hunks = [clean_hunk(path, file, hunk, prose) for hunk in edit.hunks]
    for hunk in hunks:
        check_not_cut_off(file, hunk, None, settle)
    return hunks


def _is_bare(hunks: list[Hunk], lines: list[Line]) -> bool:
    """Whether the content has no `+` marks at all, and its beginning and end are certain."""
    if len(hunks) != 1 or not hunks[0].enclosed or hunks[0].numbers or not lines:
        return False
    fenced = lines[-1].text.startswith(("```", "~~~"))
    return lines[0].mark == UNMARKED and not fenced and all(x.mark != ADDED for x in lines)


def to_bytes(path: str, before: bytes | None, text: str, settle: Settle) -> tuple[bytes, list[str]]:
    """`text` in the old file's encoding and line ends, and what was repaired in it."""
    old = Document.read(path, before or b"")
    file = IndexedFile(old.lines)
    lines = plain_spaces(text.replace("\r\n", "\n").split("\n"), set(), file.indents)
    lines, notes = with_files_bytes(old.lines, lines, settle)
    check_placeholders(path, file, splices_between(old.lines, lines), settle)
    whole = "\n".join(lines)
    after = rewrite(path, before, whole if old.final_newline else whole.removesuffix("\n")).after
    if before is not None or not after:
        return after or b"", notes
    after = after.replace(b"\n", b"\r\n") if "\r\n" in text else after
    return codecs.BOM_UTF8 + after if text.startswith("\ufeff") else after, notes


def check_deleted_lines(
    path: str, data: bytes, edit: FileEdit, prose: dict[int, str], settle: Settle
) -> None:
    """A deletion that lists lines must list the file's, or it was meant for another file."""
    file = IndexedFile(Document.read(path, data).lines)
    hunks = _cleaned(path, file, edit, prose, settle)
    listed = nonblank_keys([text for hunk in hunks for text in hunk.old])
    adds = any(line.mark == ADDED and line.key for hunk in hunks for line in hunk.lines)
    if adds or listed != nonblank_keys(file.lines):
        raise HunkError(
            "is to be deleted, but the lines listed are not its content. List them all, "
            "or use `*** Delete File:` with none.",
            excerpt(file, 0, 10),
        )
