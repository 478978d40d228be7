"""Telling the model what has become of its patches and of the files that it has seen."""

from contextlib import suppress
from dataclasses import dataclass

from nova_core.agent.task import Task
from nova_core.changes.known import Known
from nova_core.chat.items import EarlierPatch, Note
from nova_core.errors import NovaError
from nova_core.history.step import SIDES, Step
from nova_core.history.timeline import Timeline
from nova_core.project.files import ProjectFiles
from nova_core.system.display import counted
from nova_core.system.records import sha256
from nova_core.tools.base import Job

_MOST_NAMED = 40
_OUTCOMES = {
    "PREPARED": "has not been applied, so the files are unchanged",
    "FAILED": "could not be written, so the files are unchanged",
    "APPLIED": "was applied",
    "REJECTED": "was rejected by the user, so the files are unchanged",
    "UNDONE": "was applied and then undone, so the files are as before it",
}


@dataclass
class Updates:
    timeline: Timeline
    files: ProjectFiles

    def tell_of_patches(self, job: Job) -> None:
        thread = job.thread
        own = {each.id: each for each in self.timeline.own("patch")} if thread.operations else {}
        changed = [
            own[op]
            for op, told in thread.operations.items()
            if op in own and own[op].status != told
        ]
        # In the order in which it happened: patches are undone from the newest back.
        undone = [each for each in reversed(changed) if each.status == "UNDONE"]
        for operation in undone + [each for each in changed if each.status != "UNDONE"]:
            if not thread.operations[operation.id]:
                thread.story.append(EarlierPatch(operation=operation.id))
            thread.operations[operation.id] = operation.status
            name = f'The patch "{operation.summary}" ({", ".join(operation.paths)})'
            job.outbox.add(Note(text=f"{name} {_OUTCOMES[operation.status]}.", lasting=True))
            if operation.status in ("APPLIED", "UNDONE"):
                _follow(thread.chat.known, operation)
            if operation.status == "APPLIED":
                self._tell_of_formatting(operation, job)

    def tell_of_rewinds(self, task: Task) -> bool:
        """Names of visible files only: a command's text may be the person's own, and private."""
        session, told = task.session, False
        for step in self.timeline.own("rewind", "redo"):
            if step.created_at < session.created_at or step.id in session.steering_taken:
                continue
            session.steering_taken.append(step.id)
            deed = "took back the last rewind"
            if step.kind == "rewind":
                steps = [
                    x for x in self.timeline.all("patch", "command") if x.id in step.takes_back
                ]
                deed = f"rewound the last {counted(len(steps), 'step')} (patches, commands)"
            files = self.timeline.whole([step])[0].files
            paths = [file.path for file in files if not (file.hidden or self.files.why(file.path))]
            more = f" and {len(paths) - _MOST_NAMED} more" if len(paths) > _MOST_NAMED else ""
            names = ", ".join(paths[:_MOST_NAMED]) + more or "no file"
            task.outbox.add(Note(text=f"The user {deed}, which changed {names}.", lasting=True))
            told = True
        return told

    def _tell_of_formatting(self, patch: Step, job: Job) -> None:
        steps = [step for step in self.timeline.standing("format") if step.part_of == patch.id]
        if paths := sorted({path for step in steps for path in step.paths}):
            job.outbox.add(Note(text=f"A formatter then changed: {', '.join(paths)}"))

    def tell_of_edits(self, job: Job) -> None:
        """A warning now saves the message that a stale patch would cost."""
        chat, changed, restored = job.thread.chat, [], []
        for path, known in (chat.first_read | chat.known).items():
            with suppress(NovaError):
                data = self.files.read(path)
                now, first = None if data is None else sha256(data), chat.first_read.get(path)
                if first and now == first.sha256:
                    restored += [path] if path not in chat.known or known.sha256 != now else []
                    chat.known[path] = first
                elif path in chat.known and now != known.sha256:
                    changed.append(path)
        if held := ", ".join(job.outbox.release_files()):
            job.outbox.add(Note(text=f"Given as they were before a command changed them: {held}"))
        if restored:
            job.outbox.add(Note(text=f"Back as you first read them: {', '.join(restored)}"))
        if changed:
            text = f"Changed since you read them; read again before patching: {', '.join(changed)}"
            job.outbox.add(Note(text=text))


def _follow(known: dict[str, Known], operation: Step) -> None:
    """The model wrote the change, so it knows the result as well as it knew the original."""
    before = dict(known)
    for file in operation.files:
        old, new = [file.sha256(side) for side in SIDES][
            :: 1 if operation.status == "APPLIED" else -1
        ]
        seen = before.get(file.renamed_from or file.path)
        if new is None:
            known.pop(file.path, None)
        elif seen and (seen.sha256 == old or file.renamed_from):
            known[file.path] = Known(sha256=new, whole=seen.whole)
        elif file.before is None and not file.renamed_from:
            known[file.path] = Known(sha256=new, whole=True)
