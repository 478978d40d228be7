"""Characters that a chat writes in another form, and spaces that it puts at each line's end."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nova_core.patching.edits import match_key
from nova_core.patching.place.chat_damage.checked_edit import CheckedEdit
from nova_core.patching.source_text import CODE, is_markup_file, is_prose_file, regions

_MOST_LAYERS = 3
_LINE_BREAK = re.compile(r"[ \xa0]{2}$")


@dataclass(frozen=True)
class _Escaping:
    name: str
    escape: re.Pattern[str]
    plain: Callable[[str], str]
    suspect: re.Pattern[str]
    """What is never meant outside a string or a comment."""
    always: str = ""
    """Characters that it never leaves as they are."""

    def undo(self, text: str) -> str:
        return self.escape.sub(lambda match: self.plain(match[0]), text)

    def is_thorough(self, lines: Sequence[str]) -> bool:
        """A chat escapes a character everywhere. An author escapes it only where needed."""
        text = "\n".join(lines)
        escaped = {*self.always, *(self.plain(x[0]).strip() for x in self.escape.finditer(text))}
        return escaped.isdisjoint(self.escape.sub("", text))


_ESCAPINGS = (
    _Escaping(
        "HTML escaping",
        re.compile(r"&(?:amp|lt|gt|quot|apos|nbsp|#0?\d\d|#x[2-7][0-9a-fA-F]);"),
        lambda escape: html.unescape(escape).replace("\xa0", " "),
        re.compile(r"&(?:amp|lt|gt|quot|#0?39|#x27);"),
        always="<&",
    ),
    _Escaping(
        "`\\u` escaping",
        re.compile(r"\\u00[2-7][0-9a-fA-F]"),
        lambda escape: chr(int(escape[2:], 16)),
        re.compile(r"\\u00(?:2[267]|3[c-eC-E])"),
    ),
    _Escaping(
        "double escaping",
        re.compile(r"""\\["'\\/]|(?:^|(?<=\\t))\\t""", re.MULTILINE),
        lambda escape: "\t" if escape == "\\t" else escape[1],
        re.compile(r'(?:(?<=[(\[=,:])|(?<=[=,:] ))\\"|^\\t'),
    ),
    _Escaping(
        "Markdown escaping",
        re.compile(r"\\[_*\[\]#<>`~|$&=+!\\-]"),
        lambda escape: escape[1],
        re.compile(r"(?<=[A-Za-z])\\_[A-Za-z]|\\_\\_"),
    ),
    _Escaping(
        "curling of quotes",
        re.compile("[“”„‘’]"),
        lambda curly: "'" if curly in "‘’" else '"',
        re.compile(r"(?:(?<=\w[(\[])|(?<==)|(?<== )|(?<=return ))[“„‘]"),
    ),
)


def undo_escaping(edits: Sequence[CheckedEdit]) -> None:
    for escaping in _ESCAPINGS:
        for _ in range(_MOST_LAYERS):
            if not _undo_one_layer(escaping, edits):
                break


def _undo_one_layer(escaping: _Escaping, edits: Sequence[CheckedEdit]) -> bool:
    holders = [edit for edit in edits if edit.holds(escaping.escape)]
    proving = [edit for edit in holders if _proves(escaping, edit)]
    everywhere = proving and escaping.is_thorough([x for edit in edits for x in edit.marked])
    for edit in holders:
        line = next(filter(escaping.escape.search, edit.added), None)
        meant = not escaping.is_thorough(edit.marked) or any(
            escaping.escape.search(text) and edit.in_file(text) for text in edit.marked
        )
        undo = bool((edit in proving and not (line and meant)) or (everywhere and not meant))
        doubted = line and (
            edit in proving or (not meant and (proving or _suspect(escaping, edit)))
        )
        if line and doubted and not undo:
            undo = edit.is_chats(
                f"may hold {escaping.name} that the chat added, and the patch doesn't show "
                "whether it is meant. Write each character plainly. If it is meant, add a context "
                "line that has the plain character. See:",
                line,
            )
        if undo or edit in proving:
            edit.rewrite(escaping.undo, added=False)
        if undo:
            edit.rewrite(escaping.undo, added=True)
            edit.notes.append(f"the chat's {escaping.name} was undone")
    return bool(proving)


def _proves(escaping: _Escaping, edit: CheckedEdit) -> bool:
    """Whether a line is in the file only once it is unescaped."""
    lines = edit.quoted
    if edit.edit.is_whole:
        # Here such a line may also be the very change.
        may_show = not is_prose_file(edit.edit.name) and escaping.is_thorough(edit.added)
        lines = edit.added if may_show else []
    for text in filter(escaping.escape.search, lines):
        for _ in range(0 if edit.in_file(text) else _MOST_LAYERS):
            if edit.in_file(text := escaping.undo(text)) and match_key(text):
                return True
    return False


def _suspect(escaping: _Escaping, edit: CheckedEdit) -> bool:
    name, added = edit.edit.name, edit.added
    if is_markup_file(name) or is_prose_file(name):
        return (
            any(re.match(r"\s*&lt;[\w!?/].*&gt;$", line) for line in added) and edit.edit.is_whole
        )
    return any(
        marks[match.start()] == CODE and match[0] not in edit.file_text
        for line, marks in zip(added, regions(name, added), strict=True)
        for match in escaping.suspect.finditer(line)
    )


def undo_line_breaks(edits: Sequence[CheckedEdit]) -> None:
    """Two spaces end every line of the hunks, and the file's lines don't have them."""
    padded = [
        edit
        for edit in edits
        if (lines := list(filter(str.strip, edit.marked)))
        and all(map(_LINE_BREAK.search, lines[:-1] or lines))
    ]
    if not any(map(_gained_spaces, padded)):
        return
    for edit in padded:
        if _gained_spaces(edit) or not any(map(str.strip, edit.quoted)):
            edit.rewrite(lambda text: _LINE_BREAK.sub("", text), added=True)
            edit.notes.append("two spaces at the end of every line came from the chat: left out")


def _gained_spaces(edit: CheckedEdit) -> bool:
    lines = edit.added if edit.edit.is_whole else edit.quoted
    padded = {text.strip() for text in lines if text.strip() and _LINE_BREAK.search(text)}
    real = [line for line in edit.file_lines if line.strip() in padded]
    return bool(real) and not any(map(_LINE_BREAK.search, real))
