"""Reading unified diffs. A hunk's lines decide where it ends. Its numbers are only hints."""

import re

from nova_core.patching.edits import (
    ADDED,
    KEPT,
    REMOVED,
    UNMARKED,
    Action,
    FileEdit,
    HeaderNumbers,
    Hunk,
    Line,
)
from nova_core.patching.quoting import unquote
from nova_core.patching.read.line_reader import LineReader
from nova_core.patching.read.search_replace import SEARCH
from nova_core.protocol.citations import CITATIONS
from nova_core.system.display import FENCE

DIRECTIVE = re.compile(
    r"\*{3} ?(?:(Begin|End) (?:of )?Patch|End of File"
    r"|(Add|Create|New|Update|Modify|Edit|Delete|Remove|Replace|Rename|Move) (?:File|to) ?:(.*))",
    re.IGNORECASE,
)
_NUMBERS = re.compile(r"@@ *-(\d{1,9})(?:, ?(\d{1,9}))? *\+(\d{1,9})(?:, ?(\d{1,9}))?")
_NO_NEWLINE = re.compile(r"\\ \w.*|[ \\]*\\ ?No newline at end of file\s*", re.IGNORECASE)
_GIT_FIELD = re.compile(
    r"(old mode|new mode|new file mode|deleted file mode|rename from|rename to|copy from|copy to"
    r"|similarity index|dissimilarity index|index|new file|deleted file)(?: (.*)|$)"
)
_BINARY = re.compile(r"GIT binary patch|Binary files? .* differs?\s*$")
OTHER_HEADER = re.compile(r"diff -\S+ \S+ \S|Index: \S+$|Only in \S.*: |From [0-9a-f]{40} ")
_STAMP = re.compile(r"\t.*| +\d{4}-\d\d-\d\d[ T]\d\d:.*| +\([\w ]+\)$")
_NOTHING = ("/dev/null", "dev/null", "a/dev/null", "b/dev/null", "a//dev/null", "b//dev/null")
_SPACES = " \xa0\u2007\u202f"


def at_header(reader: LineReader) -> bool:
    line = reader.peek()
    if line.startswith("diff --git ") or _BINARY.match(line):
        return True
    if not line.startswith(("--- ", "+++ ", "---\t", "+++\t")) or not line[4:].strip():
        return False
    following = reader.peek(reader.text_offset(1))
    if line[0] == "-" and following.startswith(("+++ ", "+++\t")):
        return True
    return following.startswith("@@") and bool(re.fullmatch(r"\S*\w[./]\S+", _name(line)))


def read_header(reader: LineReader) -> FileEdit:
    """Read the lines that name a file, up to its first hunk."""
    old = new = ""
    start = reader.at
    fields: dict[str, str] = {}
    if reader.peek().startswith("diff --git "):
        old, new = _git_names(reader.take().removeprefix("diff --git ").strip())
        while match := _GIT_FIELD.match(reader.peek(reader.text_offset())):
            fields[match[1]] = unquote((match[2] or "").strip())
            reader.at += reader.text_offset() + 1
    names = {}
    for mark in ("---", "+++"):
        if reader.peek(reader.text_offset()).startswith((f"{mark} ", f"{mark}\t")):
            reader.at += reader.text_offset()
            names[mark] = _name(reader.take())
    edit = _edit(names.get("---", old), names.get("+++", new), fields)
    edit.rows = range(start, reader.at)
    # Git's diff.mnemonicPrefix setting writes c/, i/, w/ or o/ in place of a/ and b/.
    mnemonic = re.fullmatch(r"[ciwo]/(.+)\n[ciwo]/\1", f"{old}\n{new}") and old != new
    if mnemonic and edit.action in (Action.CREATE, Action.DELETE) and edit.name in (old, new):
        edit.name, edit.prefixed = edit.name[2:], False
    if _BINARY.match(reader.peek()):
        line = reader.take()
        reader.report(f"{edit.name or line}: a binary patch can't be applied. Omit it.")
    elif any(re.search(r"\b1[26]0000$", value) for value in fields.values()):
        reader.report(f"{edit.name}: links and submodules can't be patched. Omit it.")
    else:
        reader.found.edits.append(edit)
    last = not reader.fence and reader.at + reader.text_offset() >= len(reader.lines)
    if names and last and edit.action not in (Action.DELETE, Action.UPDATE):
        reader.report(f"{edit.name}: the patch stops after the header. Send all of it.")
    return edit


def _edit(old: str, new: str, fields: dict[str, str]) -> FileEdit:
    mode = fields.get("new mode") or fields.get("new file mode")
    executable = mode.endswith("755") if mode else None
    for word, action in (("rename", Action.RENAME), ("copy", Action.COPY)):
        source, target = fields.get(f"{word} from"), fields.get(f"{word} to")
        if source and target:
            return FileEdit(target, action, source, executable=executable)
    # Git's prefixes differ between the sides (`a/`, `b/`), so equal names have no prefix.
    prefixed = old != new
    if old.lower() in _NOTHING or "new file mode" in fields or "new file" in fields:
        return FileEdit(new, Action.CREATE, executable=executable, prefixed=prefixed)
    if new.lower() in _NOTHING or "deleted file mode" in fields or "deleted file" in fields:
        return FileEdit(old, Action.DELETE, prefixed=prefixed)
    return FileEdit(new or old, old_name=old or None, executable=executable, prefixed=prefixed)


def _name(line: str) -> str:
    return unquote(_STAMP.sub("", line[4:].strip()).strip("`"))


def _git_names(text: str) -> tuple[str, str]:
    half = len(text) // 2
    if text[half : half + 1] == " " and text[3:half] == text[half + 4 :]:
        return unquote(text[:half]), unquote(text[half + 1 :])
    match = re.fullmatch(r'(.+?) ("?b/.+)', text) or re.fullmatch(r"(\S+) (.+)", text)
    return (unquote(match[1]), unquote(match[2])) if match else (text, text)


def read_hunk(reader: LineReader, *, in_begin_patch: bool = False) -> Hunk:
    """Read one hunk, from its `@@` line if it has one."""
    hunk = Hunk([], enclosed=in_begin_patch or bool(reader.fence), row=reader.at)
    while reader.peek().startswith("@@"):
        _read_numbers(reader.take(), hunk)
    unterminated = set()
    first = reader.at
    hunk.crlf = first in reader.crlf_rows and first - 1 not in reader.crlf_rows
    while not reader.done and not _at_boundary(reader, hunk, in_begin_patch):
        text = reader.take()
        if (cited := CITATIONS.match(text)) and text[cited.end() :].startswith((*"+-", *_SPACES)):
            # After the mark, it is judged like any other marker in the line.
            text = text[cited.end()] + cited[0] + text[cited.end() + 1 :]
            reader.found.cited = True
        if _NO_NEWLINE.fullmatch(text) and hunk.lines:
            unterminated.add(hunk.lines[-1].mark)
        else:
            hunk.lines += _lines(text)
    hunk.end_row = reader.at
    if reader.done and not hunk.enclosed:
        hunk.ends_reply = True
        hunk.ends_mid_line = reader.ends_mid_line and not unterminated
    hunk.at_end = bool(unterminated)
    if unterminated in ({ADDED}, {REMOVED}):
        hunk.final_newline = unterminated == {REMOVED}
    return hunk


def _read_numbers(line: str, hunk: Hunk) -> None:
    if match := _NUMBERS.match(line):
        hunk.numbers = HeaderNumbers(*(int(number or 1) for number in match.groups()))
    inside, _, after = line.lstrip("@").partition("@@")
    heading = after.strip() or ("" if re.match(r"\s*[-+]", inside) else inside.strip())
    if re.search(r"\w", heading):
        hunk.headings += (heading,)


def _lines(text: str) -> list[Line]:
    if text.startswith(ADDED):
        return [Line(ADDED, text[1:])]
    if text.startswith(REMOVED):
        mark, text = REMOVED, text[1:]
    elif text and text[0] in _SPACES:
        mark, text = KEPT, text[1:]
    else:
        mark = UNMARKED
    # Git takes a lone carriage return for part of a line. To Nova it ends one.
    return [Line(mark, part) for part in text.split("\r")]


def _at_boundary(reader: LineReader, hunk: Hunk, in_begin_patch: bool) -> bool:
    line = reader.peek()
    if line.startswith(("--- ", "+++ ")):
        return at_header(reader) and _is_header_not_content(reader, hunk)
    if not line or line[0] in " +-":
        return False
    if line.startswith("@@") or DIRECTIVE.match(line) or SEARCH.match(line):
        return True
    if at_header(reader) or OTHER_HEADER.match(line) or reader.at_closing_fence():
        return True
    if reader.fence or in_begin_patch:
        return False
    return bool(FENCE.match(line)) or (line[0] == "{" and '"protocol"' in line + reader.peek(1))


def _is_header_not_content(reader: LineReader, hunk: Hunk) -> bool:
    """`--- x` above `+++ y` may also remove the line `-- x` and add the line `++ y`."""
    first, second = _name(reader.peek()), _name(reader.peek(1))
    if first in _NOTHING or second in _NOTHING or first[:2] + second[:2] == "a/b/":
        return True
    paired = reader.peek().startswith("--- ") and reader.peek(reader.text_offset(1)).startswith(
        "+++ "
    )
    if paired and first == second:
        return True
    if hunk.numbers and len(hunk.old) < hunk.numbers.old_count and " " in first:
        return False
    return not paired or reader.peek(reader.text_offset(reader.text_offset(1) + 1)).startswith("@@")
