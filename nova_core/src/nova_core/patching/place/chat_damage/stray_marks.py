"""Control characters and patch markers among added lines. Neither can be undone with certainty."""

import re

from nova_core.patching.edits import REMOVED
from nova_core.patching.place.chat_damage.checked_edit import CheckedEdit
from nova_core.patching.source_text import CODE, QUOTED, is_prose_file, regions

# Nobody types a backspace, or a form feed within a line: they were `\b` and `\f`.
_NEVER_MEANT = re.compile(r"[\b]|(?<=\S)\f|\f(?=\S)")
_ANY_CONTROL = re.compile(r"[\x01-\b\v\r\x0e-\x1f]|(?<=[^\t])\t")
_INVISIBLE = re.compile("[\u200b\u2060]")
_TABLES = (".tsv", ".tab", ".txt", ".csv", ".dat")
# Each marker, and the one that comes with it in a file that shows such a block on purpose.
_PAIRS = [
    (re.compile(marker), re.compile(partner, re.MULTILINE))
    for marker, partner in (
        (r"<{5,9} ?(?:SEARCH|ORIGINAL)", r">{5,9}"),
        (r"(?:>{5,9}|\+{5,9})(?: ?(?:REPLACE|UPDATED))?", r"<{5,9}|-{5,9} ?SEARCH"),
        (r"={7}|-{7}|:(?:start|end)_line: ?\d+", r"<{5,9}|-{5,9} ?SEARCH"),
        (r"\*{3} (?:End Patch|End of File|(?:Add|Update|Delete) File: .*)", r"\*{3} Begin Patch"),
        (r"\\ No newline at end of file", r"^@@"),
        (r"</(?:diff|patch|content|file|replace_in_file|write_to_file|apply_diff)>", r"<[a-z]"),
    )
]
_UNDERLINES = ("=======", "-------")


def check_controls(edit: CheckedEdit, *, from_json: bool) -> None:
    """In a JSON string, the `\\t` of `out\\temp` is a tab unless its backslash is doubled."""
    for line in edit.added:
        found = list(_NEVER_MEANT.finditer(line))
        if from_json:
            found += [m for m in _ANY_CONTROL.finditer(line) if not _is_layout(edit, m)]
        for match in found:
            if match[0] not in edit.file_text or match[0] == "\t":
                edit.refuse(
                    f"would gain the control character U+{ord(match[0]):04X}, which is what a "
                    "backslash becomes in JSON if it isn't doubled. Send the patch in a code "
                    "block outside the JSON. See:",
                    line.replace(match[0], match[0].encode("unicode_escape").decode()),
                )


def check_invisibles(edit: CheckedEdit) -> None:
    """In a string or a comment one may be meant. In code it can't be."""
    name, added = edit.edit.name, edit.added
    if edit.holds(_INVISIBLE) and not is_prose_file(name) and not _INVISIBLE.search(edit.file_text):
        for line, marks in zip(added, regions(name, added), strict=True):
            if any(marks[match.start()] == CODE for match in _INVISIBLE.finditer(line)):
                shown = _INVISIBLE.sub("<here>", line)
                edit.refuse("would gain an invisible character. Send the line without it:", shown)


def _is_layout(edit: CheckedEdit, match: re.Match[str]) -> bool:
    """Whether it is a tab that indents, or that sets columns apart."""
    line, name = match.string, edit.edit.name
    if match[0] != "\t":
        return False
    if not line[: match.start()].strip() or name.lower().endswith(_TABLES):
        return True
    region = regions(name, [line])[0][match.start()]
    if region != QUOTED and not re.match(r"[a-z]", line[match.end() :]):
        return True
    return region != QUOTED and bool(re.search(r"\S\t", edit.file_text))


def check_block_markers(edit: CheckedEdit) -> None:
    name = edit.edit.name
    for hunk in edit.edit.hunks:
        lines = [line for line in hunk.lines if line.mark != REMOVED]
        for index, line in enumerate(lines):
            text = line.text.rstrip()
            if not edit.is_added(line) or text[:1].isalnum() or text[:1].isspace():
                continue
            partner = next((other for marker, other in _PAIRS if marker.fullmatch(text)), None)
            if not partner or partner.search("\n".join([*edit.marked, edit.file_text])):
                continue
            title = lines[index - 1].text.strip() if index else ""
            if text in _UNDERLINES:
                in_code = regions(name, hunk.new)[index][0] == CODE
                if is_prose_file(name) or not in_code or re.fullmatch(r"[\w ]{1,7}", title):
                    continue
            if not edit.in_file(text):
                edit.refuse("would gain a patch's marker as a line. Send it without:", text)
