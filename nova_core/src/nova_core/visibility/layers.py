"""Which entries of a folder are hidden. The walk and single look-ups both ask here."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from nova_core.errors import NovaError
from nova_core.system.files import long_path
from nova_core.system.home import nova_home
from nova_core.visibility import built_in_rules
from nova_core.visibility.exclude_setting import ExcludeLists, ExcludeSetting
from nova_core.visibility.generated import DOUBTFUL_NAMES, origin
from nova_core.visibility.globs import FOLDER
from nova_core.visibility.paths import fold, printable, read_regular
from nova_core.visibility.repository import Repository, find_top
from nova_core.visibility.rules import IgnoreRule, RuleSet, lines_of

MAX_IGNORE_BYTES = 1024 * 1024
MARKS = (".git", ".gitignore", ".novaignore", *built_in_rules.GENERATED_MARKS)
"""A folder that holds none of these names has the rules of its parent."""

_SAFETY = "a safety exclusion, which nothing overrides"
_DEFAULT = "one of Nova's defaults; a '!' rule in .novaignore overrides it"


class Hidden(NamedTuple):
    """The rule that hides an entry, and whether Git's index or a `!` rule can override it."""

    rule: IgnoreRule
    unless_tracked: bool = False
    unless_negated: bool = False

    @property
    def may_hold_code(self) -> bool:
        """False for a cache, and for what is hidden for safety's sake."""
        if self.rule.origin == _SAFETY:
            return self.rule.text in built_in_rules.DEPENDENCIES
        return self.rule.text not in built_in_rules.CACHES and "CACHEDIR" not in self.rule.text

    @property
    def built_in(self) -> bool:
        """Whether the rule is Nova's. A folder that a person hid may have a telling name."""
        return self.rule.origin in (_SAFETY, _DEFAULT)


class Scope(NamedTuple):
    """The rules in force in one folder, weakest first. Paths start at the outer repository."""

    folder: str
    git: tuple[RuleSet, ...]
    nova: tuple[RuleSet, ...]
    repository: Repository
    repository_folder: str = ""
    inherited: Hidden | None = None


class Visibility:
    """Every layer of rules for one project, read as its folders are entered."""

    def __init__(
        self,
        root: Path,
        exclude: ExcludeLists,
        warn: Callable[[str], None],
        *,
        vendored: bool = False,
    ) -> None:
        self._root = root
        self._warn = warn
        self.sources: list[Path] = []
        """The files and hidden folders that have been consulted so far, or looked for."""
        self._top = find_top(root) or root
        steps = root.relative_to(self._top).parts
        self._root_prefix = "".join(f"{step}/" for step in steps)
        repository = Repository(self._top, warn)
        self._private = _private_folders(root, repository.folder)
        self._safety = _built_in(_SAFETY, *built_in_rules.DEPENDENCIES, safety=True)
        self._defaults = _built_in(_DEFAULT, *built_in_rules.DEFAULTS, *["!vendor/"] * vendored)
        self._exclude_setting = ExcludeSetting(root, exclude, warn)
        scope = self._load(self._join(Scope("", (), (), repository), repository))
        for step in steps:
            # Whoever opens an ignored folder as the project means to work in it.
            for rules in scope.git + scope.nova:
                rules.spare(scope.folder, step + FOLDER)
            scope = self._load(scope._replace(folder=f"{scope.folder}{step}/"))
        self.root_scope = scope

    def hidden(self, scope: Scope, entries: Sequence[str]) -> dict[str, Hidden]:
        """Those of a folder's entries that are hidden. The guard has passed their names."""
        folder = scope.folder
        hidden = self._hidden_by_git(scope, entries)
        for entry, rule in self._defaults.decide(folder, entries).items():
            if rule.negated:
                continue
            maker = self._origin(scope, entry) if rule.text in DOUBTFUL_NAMES else "tool"
            if maker != "source":
                mixed = maker == "both" and (not scope.inherited or scope.inherited.unless_tracked)
                hidden[entry] = Hidden(rule, unless_tracked=mixed, unless_negated=True)
        if scope.nova:
            for entry, rule in _decide(scope.nova, folder, entries).items():
                if not rule.negated:
                    hidden[entry] = Hidden(rule)
                elif rule.anchored or not scope.inherited:
                    hidden.pop(entry, None)
        hidden.update(
            _hiding(self._exclude_setting.among(folder[len(self._root_prefix) :], entries))
        )
        hidden.update(_unsafe(self._safety, entries))
        if self._private:
            hidden.update(self._private_entries(folder[len(self._root_prefix) :], entries))
        return hidden

    def leads_on(self, scope: Scope, name: str, hidden: Hidden) -> bool:
        """Whether a hidden folder holds a tracked file, or a path that .novaignore brings back."""
        folder = f"{scope.folder}{name}/"
        if hidden.unless_negated and any(rules.reaches_into(folder) for rules in scope.nova):
            return True
        inside = folder[len(scope.repository_folder) :]
        tracks = scope.repository.tracks
        return hidden.unless_tracked and (tracks(inside) or tracks(inside[:-1]))

    def enter(self, parent: Scope, name: str, hidden: Hidden | None, marked: bool = True) -> Scope:
        """The scope of a subfolder. Pass `marked=False` if it surely holds none of MARKS."""
        folder = f"{parent.folder}{name}/"
        scope = Scope(
            folder, parent.git, parent.nova, parent.repository, parent.repository_folder, hidden
        )
        if not marked:
            return scope
        if self._exists(folder + ".git"):
            scope = self._join(scope, Repository(self._top / folder, self._warn))
        mark = next((m for m in built_in_rules.GENERATED_MARKS if self._exists(folder + m)), None)
        if mark and not _decide(parent.nova, parent.folder, [name + FOLDER]):
            rule = IgnoreRule(f"any folder that holds {mark}", _DEFAULT)
            scope = scope._replace(inherited=Hidden(rule, unless_negated=True))
        return self._load(scope)

    def _hidden_by_git(self, scope: Scope, entries: Sequence[str]) -> dict[str, Hidden]:
        if scope.inherited:
            hidden = dict.fromkeys(entries, scope.inherited)
            if not scope.inherited.unless_tracked:
                return hidden
        else:
            decided = _decide(scope.git, scope.folder, entries).items()
            hidden = {
                entry: Hidden(rule, unless_tracked=True, unless_negated=True)
                for entry, rule in decided
                if not rule.negated
            }
        inside = scope.folder[len(scope.repository_folder) :]
        if hidden and (not inside or scope.repository.tracks(inside)):
            tracks = scope.repository.tracks
            return {entry: why for entry, why in hidden.items() if not tracks(inside + entry)}
        return hidden

    def _private_entries(self, folder: str, entries: Sequence[str]) -> dict[str, Hidden]:
        rules = {e: _private_rule(self._private, folder + e.removesuffix(FOLDER)) for e in entries}
        return {entry: Hidden(rule) for entry, rule in rules.items() if rule}

    def _origin(self, scope: Scope, entry: str) -> str:
        folder = f"{scope.folder}{entry.removesuffix(FOLDER)}/"
        inside = folder[len(scope.repository_folder) :]
        self.sources.append(self._top / folder)
        return origin(
            self._top / folder,
            lambda path: scope.repository.tracks(inside + path),
            at_top=scope.folder in (self._root_prefix, scope.repository_folder),
        )

    def _exists(self, path: str) -> bool:
        return os.path.lexists(long_path(self._top / path))

    def _join(self, scope: Scope, repository: Repository) -> Scope:
        """Enter a repository. An outer one's rules stay in force, but its own override them."""
        scope = scope._replace(repository=repository, repository_folder=scope.folder)
        self.sources += repository.own_files()
        for shown, file in repository.exclude_files().items():
            rules = self._read(scope, Path(os.path.realpath(file)), shown)
            scope = scope._replace(git=scope.git + rules)
        return scope

    def _load(self, scope: Scope) -> Scope:
        git, nova = (self._top / scope.folder / name for name in (".gitignore", ".novaignore"))
        if os.path.islink(long_path(git)):
            self._warn(f"{self._shown(git)} is a link, so it is skipped, as Git skips it.")
        else:
            scope = scope._replace(git=scope.git + self._read(scope, git, self._shown(git)))
        return scope._replace(nova=scope.nova + self._read(scope, nova, self._shown(nova)))

    def _read(self, scope: Scope, file: Path, shown: str) -> tuple[RuleSet, ...]:
        self.sources.append(file)
        if not os.path.isfile(long_path(file)) and not os.path.islink(long_path(file)):
            return ()
        try:
            lines = lines_of(read_regular(file, MAX_IGNORE_BYTES, shown) or b"")
            source = shown + ", line {}"
        except NovaError as error:
            self._warn(f"{error} All that it could hide stays hidden until it can be read.")
            lines, source = ["*"], f"standing in for {shown}, which can't be read"
        ours = file.name == ".novaignore"
        rules = RuleSet(
            lines,
            source,
            self._warn,
            base=scope.folder,
            ignore_case=scope.repository.ignore_case,
            as_git=not ours,
            typed_in=file.parent if ours else None,
        )
        return (rules,) if rules else ()

    def _shown(self, file: Path) -> str:
        return printable(Path(os.path.relpath(file, self._root)).as_posix())


def protecting_rule(root: Path, path: str) -> IgnoreRule | None:
    """The safety exclusion that covers a file, if any. Even undo never touches such a file."""
    *folders, name = path.split("/")
    entries = [folder + FOLDER for folder in folders] + [name]
    for hidden in _unsafe(_built_in(_SAFETY, safety=True), entries).values():
        return hidden.rule
    return _private_rule(_private_folders(root, None), path)


def _private_rule(private: dict[str, IgnoreRule], path: str) -> IgnoreRule | None:
    return next((private[f] for f in private if f"/{fold(path)}/".startswith(f)), None)


def _private_folders(root: Path, git_folder: Path | None) -> dict[str, IgnoreRule]:
    """Rules for Nova's home and Git's folder, if they lie in the project under any other name."""
    private = {}
    for folder in filter(None, (nova_home(), git_folder)):
        real = Path(os.path.realpath(folder))
        if real.is_relative_to(root) and real.name != ".git":
            inside = "".join(f"/{step}" for step in real.relative_to(root).parts) + "/"
            private[fold(inside)] = IgnoreRule(inside, _SAFETY)
    return private


@cache
def _built_in(source: str, *lines: str, safety: bool = False) -> RuleSet:
    if safety:
        lines = (*built_in_rules.KEY_FILES, *built_in_rules.PROTECTED, *lines)
    return RuleSet(lines, source, lambda _: None, ignore_case=True)


def _decide(
    layers: Sequence[RuleSet], folder: str, entries: Sequence[str]
) -> dict[str, IgnoreRule]:
    decided: dict[str, IgnoreRule] = {}
    for rules in layers:
        decided.update(rules.decide(folder, entries))
    return decided


def _hiding(decided: dict[str, IgnoreRule]) -> dict[str, Hidden]:
    return {entry: Hidden(rule) for entry, rule in decided.items() if not rule.negated}


def _unsafe(safety: RuleSet, entries: Sequence[str]) -> dict[str, Hidden]:
    if "".join(entries).isascii():
        return _hiding(safety.decide("", entries))
    folded = [fold(entry) for entry in entries]
    hidden = _hiding(safety.decide("", folded))
    return {entry: hidden[key] for entry, key in zip(entries, folded, strict=True) if key in hidden}
