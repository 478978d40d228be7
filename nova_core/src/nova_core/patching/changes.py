"""The result of a patch: the bytes of each file before and after."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FileChange:
    """`before` is None for a new file, and `after` is None for a deleted one.

    A rename is two changes: the old path deleted, and the new one made with `renamed_from` set.
    `executable` is None unless the patch states a mode.
    """

    path: str
    before: bytes | None
    after: bytes | None
    renamed_from: str | None = None
    executable: bool | None = None


@dataclass(frozen=True)
class Plan:
    """One change for each path, and a sentence for each fault in the patch that was repaired."""

    changes: tuple[FileChange, ...]
    repairs: tuple[str, ...] = ()
