"""Finding the exports among a project's files, and telling which approvals they bear out."""

import csv
import io
import json
import posixpath
import re
from collections.abc import Iterator, Mapping

from pydantic import ValidationError

from nova_core.api import NovaError, Workspace, check_version, read_text, split_front_matter
from nova_spec.contracts import REQUEST, Contracts, Options
from nova_spec.documents import Document, tidy
from nova_spec.exports.contents import (
    FORMAT,
    MANIFEST,
    Built,
    Export,
    Exported,
    Manifest,
    Patch,
    Stamp,
)
from nova_spec.footprints import Footprint
from nova_spec.names import name_for
from nova_spec.registry.repository import relative_path
from nova_spec.registry.store import sha256

_MAX_BYTES = 64 * 1024 * 1024


def find_exports(workspace: Workspace) -> list[Export]:
    """Newest first. One that can't be read is left out, with a warning."""
    request, found = f"/{relative_path(REQUEST)}", []
    for path in (each for each in workspace.files() if f"/{each}".endswith(request)):
        try:
            found.append(read_export(workspace, f"/{path}".removesuffix(request)[1:] or "."))
        except NovaError as error:
            workspace.person.warn(f"An export is left out. {error}")
    return sorted(filter(None, found), key=lambda each: -each.newest)


def read_export(workspace: Workspace, folder: str) -> Export | None:
    kinds = Contracts(Options()).kinds
    manifest = _manifest(workspace, _path(folder, MANIFEST))
    documents: dict[str, Exported] = {}
    for kind in (each for each in kinds.values() if each.sources or each.id == REQUEST):
        if text := _text(workspace, path := _path(folder, relative_path(kind.id))):
            stamp, text = unstamped(text)
            stamp = stamp if stamp and stamp.id == kind.id else None
            sources = [documents.get(each) for each in kind.sources]
            documents[kind.id] = _judged(path, text, stamp, sources, manifest)
    if not (request := documents.get(REQUEST)) or not (request.stamp or manifest):
        return None
    if manifest:
        return Export(folder, manifest.name, documents, manifest, manifest.built)
    name = name_for(Document(kinds[REQUEST], request.text).title)
    return Export(folder, name, documents, None, list(_built_by_matrix(workspace, folder)))


def unstamped(text: str) -> tuple[Stamp | None, str]:
    """A document's stamp, if it has a sound one, and its text."""
    head, body = split_front_matter(tidy(text)) or ("", None)
    if body is None or "sha256" not in head:
        return None, tidy(text)
    import yaml

    try:
        return Stamp.model_validate(yaml.load(head, yaml.BaseLoader)), tidy(body)
    except (yaml.YAMLError, ValidationError, RecursionError):
        return None, tidy(body)


def _judged(
    path: str,
    text: str,
    stamp: Stamp | None,
    sources: list[Exported | None],
    manifest: Manifest | None,
) -> Exported:
    digest = sha256(text)
    listed = manifest.validated.get(stamp.id) if manifest and stamp else None
    if not stamp or digest != stamp.sha256 or listed not in (None, digest):
        return Exported(path, text, stamp, edited=True, approved=False)
    stamps = [each.stamp for each in sources if each and each.approved and each.stamp]
    # Without a list: amending a source reopens a document, so it must be the later one approved.
    current = listed if manifest else all(s.validated_at <= stamp.validated_at for s in stamps)
    approved = bool(current) and len(stamps) == len(sources)
    return Exported(path, text, stamp, edited=False, approved=approved)


def _path(folder: str, name: str) -> str:
    return posixpath.normpath(f"{folder}/{name}")


def _text(workspace: Workspace, path: str) -> str:
    file = workspace.root / path
    if not file.is_file():
        return ""
    if not file.resolve().is_relative_to(workspace.root.resolve()):
        raise NovaError(f"{path} leads out of the project. Remove the link.")
    return read_text(file, _MAX_BYTES)


def _manifest(workspace: Workspace, path: str) -> Manifest | None:
    if not (text := _text(workspace, path)):
        return None
    try:
        data = json.loads(text)
        check_version(data if isinstance(data, dict) else {}, path, FORMAT)
        return Manifest.model_validate(data)
    except ValidationError as error:
        cause = f"{'.'.join(map(str, error.errors()[0]['loc']))}: {error.errors()[0]['msg']}"
    except (ValueError, RecursionError) as error:
        cause = "it has a merge conflict" if "\n<<<<<<<" in f"\n{text}" else str(error)
    raise NovaError(f"{path} is damaged ({cause}). Take a whole version of it from Git.")


def _built_by_matrix(workspace: Workspace, folder: str) -> Iterator[Built]:
    """An older export names the patches and their files, and holds nothing of their lines."""
    text = _text(workspace, _path(folder, "trace/matrix.csv"))
    try:
        rows: list[Mapping[str, str]] = list(csv.DictReader(io.StringIO(text), restval=""))
    except csv.Error:
        return
    visible = set(workspace.files())
    for row in rows:
        if not (ids := re.findall(r"(\S+) APPLIED(?! \(outdated)", row.get("Operation", ""))):
            continue
        paths = row.get("Files", "").split(", ")
        # The patch itself may have deleted some.
        present = [each for each in paths if each in visible] or paths
        tests = row.get("Tests", "").rpartition(", ")[2]
        footprints = [Footprint(path=each) for each in present]
        patch = Patch(id=ids[-1], paths=paths, tests=tests, footprints=footprints)
        yield Built(task=ids[-1], requirement=row.get("Requirement", ""), chain="", patches=[patch])
