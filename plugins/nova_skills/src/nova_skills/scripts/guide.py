"""A model's command in a skill's task: asked about with the skill's paths, run with a copy's."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from nova_core.api import FolderGuide, LentFolder, PlacedCommand, Quoting
from nova_skills.scripts import copying, spellings
from nova_skills.scripts.placing import Placement


class SkillGuide(FolderGuide):
    name = "skills"

    def path_meant(self, lent: LentFolder, name: str) -> str | None:
        return spellings.path_meant(lent, name)

    def place(
        self, lent: LentFolder, command: str, patterns: Sequence[str], shell: Quoting, cwd: Path
    ) -> PlacedCommand:
        placement, label = Placement(lent, shell, cwd, command), lent.label.rstrip("/")
        placed = _SkillCommand(
            placement.within(lent.folder),
            placement.spellings(),
            # `{baseDir}/x` is spelled by the label, which only the skill's own `x` fits.
            [spellings.VARIABLE.sub(label, each).replace('"', "") for each in patterns],
            placement=placement,
        )
        if placement.uses_folder:
            placed.reaches_lent_folder = True
            placed.version = copying.version(lent.folder)
            placed.notice = (
                f"The command gets a throwaway copy of {lent.folder}. What it writes there is"
                " moved to the project."
            )
        return placed


@dataclass(kw_only=True)
class _SkillCommand(PlacedCommand):
    placement: Placement
    copy: Path | None = None

    @contextmanager
    def running(self, tell: Callable[[str], None]) -> Iterator[str]:
        placement = self.placement
        if not placement.uses_folder:
            yield self.command
            return
        with copying.throwaway(placement.lent, placement.in_project, tell) as copy:
            self.copy = copy
            yield placement.within(copy)

    def for_model(self, output: str) -> str:
        """With the label for the folder's real place, which names the user's home."""
        lent = self.placement.lent
        for folder in filter(None, (self.copy, lent.folder)):
            parts = map(re.escape, re.split(r"[\\/]", str(folder)))
            output = re.sub(r"[\\/]+".join(parts) + r"(?:[\\/]+|(?![\w-]))", lent.label, output)
        return output
