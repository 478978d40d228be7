"""The plugin's own JSON files: where they are, and reading and writing them."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from nova_core.api import NovaError, check_version, nova_home, read_text, write_atomic

FORMAT = 1
_LOCK_SECONDS = 60


class Model(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, populate_by_name=True, extra="forbid", defer_build=True
    )


class Record(Model):
    version: int = FORMAT


Stored = TypeVar("Stored", bound=Record)


def digest(data: bytes | str) -> str:
    content = data.encode(errors="backslashreplace") if isinstance(data, str) else data
    return hashlib.sha256(content).hexdigest()


def private_base() -> Path:
    return nova_home() / "skills"


def state_folder(project: Path | None = None) -> Path:
    """In the user's home, where no clone can put anything."""
    folder = nova_home() / "skills-state"
    return folder / digest(os.path.normcase(project))[:16] if project else folder


class Damaged(NovaError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"{path} is damaged ({cause}). Mend it, or move it away to start afresh.")


def parse(text: str, kind: type[Stored], path: Path) -> Stored:
    try:
        data = json.loads(text)
        if isinstance(data, dict):
            check_version(data, path, FORMAT)
        return kind.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise Damaged(path, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    except (ValueError, RecursionError) as error:
        raise Damaged(path, "an unresolved merge" if "<<<<<<<" in text else error) from error


def read(path: Path, kind: type[Stored]) -> Stored:
    return parse(read_text(path), kind, path) if path.exists() else kind()


@contextmanager
def editing(path: Path, kind: type[Stored]) -> Iterator[Stored]:
    from filelock import FileLock, Timeout

    state_folder().mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(state_folder() / "lock", timeout=_LOCK_SECONDS):
            record = read(path, kind)
            before = _text(record)
            yield record
            if (after := _text(record)) != before:
                write_atomic(path, after)
    except Timeout:
        raise NovaError("Another Nova is changing your skills. Try again.") from None


def _text(record: Record) -> str:
    """Sorted, with an item a line, so that two people's changes merge."""
    data = record.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    content = data | {"version": FORMAT}
    return json.dumps(content, indent=2, sort_keys=True, ensure_ascii=False) + "\n"
