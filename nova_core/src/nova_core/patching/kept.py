"""Joining a reply that resends some files with the good files of the replies before it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from nova_core.errors import Kept
from nova_core.patching.changes import FileChange
from nova_core.patching.outcome import Outcome


def joined(
    earlier: Sequence[tuple[Kept, Outcome]], reply: str, last: Outcome
) -> tuple[Outcome, tuple[Kept, ...]]:
    """The whole change, and what to keep if it is refused. A later file replaces an earlier one."""
    whole = last
    sent = last.named | last.failed
    kept = [Kept(reply, tuple(sorted(last.good)), tuple(sorted(last.failed)))]
    for record, outcome in reversed(earlier):
        part = outcome.only(set(record.good) - outcome.with_linked({*sent, *record.missing}))
        missing = ({*record.good, *record.missing} - sent - part.good) | part.failed
        kept.insert(0, Kept(record.reply, tuple(sorted(part.good)), tuple(sorted(missing))))
        sent |= part.good | missing
        whole = replace(
            whole,
            changes=part.changes + whole.changes,
            notes=part.notes + whole.notes,
            problems=part.problems + whole.problems,
            prose="\n\n".join(dict.fromkeys(filter(None, [part.prose, whole.prose]))),
        )
    return whole, _worth_keeping(kept)


def failing(
    kept: Sequence[Kept], paths: Iterable[str], changes: Sequence[FileChange]
) -> tuple[Kept, ...]:
    """What is kept once `paths` have failed a later check. A rename's two names fail together."""
    failed = set(paths)
    for change in changes:
        if change.renamed_from and failed & (names := {change.path, change.renamed_from}):
            failed |= names
    return _worth_keeping(
        [
            Kept(
                each.reply,
                tuple(path for path in each.good if path not in failed),
                tuple(sorted({*each.missing, *failed.intersection(each.good)})),
            )
            for each in kept
        ]
    )


def _worth_keeping(kept: Sequence[Kept]) -> tuple[Kept, ...]:
    useful = any(each.good for each in kept)
    return tuple(each for each in kept if useful and (each.good or each.missing))
