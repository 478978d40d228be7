"""A signed record of the database's hash, which tells the user's registry from a clone's."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from nova_core.api import Untrusted, write_atomic
from nova_spec.registry.place import PLUGIN, Place

_SEAL, _FOUND = "registry", "found"


@dataclass(frozen=True)
class Seal:
    digests: tuple[str, ...] = ()
    """Two during a write: before and after."""
    unfinished: tuple[str, ...] | None = None
    """During a write, the artifacts whose files may lag behind the database."""


def read_seal(place: Place) -> Seal:
    """The database hashes that this user has signed."""
    records = {key: place.load(key) for key in (_SEAL, _FOUND)}
    digests = [digest for record in records.values() for digest in record.get("digests", ())]
    unfinished = records[_SEAL].get("unfinished")
    return Seal(tuple(digests), None if unfinished is None else tuple(unfinished))


def write_seal(
    place: Place, digests: Iterable[str], unfinished: Iterable[str] | None = None
) -> None:
    pending = None if unfinished is None else list(unfinished)
    place.save(_SEAL, {"digests": list(digests), "unfinished": pending})
    place.drop(_FOUND)


def ask_for_trust(place: Place, digest: str) -> Untrusted:
    """Leave an unsigned record for `nova trust` to sign: a clone may have brought none."""
    record = {"version": 1, "key": f"{PLUGIN}/{place.key(_FOUND)}", "data": {"digests": [digest]}}
    write_atomic(place.record_file(_FOUND), json.dumps(record))
    return Untrusted(
        "The registry in .nova_agents/spec was not written by your Nova: it came with the project,"
        " or its database was edited. Look it over with `nova spec status` and `nova spec log`,"
        " then run `nova trust` if you want Nova to act on it."
    )
