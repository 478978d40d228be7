"""Reading the format that runs from `*** Begin Patch` to `*** End Patch`."""

from nova_core.patching.edits import Action, FileEdit
from nova_core.patching.read.line_reader import LineReader
from nova_core.patching.read.search_replace import SEARCH, read_search_replace
from nova_core.patching.read.unified_diff import DIRECTIVE, at_header, read_header, read_hunk
from nova_core.system.display import FENCE

_ACTIONS = {
    **dict.fromkeys(("add", "create", "new"), Action.CREATE),
    **dict.fromkeys(("update", "modify", "edit"), Action.UPDATE),
    **dict.fromkeys(("delete", "remove"), Action.DELETE),
    "replace": Action.REPLACE,
}


def read_begin_patch(reader: LineReader) -> None:
    """Read from the first directive to `*** End Patch`."""
    edit: FileEdit | None = None
    while not reader.done:
        line = reader.peek()
        if match := DIRECTIVE.match(line):
            reader.take()
            if (match[1] or "").lower() == "end":
                return
            if match[2]:
                edit = _file_directive(reader, edit, match[2].lower(), match[3].strip(" \t*`\"'"))
            elif not match[1] and edit and edit.hunks:
                edit.hunks[-1].at_end = True
        elif reader.at_closing_fence() or (not (edit and edit.hunks) and FENCE.match(line)):
            # A closing fence ends the patch, unless a directive follows it.
            if reader.at_closing_fence() and not DIRECTIVE.match(
                reader.peek(reader.text_offset(1))
            ):
                break
            reader.take()
        elif not line and (not edit or edit.action not in (Action.CREATE, Action.REPLACE)):
            reader.take()
        else:
            edit = _read_body(reader, edit)
    reader.report_cut_off("`*** End Patch` is missing")


def _file_directive(
    reader: LineReader, edit: FileEdit | None, verb: str, name: str
) -> FileEdit | None:
    source, arrow, target = name.partition(" -> ")
    if verb in _ACTIONS:
        edit = FileEdit(name, _ACTIONS[verb])
    elif arrow:
        edit = FileEdit(target.strip(), Action.RENAME, source.strip())
    elif edit and edit.action is Action.UPDATE:
        edit.action, edit.old_name, edit.name = Action.RENAME, edit.name, name
        return edit
    else:
        reader.report(f"`*** Move to: {name}` must follow `*** Update File: OLD PATH`.")
        return edit
    edit.rows = range(reader.at - 1, reader.at)
    reader.found.edits.append(edit)
    return edit


def _read_body(reader: LineReader, edit: FileEdit | None) -> FileEdit | None:
    if at_header(reader):
        named = read_header(reader)
        if not edit or edit.hunks or not named.name.endswith(edit.name):
            return named
        # A header that only repeats the directive above it.
        reader.found.edits[:] = [other for other in reader.found.edits if other is not named]
        return edit
    start = reader.at
    hunk = (
        read_search_replace(reader)
        if SEARCH.match(reader.peek())
        else read_hunk(reader, in_begin_patch=True)
    )
    if reader.at == start:
        reader.take()
    elif not edit:
        reader.report("The envelope has lines before any `*** Update File: PATH`.")
    elif hunk:
        edit.hunks.append(hunk)
    return edit
