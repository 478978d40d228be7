"""Which of a person's changes are meant."""

import re
from collections.abc import Collection

from nova_core.api import OwnChanges, Workspace
from nova_review.stored import Stored

_RANGE = re.compile(r"[^\s.]\S*?\.{2,3}(?:[^\s./\\]\S*)?|\.{2,3}[^\s./\\]\S*")


def is_range(text: str) -> bool:
    """Whether it has the form of `main..feature`, which no branch's name and no sentence has."""
    return _RANGE.fullmatch(text.strip()) is not None


class Selection(Stored):
    staged: bool = False
    base: str | None = None

    def __str__(self) -> str:
        if self.base is None:
            return "staged changes" if self.staged else "uncommitted changes"
        return f"changes in {self.base}" if is_range(self.base) else f"changes since {self.base}"

    @property
    def kind(self) -> str:
        return "base" if self.base else "staged" if self.staged else "uncommitted"

    @property
    def has_working_files(self) -> bool:
        """Whether it takes each file from the working folder, rather than from Git."""
        return not self.staged and not is_range((self.base or "").removesuffix("...HEAD"))

    def read(self, workspace: Workspace, only: Collection[str] | None = None) -> OwnChanges:
        return workspace.own_changes(staged=self.staged, base=self.base, only=only)
