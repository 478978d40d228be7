"""The `exclude` setting. Each settings file's rules stand alone, so none can undo another's."""

from collections.abc import Callable, Sequence
from pathlib import Path

from nova_core.visibility.globs import FOLDER
from nova_core.visibility.rules import IgnoreRule, RuleSet

ExcludeLists = Sequence[tuple[Path, Sequence[str]]]
"""Lists of rules, each with the folder that its paths start from, which may be above the root."""


class ExcludeSetting:
    def __init__(self, root: Path, lists: ExcludeLists, warn: Callable[[str], None]) -> None:
        self._root = _as_folder(root)
        self._lists: list[tuple[str, RuleSet]] = []
        self._whole_project: IgnoreRule | None = None
        for start, lines in lists:
            steps = root.relative_to(start).parts if root.is_relative_to(start) else ()
            place = f" of {'../' * len(steps)}nova.toml" if steps else ""
            source = f"the exclude setting{place}, entry {{}}"
            rules = RuleSet(lines, source, warn, ignore_case=True, typed_in=start)
            self._lists.append((_as_folder(start), rules))
            for depth, step in enumerate(steps):
                above = "".join(f"{name}/" for name in steps[:depth])
                rule = rules.decide(above, [step + FOLDER]).get(step + FOLDER)
                self._whole_project = rule if rule and not rule.negated else self._whole_project

    def among(self, folder: str, entries: Sequence[str]) -> dict[str, IgnoreRule]:
        """Those entries of a folder of the project that are excluded, each with its rule."""
        if self._whole_project:
            return dict.fromkeys(entries, self._whole_project)
        return {
            entry: rule
            for start, rules in self._lists
            if (self._root + folder).startswith(start)
            for entry, rule in rules.decide((self._root + folder)[len(start) :], entries).items()
            if not rule.negated
        }


def _as_folder(path: Path) -> str:
    return path.as_posix().removesuffix("/") + "/"
