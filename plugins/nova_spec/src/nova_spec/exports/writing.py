"""Putting a feature's validated work into the project, as a patch."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from nova_core.api import NovaError, UsageError
from nova_spec import decisions, matrix
from nova_spec.contracts import REQUEST
from nova_spec.exports import taking
from nova_spec.exports.contents import MANIFEST, Built, Manifest, Stamp
from nova_spec.exports.reading import read_export
from nova_spec.registry.registry import Registry
from nova_spec.registry.repository import relative_path
from nova_spec.registry.rows import Artifact, Decision
from nova_spec.registry.states import State
from nova_spec.trace import Trace


def export(registry: Registry, folder: Path, *, confirmed: bool) -> None:
    workspace = registry.workspace
    decisions.settle_edits(registry)
    place = _inside(workspace.root, folder)
    documents = registry.among([REQUEST, *registry.contracts.outputs])
    validated = [each for each in documents if each.state is State.VALIDATED]
    if not any(each.id != REQUEST for each in validated):
        raise NovaError("No document is validated yet. Approve a checkpoint first.")
    if others := [each.id for each in documents if each not in validated]:
        workspace.person.warn(f"Not validated, so not exported: {', '.join(others)}.")
    place, trace = _free_folder(registry, place), Trace(registry)
    # Excel reads UTF-8 only after a BOM. A file that exists keeps its own.
    mark = "" if (workspace.root / place / "trace/matrix.csv").exists() else "\ufeff"
    texts = {relative_path(each.id): _stamped(registry, each) for each in validated} | {
        MANIFEST: _manifest(registry, trace, validated),
        "trace/matrix.md": matrix.as_markdown(trace),
        "trace/matrix.csv": mark + matrix.as_csv(trace),
        "trace/matrix.mmd": matrix.as_mermaid(trace),
    }
    files = {(place / name).as_posix(): text for name, text in texts.items()}
    if not (operation := workspace.prepare(files, f"Export the documents to {place.as_posix()}")):
        workspace.person.show(f"{place.as_posix()} is up to date.")
    elif workspace.offer(operation.id, confirmed=confirmed).status == "PREPARED":
        workspace.person.tell(f"Nothing is written yet. To write it: nova apply {operation.id}")


def _inside(root: Path, folder: Path) -> Path:
    """`folder` is relative to the project, like every path in a patch."""
    path = Path(os.path.abspath(root / str(folder).replace("\\", "/")))
    for spelling in (path, path.resolve()):
        if spelling.is_relative_to(root):
            return spelling.relative_to(root)
    raise UsageError(f"{folder} is outside the project. Name a folder in it, such as docs/spec.")


def _free_folder(registry: Registry, folder: Path) -> Path:
    """One feature never overwrites another's export."""
    there = read_export(registry.workspace, folder.as_posix())
    if not there or taking.owner(there, [registry]):
        return folder
    inner = _free_folder(registry, folder / registry.name)
    registry.workspace.person.tell(
        f"{there.folder} holds {there.name}, so this feature goes to {inner.as_posix()}."
    )
    return inner


def _stamped(registry: Registry, artifact: Artifact) -> str:
    # A database that was edited by hand, and then trusted, may lack these two.
    facts = {"validated_at": artifact.modified_at, "validated_by": "unknown"}
    stamp = Stamp.model_validate(facts | artifact.model_dump(exclude_none=True))
    return stamp.above(registry.document(artifact.id).text)


def _manifest(registry: Registry, trace: Trace, validated: list[Artifact]) -> str:
    drafts = registry.among(registry.contracts.outputs, State.DRAFT)
    manifest = Manifest(
        name=registry.name,
        validated={each.id: each.sha256 for each in validated},
        amendments={each.id: each.notes for each in drafts if each.notes},
        decisions=registry.db.select(Decision),
        built=list(_built(trace)),
    )
    return json.dumps(manifest.model_dump(mode="json"), indent=1, ensure_ascii=False) + "\n"


def _built(trace: Trace) -> Iterator[Built]:
    for task in (each for tasks in trace.implementations.values() for each in tasks):
        patches = trace.patches.of(task)
        applied = [each for each in patches if each.status == "APPLIED"]
        if applied or (task.session and not patches):
            yield Built(
                task=task.key, requirement=task.requirement, chain=task.chain, patches=applied
            )
