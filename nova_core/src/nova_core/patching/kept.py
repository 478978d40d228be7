"""Joining a reply that resends some files with the good files of the replies before it."""

from collections.abc import Sequence
from dataclasses import replace

from nova_core.errors import Kept
from nova_core.patching.outcome import Outcome


def joined(
    earlier: Sequence[tuple[Kept, Outcome]], reply: str, last: Outcome
) -> tuple[Outcome, tuple[Kept, ...]]:
    """The whole change, and what to keep if it is refused. A later file replaces an earlier one."""
    whole = last
    sent = last.named | last.failed
    kept = [Kept(reply, tuple(sorted(last.good)), tuple(sorted(last.failed)))]
    for record, outcome in reversed(earlier):
        part = outcome.only(set(record.good) - outcome.with_linked(sent))
        missing = ({*record.good, *record.missing} - sent - part.good) | part.failed
        kept.insert(0, Kept(record.reply, tuple(sorted(part.good)), tuple(sorted(missing))))
        sent |= part.good | missing
        carried = [(path, f"{path}: carried over from an earlier reply.") for path in part.good]
        whole = replace(
            whole,
            changes=part.changes + whole.changes,
            notes=sorted(carried) + part.notes + whole.notes,
            problems=part.problems + whole.problems,
            prose="\n\n".join(dict.fromkeys(filter(None, [part.prose, whole.prose]))),
        )
    useful = any(record.good for record in kept)
    return whole, tuple(record for record in kept if useful and (record.good or record.missing))
