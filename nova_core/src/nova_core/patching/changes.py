"""The result of a patch: the bytes of each file before and after."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from nova_core.errors import Kept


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
    source: str | None = field(default=None, compare=False)
    """While a patch is planned: the file whose text this one took, by a copy or a rename."""


def by_file(changes: Sequence[FileChange]) -> dict[str, list[FileChange]]:
    """Each file's change by its last path. A renamed file's comes with that of its old path."""
    moved = {each.renamed_from for each in changes}
    left = {each.path: each for each in changes if each.after is None and each.path in moved}
    return {
        each.path: [left[each.renamed_from], each] if each.renamed_from in left else [each]
        for each in changes
        if left.get(each.path) is not each
    }


@dataclass(frozen=True)
class Omission:
    """A warning about a place that `replace` left as it was."""

    words: str
    private: bool = False
    """It would tell a model what a hidden file or a secret holds."""


@dataclass(frozen=True)
class Plan:
    """One change for each path, and what the person should read before approving them."""

    changes: tuple[FileChange, ...]
    repairs: tuple[str, ...] = ()
    """A sentence for each fault that was repaired."""
    prose: str = ""
    """All that the reply says besides the patch, with its other code blocks."""
    missing: tuple[str, ...] = ()
    """Files that failed in an earlier reply and were not sent again: the change may be partial."""
    carried: tuple[str, ...] = ()
    """Files that come from an earlier reply."""
    kept: tuple[Kept, ...] = ()
    """The replies that it is made of, in case a later check refuses some of its files."""
    omissions: tuple[Omission, ...] = ()
