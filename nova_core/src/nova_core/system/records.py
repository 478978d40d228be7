"""Versioned JSON files, and the signature that tells this user's records from a clone's."""

import hashlib
import hmac
import json
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nova_core.errors import ConfigError, NovaError
from nova_core.system.files import read_text, write_atomic
from nova_core.system.home import nova_home

if TYPE_CHECKING:
    from filelock import BaseFileLock

FORMAT = 1
MAX_RECORD_BYTES = 128 * 1024 * 1024
Record = dict[str, Any]


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def fingerprint(value: object) -> str:
    """The hash of any JSON value, whatever the order of its keys."""
    return sha256(json.dumps(value, sort_keys=True, default=str).encode())


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    """An id that sorts by time and is safe as a file name."""
    return f"{now():%Y%m%d-%H%M%S}-{os.urandom(3).hex()}"


def check_version(record: Mapping[str, Any], source: str | Path, known: int = FORMAT) -> None:
    """Refuse a record whose `version` is above `known`. The error names it as `source`."""
    version = record.get("version")
    if isinstance(version, int) and version > known:
        raise ConfigError(
            f"{source} has format version {version}, and this Nova knows {known}. Upgrade Nova."
        )


def damaged(path: Path, cause: object) -> NovaError:
    return NovaError(f"{path} is damaged ({cause}). Restore it, or move it away to start afresh.")


def read_record(path: Path, known: int = FORMAT) -> Record | None:
    """Read one of Nova's own JSON files, or None when there is none."""
    if not path.exists():
        return None
    try:
        record = json.loads(read_text(path, MAX_RECORD_BYTES))
    except (ValueError, RecursionError) as error:
        raise damaged(path, error) from error
    if not isinstance(record, dict):
        raise damaged(path, "not a JSON object")
    check_version(record, path, known)
    return record


def write_record(
    path: Path, record: Mapping[str, Any], mode: int | None = None, *, indented: bool = True
) -> None:
    # Indenting is several times slower, and is for the files that people may edit.
    indent = 2 if indented and "signature" not in record else None
    text = json.dumps({"version": FORMAT, **record}, indent=indent, ensure_ascii=False)
    write_atomic(path, text + "\n", mode)


@cache
def _file_lock(path: Path, thread: int) -> "BaseFileLock":
    from filelock import FileLock

    return FileLock(path)


class Busy(NovaError):
    """Another Nova holds a lock."""


@contextmanager
def locked(path: Path, busy: str, wait: float = 60) -> Iterator[int]:
    """Hold a lock that the system frees if Nova is killed. Gives how deeply it is nested."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = _file_lock(path, threading.get_ident())
    try:
        lock.acquire(timeout=wait)
    except TimeoutError:
        raise Busy(busy) from None
    try:
        yield lock.lock_counter
    finally:
        lock.release()


@contextmanager
def home_locked() -> Iterator[None]:
    nova_home().mkdir(0o700, parents=True, exist_ok=True)
    with locked(nova_home() / "lock", f"Another Nova is writing to {nova_home()}. Try again."):
        yield


class Signer:
    """Signs with a key in the user's home, which no repository can ship."""

    @cached_property
    def _key(self) -> bytes:
        path = nova_home() / "key.json"
        if not path.exists():
            with home_locked():
                if not path.exists():
                    write_record(path, {"key": os.urandom(32).hex()}, mode=0o600)
        try:
            return bytes.fromhex((read_record(path) or {})["key"])
        except (KeyError, TypeError, ValueError) as error:
            raise damaged(path, "no key in it") from error

    def digest(self, text: str) -> str:
        return hmac.new(self._key, text.encode(errors="backslashreplace"), "sha256").hexdigest()

    def sign(self, record: Mapping[str, Any]) -> Record:
        content = {"version": FORMAT} | {k: v for k, v in record.items() if k != "signature"}
        return content | {"signature": self.digest(json.dumps(content, sort_keys=True))}

    def vouches_for(self, record: Mapping[str, Any]) -> bool:
        claimed = str(record.get("signature")).encode(errors="replace")
        return hmac.compare_digest(claimed, self.sign(record)["signature"].encode())
