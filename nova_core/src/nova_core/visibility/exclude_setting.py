"""Lists of rules that stand alone, so that none can undo another's.

They are each settings file's `exclude`, and the rules that were in force earlier.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

from nova_core.visibility.globs import FOLDER
from nova_core.visibility.rules import IgnoreRule, RuleSet

RuleList = tuple[Path, Sequence[str]]
"""Rules with the folder that their paths start from, which may be above the root."""
ExcludeLists = Sequence[RuleList]


class ExcludeSetting:
    def __init__(
        self, root: Path, lists: ExcludeLists, earlier: ExcludeLists, warn: Callable[[str], None]
    ) -> None:
        self._root = root
        self._prefix = _as_folder(root)
        self._lists: list[tuple[str, RuleSet]] = []
        self._whole_project: IgnoreRule | None = None
        for start, lines in earlier:
            source = "what has been private stays so until the task ends"
            rules = RuleSet(lines, source, lambda _: None, ignore_case=True, typed_in=start)
            self._lists.append((_as_folder(start), rules))
            for above, step in self._steps_from(start):
                rules.spare(above, step)
        for start, lines in lists:
            steps = self._steps_from(start)
            place = f" of {'../' * len(steps)}nova.toml" if steps else ""
            source = f"the exclude setting{place}, entry {{}}"
            rules = RuleSet(lines, source, warn, ignore_case=True, typed_in=start)
            self._lists.append((_as_folder(start), rules))
            for above, step in steps:
                rule = rules.decide(above, [step]).get(step)
                self._whole_project = rule if rule and not rule.negated else self._whole_project

    def among(self, folder: str, entries: Sequence[str]) -> dict[str, IgnoreRule]:
        """Those entries of a folder of the project that are excluded, each with its rule."""
        if self._whole_project:
            return dict.fromkeys(entries, self._whole_project)
        folder = self._prefix + folder
        return {
            entry: rule
            for start, rules in self._lists
            if folder.startswith(start)
            for entry, rule in rules.decide(folder[len(start) :], entries).items()
            if not rule.negated
        }

    def _steps_from(self, start: Path) -> list[tuple[str, str]]:
        """Each folder on the way down to the root, as an entry of the one above it."""
        names = self._root.relative_to(start).parts if self._root.is_relative_to(start) else ()
        return [
            ("".join(f"{each}/" for each in names[:depth]), name + FOLDER)
            for depth, name in enumerate(names)
        ]


def _as_folder(path: Path) -> str:
    return path.as_posix().removesuffix("/") + "/"
