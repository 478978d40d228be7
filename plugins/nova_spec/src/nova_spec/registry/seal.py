"""A signed record of the database's hash, which tells the user's registry from a clone's."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from nova_core.api import Untrusted, Workspace, write_atomic

PLUGIN = "spec"
_SEAL, _FOUND = "registry", "found"


@dataclass(frozen=True)
class Seal:
    digests: tuple[str, ...] = ()
    """Two during a write: before and after."""
    unfinished: tuple[str, ...] | None = None
    """During a write, the artifacts whose files may lag behind the database."""


def read_seal(workspace: Workspace) -> Seal:
    """The database hashes that this user has signed. A record signed by another counts as empty."""
    records = {}
    for key in (_SEAL, _FOUND):
        try:
            records[key] = workspace.load(PLUGIN, key) or {}
        except Untrusted:
            records[key] = {}
    digests = [digest for record in records.values() for digest in record.get("digests", ())]
    unfinished = records[_SEAL].get("unfinished")
    return Seal(tuple(digests), None if unfinished is None else tuple(unfinished))


def write_seal(
    workspace: Workspace, digests: Iterable[str], unfinished: Iterable[str] | None = None
) -> None:
    pending = None if unfinished is None else list(unfinished)
    workspace.save(PLUGIN, _SEAL, {"digests": list(digests), "unfinished": pending})
    workspace.storage(PLUGIN, "records", f"{_FOUND}.json").unlink(missing_ok=True)


def ask_for_trust(workspace: Workspace, digest: str) -> Untrusted:
    """Leave an unsigned record for `nova trust` to sign: a clone may have brought none."""
    record = {"version": 1, "key": f"{PLUGIN}/{_FOUND}", "data": {"digests": [digest]}}
    write_atomic(workspace.storage(PLUGIN, "records", f"{_FOUND}.json"), json.dumps(record))
    return Untrusted(
        "The registry in .nova_agents/spec was not written by your Nova: it came with the project,"
        " or its database was edited. Look it over with `nova spec status` and `nova spec log`,"
        " then run `nova trust` if you want Nova to act on it."
    )
