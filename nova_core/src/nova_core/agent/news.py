"""Telling the model what has become of its patches and of the files that it has seen."""

from contextlib import suppress

from nova_core.agent.outbox import Outbox
from nova_core.agent.runtime import MAX_PATCHED_FILE_BYTES, Runtime
from nova_core.agent.sessions import Item, Known, Session
from nova_core.errors import NovaError
from nova_core.history.operations import OperationRecord
from nova_core.system.records import sha256

_OUTCOMES = {
    "PREPARED": "has not been applied, so the files are unchanged",
    "FAILED": "could not be written, so the files are unchanged",
    "APPLIED": "was applied",
    "REJECTED": "was rejected by the user, so the files are unchanged",
    "UNDONE": "was applied and then undone, so the files are as before it",
}


def tell_of_patches(runtime: Runtime, session: Session, outbox: Outbox) -> None:
    own = {each.id: each for each in runtime.history.operations.own()} if session.operations else {}
    for operation_id, told in session.operations.items():
        if (operation := own.get(operation_id)) is None or operation.status == told:
            continue
        session.operations[operation_id] = operation.status
        name = f'The patch "{operation.summary}" ({", ".join(operation.paths)})'
        if not told:
            session.story.append(Item(kind="patch", path=operation_id, title="An earlier patch"))
        outbox.note(f"{name} {_OUTCOMES[operation.status]}.", lasting=True)
        if operation.status in ("APPLIED", "UNDONE"):
            _follow(session.chat.known, operation)


def tell_of_edits(runtime: Runtime, session: Session, outbox: Outbox) -> None:
    """A warning now saves the message that a stale patch would cost."""
    changed = []
    for path, known in session.chat.known.items():
        with suppress(NovaError):
            data = runtime.files.read(path, MAX_PATCHED_FILE_BYTES)
            changed += [path] if data is None or sha256(data) != known.sha256 else []
    if changed:
        outbox.note(
            f"Changed since you read them; read again before patching: {', '.join(changed)}"
        )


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
