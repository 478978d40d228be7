"""Planning a patch: every new file is worked out in memory, or every fault is reported."""

import re

from nova_core.errors import PatchRefused
from nova_core.patching.changes import FileChange, Plan
from nova_core.patching.document import rewrite
from nova_core.patching.place.patched_files import Files
from nova_core.patching.place.planner import plan_edits
from nova_core.patching.read.reply import read_reply
from nova_core.patching.reversal import reverse

__all__ = ["FileChange", "Files", "Plan", "named_paths", "plan_patch", "reverse", "rewrite"]


def plan_patch(reply: str, files: Files, max_bytes: int) -> Plan:
    """Work out what a bare patch or a whole chat reply does. Raises PatchRefused."""
    if len(reply) > max_bytes or len(reply.encode(errors="replace")) > max_bytes:
        raise PatchRefused(
            f"The patch is over the limit of {max_bytes:,} bytes (maxPatchBytes). "
            "Send it in smaller parts."
        )
    edits, problems = read_reply(reply)
    if not edits and not problems:
        raise PatchRefused(
            "No patch was found. Send a unified diff, with `--- a/PATH` and `+++ b/PATH` above "
            "each file's hunks, in a fence of four backticks."
        )
    return plan_edits(edits, files, problems)


def named_paths(reply: str) -> list[str]:
    """The file names in a reply, unchecked, and without the `a/` and `b/` of a diff."""
    names = (
        re.sub(r"^[ab]/", "", name) if edit.prefixed else name
        for edit in read_reply(reply)[0]
        for name in (edit.old_name, edit.name)
        if name
    )
    return list(dict.fromkeys(filter(None, names)))
