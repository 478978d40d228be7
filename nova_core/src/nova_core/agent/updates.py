"""Telling the model what has become of its patches and of the files that it has seen."""

from contextlib import suppress
from dataclasses import dataclass

from nova_core.agent.task import Task
from nova_core.chat.items import EarlierPatch, Note
from nova_core.errors import NovaError
from nova_core.history.operations import OperationRecord, Operations
from nova_core.project.files import ProjectFiles
from nova_core.project.known import Known
from nova_core.system.records import sha256

_OUTCOMES = {
    "PREPARED": "has not been applied, so the files are unchanged",
    "FAILED": "could not be written, so the files are unchanged",
    "APPLIED": "was applied",
    "REJECTED": "was rejected by the user, so the files are unchanged",
    "UNDONE": "was applied and then undone, so the files are as before it",
}


@dataclass
class Updates:
    operations: Operations
    files: ProjectFiles

    def tell_of_patches(self, task: Task) -> None:
        session = task.session
        own = {each.id: each for each in self.operations.own()} if session.operations else {}
        for operation_id, told in session.operations.items():
            if (operation := own.get(operation_id)) is None or operation.status == told:
                continue
            session.operations[operation_id] = operation.status
            name = f'The patch "{operation.summary}" ({", ".join(operation.paths)})'
            if not told:
                session.story.append(EarlierPatch(operation=operation_id))
            task.outbox.add(Note(text=f"{name} {_OUTCOMES[operation.status]}.", lasting=True))
            if operation.status in ("APPLIED", "UNDONE"):
                _follow(session.chat.known, operation)

    def tell_of_edits(self, task: Task) -> None:
        """A warning now saves the message that a stale patch would cost."""
        changed = []
        for path, known in task.session.chat.known.items():
            with suppress(NovaError):
                data = self.files.read(path)
                changed += [path] if data is None or sha256(data) != known.sha256 else []
        if changed:
            text = f"Changed since you read them; read again before patching: {', '.join(changed)}"
            task.outbox.add(Note(text=text))


def _follow(known: dict[str, Known], operation: OperationRecord) -> None:
    """The model wrote the change, so it knows the result as well as it knew the original."""
    before = dict(known)
    for file in operation.files:
        old, new = (file.before, file.after)[:: 1 if operation.status == "APPLIED" else -1]
        seen = before.get(file.renamed_from or file.path)
        if new is None:
            known.pop(file.path, None)
        elif seen and (seen.sha256 == old or file.renamed_from):
            known[file.path] = Known(sha256=new, whole=seen.whole)
        elif file.before is None and not file.renamed_from:
            known[file.path] = Known(sha256=new, whole=True)
