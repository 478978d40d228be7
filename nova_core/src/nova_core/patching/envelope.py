"""Reading the `*** Begin Patch` envelope."""

from nova_core.patching.blocks import SEARCH, read_block
from nova_core.patching.cursor import CUT_OFF, FENCE, Cursor
from nova_core.patching.edits import Action, FileEdit
from nova_core.patching.unified import DIRECTIVE, at_header, read_header, read_hunk

_ACTIONS = {
    **dict.fromkeys(("add", "create", "new"), Action.CREATE),
    **dict.fromkeys(("update", "modify", "edit"), Action.UPDATE),
    **dict.fromkeys(("delete", "remove"), Action.DELETE),
    "replace": Action.REPLACE,
}


def read_envelope(cursor: Cursor) -> None:
    """Read from the first directive to `*** End Patch`."""
    edit: FileEdit | None = None
    while not cursor.done:
        line = cursor.peek()
        if match := DIRECTIVE.match(line):
            cursor.take()
            if (match[1] or "").lower() == "end":
                return
            if match[2]:
                edit = _file_directive(cursor, edit, match[2].lower(), match[3].strip(" \t*`\"'"))
            elif not match[1] and edit and edit.hunks:
                edit.hunks[-1].at_end = True
        elif cursor.at_closing_fence() or (not _has_body(edit) and FENCE.match(line)):
            if cursor.fence and not _goes_on(cursor):
                break
            cursor.take()
        elif not line and (not edit or edit.action not in (Action.CREATE, Action.REPLACE)):
            cursor.take()
        else:
            edit = _read_body(cursor, edit)
    cursor.problems.append(CUT_OFF.format("`*** End Patch` is missing"))


def _has_body(edit: FileEdit | None) -> bool:
    return bool(edit and edit.hunks)


def _goes_on(cursor: Cursor) -> bool:
    """Whether the envelope goes on after this fence line, which is then out of place."""
    following = cursor.peek(cursor.gap(1))
    return not cursor.at_closing_fence() or bool(DIRECTIVE.match(following))


def _file_directive(cursor: Cursor, edit: FileEdit | None, verb: str, name: str) -> FileEdit | None:
    source, arrow, target = name.partition(" -> ")
    if verb in _ACTIONS:
        edit = FileEdit(name, _ACTIONS[verb])
    elif arrow:
        edit = FileEdit(target.strip(), Action.RENAME, source.strip())
    elif edit and edit.action is Action.UPDATE:
        edit.action, edit.old_name, edit.name = Action.RENAME, edit.name, name
        return edit
    else:
        cursor.problems.append(f"`*** Move to: {name}` must follow `*** Update File: OLD PATH`.")
        return edit
    cursor.edits.append(edit)
    return edit


def _read_body(cursor: Cursor, edit: FileEdit | None) -> FileEdit | None:
    if at_header(cursor):
        named = read_header(cursor)
        if not edit or edit.hunks or not named.name.endswith(edit.name):
            return named
        # A header that only repeats the directive above it.
        cursor.edits[:] = [other for other in cursor.edits if other is not named]
        return edit
    start = cursor.at
    hunk = read_block(cursor) if SEARCH.match(cursor.peek()) else read_hunk(cursor, enveloped=True)
    if cursor.at == start:
        cursor.take()
    elif not edit:
        cursor.problems.append("The envelope has lines before any `*** Update File: PATH`.")
    elif hunk:
        edit.hunks.append(hunk)
    return edit
