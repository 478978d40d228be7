"""What a chat adds to a patch on its way out is not code.

The lines that a patch quotes can be checked against the file, so they show the damage. What they
prove is undone in the added lines, with a note. What is suspect and unproved is refused.
"""

from collections.abc import Sequence

from nova_core.patching.place.chat_damage.checked_edit import CheckedEdit
from nova_core.patching.place.chat_damage.citations import undo_citations
from nova_core.patching.place.chat_damage.escaping import undo_escaping, undo_line_breaks
from nova_core.patching.place.chat_damage.stray_marks import (
    check_block_markers,
    check_controls,
    check_invisibles,
)
from nova_core.patching.read.line_reader import Reading

__all__ = ["CheckedEdit", "undo_chat_damage"]


def undo_chat_damage(edits: Sequence[CheckedEdit], reading: Reading) -> None:
    """Mend the edits in place. They are judged together, since one chat copied them all."""
    undo_citations(edits, reading)
    undo_line_breaks(edits)
    undo_escaping(edits)
    for edit in edits:
        check_controls(edit, from_json=reading.from_json)
        check_block_markers(edit)
        check_invisibles(edit)
