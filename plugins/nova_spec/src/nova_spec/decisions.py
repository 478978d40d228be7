"""What a person does to the documents: approve, reject, amend, or take an edit back."""

from collections.abc import Sequence
from pathlib import Path

from nova_core.api import NovaError, Paused, UsageError, read_text
from nova_spec import checkpoints, matrix
from nova_spec.contracts import REQUEST, Checkpoint
from nova_spec.documents import tidy
from nova_spec.exports import news
from nova_spec.exports.reading import unstamped
from nova_spec.registry.place import places
from nova_spec.registry.registry import Registry, user
from nova_spec.registry.states import State
from nova_spec.request import read_request

_EDIT_CHOICES = ("amend", "restore", "later")


def require_current(registry: Registry) -> None:
    news.require_none(registry)
    registry.require_own()


def decide(registry: Registry, action: str, name: str | None, comment: str) -> None:
    """Approve or reject all that is in review at the open checkpoint."""
    registry.workspace.refuse_inside_command(f"spec {action}")
    require_current(registry)
    if action == checkpoints.APPROVE:
        settle_edits(registry, ask=False)
    comment = _loggable(registry, comment)
    target = State.VALIDATED if action == checkpoints.APPROVE else State.REJECTED
    with registry.store.change():
        checkpoint = _open_checkpoint(registry, name)
        decided = registry.among(registry.contracts.reviewed_at(checkpoint), State.IN_REVIEW)
        for each in decided:
            registry.move(each.id, target, user(), comment)
        subject = ", ".join(f"{each.id} v{each.version}" for each in decided)
        checkpoints.log_decision(registry, action, subject, checkpoint, comment)
        matrix.record(registry)
    of = f" of {registry.name}" if len(places(registry.workspace)) > 1 else ""
    registry.workspace.person.show(f"{checkpoint.name}{of}: {user()} {target.label} {subject}.")


def amend(registry: Registry, name: str | None, comment: str, file: Path | None) -> None:
    """Return documents to draft, with a comment for the model or with the person's own text."""
    registry.workspace.refuse_inside_command("spec amend")
    require_current(registry)
    comment = _loggable(registry, comment)
    with registry.store.change():
        targets, entry = _targets(registry, name, file)
        texts = _new_texts(registry, targets, file)
        if not texts and REQUEST in targets:
            raise UsageError(
                "Edit your request file, or write the request anew in a .txt file, then:"
                " nova spec amend request --file FILE"
            )
        if not texts and not comment:
            raise UsageError("Say what should change with `--comment TEXT`, or edit the file.")
        note = f"About {entry}: {comment}" if entry and comment else comment
        impacted = _amend(registry, targets, texts, note)
    lines = [f"Amended{' with your text' if texts else ''}: {', '.join(texts or targets)}."]
    if impacted:
        lines.append(f"Impacted, and back in draft: {', '.join(impacted)}.")
    registry.workspace.person.show("\n".join(lines))


def restore(registry: Registry, name: str | None) -> None:
    """Put the registry's version back in place of an edit, which is kept aside."""
    registry.workspace.refuse_inside_command("spec restore")
    require_current(registry)
    with registry.store.change():
        wanted = registry.resolve(name)[0] if name else None
        edited = [each for each in registry.store.edits() if wanted in (None, each)]
        for artifact in edited:
            registry.store.write_file(artifact)
    done = f"Restored {', '.join(edited)}." if edited else "There is no edit to take back."
    registry.workspace.person.show(done)


def settle_edits(registry: Registry, *, ask: bool = True) -> None:
    """Nothing goes on while a file differs from the registry. Offer each edit as an amendment."""
    require_current(registry)
    person, store = registry.workspace.person, registry.store
    for artifact in store.edits():
        if not store.file(artifact).exists() or not _is_amendable(registry, artifact):
            with store.change():
                store.write_file(artifact)
            person.warn(f"{artifact} was deleted, or is Nova's to write. It is back as it was.")
            continue
        notice = f"{artifact} was edited outside Nova."
        answer = person.choose(f"{notice} Take it as an amendment?", _EDIT_CHOICES) if ask else None
        if answer not in ("amend", "restore"):
            raise Paused(
                f"{notice} `nova spec show {artifact} --diff` shows the edit. Take it as an"
                f" amendment with `nova spec amend {artifact}`, or set it aside with"
                f" `nova spec restore {artifact}`."
            )
        if answer == "amend":
            amend(registry, artifact, "", None)
        else:
            restore(registry, artifact)


def _loggable(registry: Registry, comment: str) -> str:
    return registry.workspace.redact(" ".join(comment.split())) if comment else ""


def _is_amendable(registry: Registry, artifact: str) -> bool:
    return artifact == REQUEST or artifact in registry.contracts.outputs


def _open_checkpoint(registry: Registry, name: str | None) -> Checkpoint:
    checkpoint = checkpoints.current(registry)
    if not checkpoint or checkpoints.status(registry, checkpoint) != "open":
        raise NovaError("No checkpoint is open. `nova spec status` says what comes next.")
    if name and name.upper() != checkpoint.name:
        raise NovaError(f"The open checkpoint is {checkpoint.name}, not {name}. Name it, or none.")
    return checkpoint


def _targets(
    registry: Registry, name: str | None, file: Path | None
) -> tuple[list[str], str | None]:
    contracts = registry.contracts
    checkpoint = next((c for c in contracts.checkpoints if c.name == (name or "").upper()), None)
    if name and not checkpoint:
        artifact, entry = registry.resolve(name)
        if not _is_amendable(registry, artifact):
            raise UsageError(f"Nova derives {artifact}. Amend what it is derived from.")
        return [registry.get(artifact).id], entry
    if file:
        raise UsageError("Name the document that --file replaces: nova spec amend ID --file FILE")
    if not name and (edited := _edited(registry)):
        return edited, None
    checkpoint = checkpoint or checkpoints.current(registry)
    if not checkpoint or not (found := registry.among(contracts.reviewed_at(checkpoint))):
        raise UsageError("No checkpoint is open. Name a document: nova spec amend requirements")
    return [each.id for each in found], None


def _edited(registry: Registry) -> list[str]:
    store = registry.store
    return [e for e in store.edits() if _is_amendable(registry, e) and store.file(e).exists()]


def _new_texts(registry: Registry, targets: Sequence[str], file: Path | None) -> dict[str, str]:
    """The person's own text for each target that has one."""
    paths = {each: registry.store.file(each) for each in _edited(registry) if each in targets}
    texts = {}
    for artifact, path in ({targets[0]: file} if file else paths).items():
        is_request_file = artifact == REQUEST and path.suffix.lower() != ".md"
        text = tidy(read_request(path)) if is_request_file else unstamped(read_text(path))[1]
        if not text.strip():
            raise NovaError(f"{path} is empty. Write the document, or run `nova spec restore`.")
        if text == registry.document(artifact).text:
            raise NovaError(f"{path} says the same as {artifact}. Change it first.")
        texts[artifact] = text
    return texts


def _amend(
    registry: Registry, targets: Sequence[str], texts: dict[str, str], comment: str
) -> list[str]:
    who, checkpoint = user(), checkpoints.current(registry)
    reviewed = registry.contracts.reviewed_at(checkpoint) if checkpoint else []
    # Amending what was under review answers the checkpoint, which must then be asked again.
    answered = registry.among(targets, State.IN_REVIEW, State.REJECTED)
    at = checkpoint if any(each.id in reviewed for each in answered) else None
    checkpoints.log_decision(registry, checkpoints.AMEND, ", ".join(targets), at, comment)
    impacted = registry.reopen(targets, who, comment or "Edited by hand")
    for each in registry.among(reviewed, State.REJECTED):
        registry.reopen([each.id], who, "Taken up again")
    for each in registry.among([*targets, *impacted]):
        registry.update(each.id, attempts=0)
        if each.id == REQUEST:
            registry.record(REQUEST, texts.get(REQUEST) or registry.document(REQUEST).text, who, "")
        elif each.id in texts:
            registry.write(each.id, texts[each.id], who)
            registry.update(each.id, by_hand=True)
            if not each.version or each.attempts:
                # The person has written what the model could not, from the sources as they are.
                registry.mark_current(each.id)
                registry.update(each.id, notes="")
        elif each.id in targets and not texts:
            notes = dict.fromkeys([*each.notes.splitlines(), comment])
            registry.update(each.id, notes="\n".join(notes))
    return impacted
