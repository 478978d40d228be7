"""Planning a patch: every new file is worked out in memory, or every fault is reported."""

import re
from collections.abc import Sequence, Set

from nova_core.errors import Kept, PatchRefused, Problem
from nova_core.patching.changes import Plan
from nova_core.patching.choices import NO_CHOICES, Choices
from nova_core.patching.drafts import unmeant_rows
from nova_core.patching.kept import joined
from nova_core.patching.outcome import Outcome
from nova_core.patching.place.collisions import collisions
from nova_core.patching.place.patched_files import Files
from nova_core.patching.place.planner import EditPlanner
from nova_core.patching.read.prose import prose_to_show
from nova_core.patching.read.reply import read_reply

_NO_PATCH = Problem(
    "No patch was found. Send a unified diff, with `--- a/PATH` and `+++ b/PATH` above "
    "each file's hunks, in a fence of four backticks."
)


def plan_patch(
    reply: str,
    files: Files,
    max_bytes: int,
    *,
    root: str = "",
    kept: Sequence[Kept] = (),
    may_be_empty: bool = False,
    choices: Choices = NO_CHOICES,
) -> Plan:
    """Work out what a bare patch or a whole chat reply does. Raises PatchRefused.

    `root` is the project's folder, for absolute paths. `kept` comes from the last refusal.
    """
    if len(reply) > max_bytes or len(reply.encode(errors="replace")) > max_bytes:
        raise PatchRefused(
            f"The patch is over the limit of {max_bytes:,} bytes (maxPatchBytes). "
            "Send it in smaller parts.",
            kept=tuple(kept),
        )
    last = _outcome(reply, files, root, choices)
    if may_be_empty and last.problems == [("", _NO_PATCH)]:
        last.problems.clear()
    if not all(path for path, _ in last.problems):
        # A reply that is cut or unclear as a whole has no file that is surely good.
        raise PatchRefused(*dict.fromkeys(each for _, each in last.problems), kept=tuple(kept))
    earlier = [
        (each, _outcome(each.reply, files, root, choices) if each.good else Outcome())
        for each in kept
    ]
    whole, to_keep = joined(earlier, reply, last)
    problems = list(dict.fromkeys(problem for _, problem in whole.problems))
    if clashes := collisions([change.path for change in whole.changes]):
        raise PatchRefused(*problems, *clashes)
    if problems:
        raise PatchRefused(*problems, kept=to_keep)
    if not (whole.changes or may_be_empty):
        raise PatchRefused("The patch changes nothing: the files already read that way.")
    missing = tuple(path for each in to_keep for path in each.missing)
    carried = tuple(sorted({change.path for change in whole.changes} - last.good))
    notes = tuple(dict.fromkeys(note for _, note in whole.notes))
    return Plan(tuple(whole.changes), notes, whole.prose, missing, carried, to_keep)


def _outcome(
    reply: str, files: Files, root: str, choices: Choices, left_out: Set[int] = frozenset()
) -> Outcome:
    """`left_out` holds the rows of hunks that are only a draft or an alternative."""
    reading = read_reply(reply, choices)
    for edit in list(reading.edits) if left_out else ():
        rows = {hunk.row for hunk in edit.hunks} or {edit.rows.start}
        edit.hunks = [hunk for hunk in edit.hunks if hunk.row not in left_out]
        reading.edits[:] = [x for x in reading.edits if x is not edit or rows - left_out]
    planner = EditPlanner(files, root, reading)
    outcome, problems = planner.run(), reading.problems
    if not problems and not left_out:
        if isinstance(unmeant := unmeant_rows(reading, planner.used), Problem):
            problems = [unmeant]
        elif unmeant:
            return _outcome(reply, files, root, choices, unmeant)
    if not (problems or planner.used or outcome.problems):
        problems = [_NO_PATCH]
    outcome.problems[:0] = [("", problem) for problem in problems]
    outcome.notes[:0] = [("", repair) for repair in reading.repairs]
    outcome.prose = prose_to_show(reading)
    return outcome


def named_paths(reply: str) -> list[str]:
    """The file names in a reply, unchecked, and without the `a/` and `b/` of a diff."""
    names = (
        re.sub(r"^[ab]/", "", name) if edit.prefixed else name
        for edit in read_reply(reply).edits
        for name in (edit.old_name, edit.name)
        if name
    )
    return list(dict.fromkeys(filter(None, names)))
