"""The good files of a task's refused patches, kept so that the model resends only the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nova_core.errors import Kept
from nova_core.outbound.gate import Cleared, Gate
from nova_core.project.files import ProjectFiles
from nova_core.state.folder import StateFolder
from nova_core.state.stored import Stored, foreign
from nova_core.system.records import read_record, write_record

_MOST_NAMED = 30


class KeptReplies(Stored):
    replies: list[Kept]


def what_to_resend(kept: Sequence[Kept]) -> str:
    """The instruction that ends a refusal."""
    if not (good := sorted(path for each in kept for path in each.good)):
        return "Send the whole patch again, with the hunks that were fine"
    missing = sorted(path for each in kept for path in each.missing)
    return (
        f"Nova has kept your changes to {_listed(good)}, and will add them to your next patch."
        f" Send only the other files again ({_listed(missing)}), each with all of its hunks. A"
        " file that you send replaces what was kept of it. To drop all that is kept and start"
        ' afresh, add "afresh": true to the JSON object'
    )


def _listed(paths: Sequence[str]) -> str:
    more = len(paths) - _MOST_NAMED
    return ", ".join(paths[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


@dataclass
class KeptFiles:
    state: StateFolder
    files: ProjectFiles

    def of(self, task_id: str) -> list[Kept]:
        path = self._path(task_id)
        if (record := read_record(path)) is None:
            return []
        if not self.state.signer.vouches_for(record):
            raise foreign(f"The kept part of a patch, in {path.name},")
        return KeptReplies.from_record(record, path).replies

    def keep(self, task_id: str, kept: Sequence[Kept]) -> None:
        if kept:
            record = self.state.signer.sign(KeptReplies(replies=list(kept)).to_record())
            write_record(self._path(task_id), record, mode=0o600)
        else:
            self.drop(task_id)

    def drop(self, task_id: str) -> None:
        self._path(task_id).unlink(missing_ok=True)

    def for_new_chat(self, task_id: str, gate: Gate, room: int) -> list[Cleared]:
        """A new chat never saw the refusal, and must know what will join its patch."""
        if not (kept := self.of(task_id)):
            return []
        told = f"An earlier patch for the task below was refused. {what_to_resend(kept)}."
        paths = [path for each in kept for path in (*each.good, *each.missing)]
        replies = "\n\n".join(each.reply for each in kept if each.good)
        may_quote = all(gate.may_quote(x) and not self.files.is_private(x) for x in paths)
        if len(replies) < room // 2 and may_quote:
            told += f" That patch:\n\n{replies}"
        return [gate.output("patch", told, self.files.texts(paths))]

    def _path(self, task_id: str) -> Path:
        return self.state.path("output", f"{task_id}.kept.json")
