"""Which entries of a folder are hidden. The walk and single look-ups both ask here."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from nova_core.errors import NovaError
from nova_core.system.files import long_path
from nova_core.visibility import built_in, built_in_rules
from nova_core.visibility.backups import original_of
from nova_core.visibility.exclude_setting import ExcludeLists, ExcludeSetting
from nova_core.visibility.generated import DOUBTFUL_NAMES, origin
from nova_core.visibility.globs import FOLDER
from nova_core.visibility.paths import printable, read_regular
from nova_core.visibility.repository import Repository, find_top, is_worktree
from nova_core.visibility.rules import IgnoreRule, RuleSet, lines_of
from nova_core.visibility.standing import MAX_IGNORE_BYTES, Standing, excluded_by

MARKS_OF_PRIVACY = (".git", ".novaignore", "nova.toml")
MARKS = (*MARKS_OF_PRIVACY, ".gitignore", *built_in_rules.GENERATED_MARKS)
"""A folder that holds none of these names has the rules of its parent."""


class Hidden(NamedTuple):
    """The rule that hides an entry, and whether Git's index or a `!` rule can override it."""

    rule: IgnoreRule
    unless_tracked: bool = False
    unless_negated: bool = False
    needs_trust: bool = False
    """Only a `!` rule that the person trusts overrides it."""

    @property
    def may_hold_code(self) -> bool:
        """False for a cache, and for what is hidden for safety's sake."""
        if self.rule.origin == built_in.SAFETY:
            return self.rule.text in built_in_rules.DEPENDENCIES
        return self.rule.text not in built_in_rules.CACHES and "CACHEDIR" not in self.rule.text

    @property
    def built_in(self) -> bool:
        """Whether the rule is Nova's. A folder that a person hid may have a telling name."""
        return self.rule.origin in (built_in.SAFETY, built_in.DEFAULT, built_in.SECRET)


class Scope(NamedTuple):
    """The rules in force in one folder, weakest first. Paths start at the outer repository."""

    folder: str
    git: tuple[RuleSet, ...]
    nova: tuple[RuleSet, ...]
    repository: Repository
    repository_folder: str = ""
    inherited: Hidden | None = None
    personal: tuple[RuleSet, ...] = ()
    """Those of `git` that are the person's own, and came with no clone."""
    untracked: tuple[RuleSet, ...] = ()
    """The same of `nova`."""
    twin: "Scope | None" = None
    """In a worktree within the project, the same folder outside it. Its rules hold here too."""


class Visibility:
    """Every layer of rules for one project, read as its folders are entered."""

    def __init__(
        self,
        root: Path,
        exclude: ExcludeLists,
        standing: Standing,
        warn: Callable[[str], None],
        *,
        vendored: bool = False,
    ) -> None:
        self._root = root
        self._warn = warn
        self._standing = standing
        self._trusted = frozenset(standing.trusted())
        earlier = standing.earlier(exclude)
        standing.keep(exclude)
        self.basis = (repr(exclude), earlier, self._trusted)
        """What the rules depend on beside `sources`."""
        self.doubts: list[str] = []
        """Why files may be visible that the person has hidden."""
        self._absent: dict[str, bytes] = {}
        self.sources: list[Path] = []
        """The files and hidden folders that have been consulted so far, or looked for."""
        self._top = find_top(root) or root
        steps = root.relative_to(self._top).parts
        self._root_prefix = "".join(f"{step}/" for step in steps)
        repository = Repository(self._top, warn, self.doubts.append)
        self._stores = built_in.renamed_stores(root, repository.folder)
        self._safety = built_in.rule_set(built_in.SAFETY, *built_in_rules.DEPENDENCIES, safety=True)
        self._defaults = built_in.rule_set(
            built_in.DEFAULT, *built_in_rules.DEFAULTS, *["!vendor/"] * vendored
        )
        self._secret_files = built_in.rule_set(built_in.SECRET, *built_in_rules.SECRET_FILES)
        self._exclude_setting = ExcludeSetting(root, exclude, earlier, warn)
        scope = self._top_scope = self._load(self._join(Scope("", (), (), repository), repository))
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
        suspects = built_in.suspects_among(entries)
        for entry, rule in self._defaults.decide(folder, suspects).items():
            if rule.negated:
                continue
            maker = self._origin(scope, entry) if rule.text in DOUBTFUL_NAMES else "tool"
            if maker != "source":
                mixed = maker == "both" and (not scope.inherited or scope.inherited.unless_tracked)
                hidden[entry] = Hidden(rule, unless_tracked=mixed, unless_negated=True)
        decided = self._by_novaignore(scope, entries)
        for entry, rule in decided.items():
            if rule.negated and entry in hidden and (rule.anchored or not scope.inherited):
                guarded = hidden[entry].needs_trust or self._is_personal(scope, entry)
                if not guarded or self._trusts(rule):
                    del hidden[entry]
        return hidden | self._private(scope, entries, suspects, decided)

    def private(self, scope: Scope, entries: Sequence[str]) -> dict[str, Hidden]:
        """Those that `.novaignore`, `exclude` or a rule for secret files hides.

        Dependencies and caches are hidden as noise, even by a person who lists them.
        """
        found = self._private(
            scope, entries, built_in.suspects_among(entries), self._by_novaignore(scope, entries)
        )
        noise = self.noise(scope, list(found), with_builds=False)
        return {entry: why for entry, why in found.items() if entry not in noise}

    def basis_of_privacy(self, scope: Scope) -> object:
        """While this is equal, so is what `private` says of the same entries."""
        layers = [(rules.fingerprint, rules in scope.untracked) for rules in scope.nova]
        return self.basis, self._stores, layers, scope.twin and self.basis_of_privacy(scope.twin)

    def noise(self, scope: Scope, entries: Sequence[str], *, with_builds: bool) -> set[str]:
        """The dependencies, environments and caches among the entries."""
        return {entry for entry in entries if entry[:-1] in built_in_rules.DEPENDENCIES} | {
            entry
            for entry, rule in self._defaults.decide(scope.folder, entries).items()
            if rule.text not in DOUBTFUL_NAMES
            or ((with_builds or rule.text == "venv/") and self._origin(scope, entry) == "tool")
        }

    def _private(
        self,
        scope: Scope,
        entries: Sequence[str],
        suspects: Sequence[str],
        decided: dict[str, IgnoreRule],
    ) -> dict[str, Hidden]:
        """`decided` is what the `.novaignore` files say of the entries."""
        hidden = self.private(scope.twin, entries) if scope.twin else {}
        originals = {entry: name for entry in suspects if (name := original_of(entry))}
        private = self.private(scope, [*originals.values()]) if originals else {}
        hidden |= {
            entry: private[original]
            for entry, original in originals.items()
            if original in private and not self._lifts(decided.get(entry), scope, entry, original)
        }
        hidden |= {
            entry: Hidden(rule)
            for entry, rule in self._secret_files.decide("", suspects).items()
            if not rule.negated and not (entry in decided and self._trusts(decided[entry]))
        }
        inside = scope.folder[len(self._root_prefix) :]
        hidden |= _hiding(decided) | _hiding(self._exclude_setting.among(inside, entries))
        hidden |= _hiding(built_in.unsafe(self._safety, suspects))
        for entry in entries if self._stores else ():
            if rule := built_in.store_rule(self._stores, inside + entry.removesuffix(FOLDER)):
                hidden[entry] = Hidden(rule)
        return hidden

    def _lifts(self, rule: IgnoreRule | None, scope: Scope, backup: str, original: str) -> bool:
        """Whether a rule brings back the backup of a private file, as one could the file."""
        if not (rule and rule.negated):
            return False
        typed, own = (
            _decide(x, scope.folder, [backup, original]) for x in (scope.nova, scope.untracked)
        )
        is_equal = original in _hiding(typed) and (backup in own or original not in own)
        return is_equal or self._trusts(rule)

    def _by_novaignore(self, scope: Scope, entries: Sequence[str]) -> dict[str, IgnoreRule]:
        decided = _decide(scope.nova, scope.folder, entries)
        lifted = [entry for entry, rule in decided.items() if rule.negated]
        for entry, own in _decide(scope.untracked, scope.folder, lifted).items():
            if not own.negated and not self._trusts(decided[entry]):
                decided[entry] = own
        return decided

    def _trusts(self, rule: IgnoreRule) -> bool:
        """Whether this `!` rule may lift one of the person's own, or one for secret files."""
        if not rule.negated:
            return False
        claim = f"{rule.origin.rpartition(', line ')[0]}: {printable(rule.text)}"
        if claim not in self._trusted:
            self._standing.untrusted.add(claim)
            self._warn(f"{rule.origin}: '{printable(rule.text)}' waits for `nova trust`.")
        return claim in self._trusted

    def _is_personal(self, scope: Scope, entry: str) -> bool:
        """Whether the person's own rules for Git hide it, whatever else does."""
        rule = _decide(scope.personal, scope.folder, [entry]).get(entry)
        if not (rule and not rule.negated) and not (
            scope.inherited and scope.inherited.needs_trust
        ):
            return False
        return not scope.repository.tracks(scope.folder[len(scope.repository_folder) :] + entry)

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
        if hidden and self._is_personal(parent, name + FOLDER):
            hidden = hidden._replace(needs_trust=True)
        twin = parent.twin and self.enter(parent.twin, name, None)
        scope = parent._replace(folder=folder, inherited=hidden, twin=twin)
        if not marked:
            absent = self._absent and any(folder + name in self._absent for name in MARKS)
            return self._load(scope) if absent else scope
        if self._exists(folder + ".git"):
            scope = self._join(
                scope, Repository(self._top / folder, self._warn, self.doubts.append)
            )
            if is_worktree(self._top / folder):
                scope = scope._replace(twin=self._top_scope)
        mark = next((m for m in built_in_rules.GENERATED_MARKS if self._exists(folder + m)), None)
        if mark and not _decide(parent.nova, parent.folder, [name + FOLDER]):
            rule = IgnoreRule(f"any folder that holds {mark}", built_in.DEFAULT)
            scope = scope._replace(inherited=Hidden(rule, unless_negated=True))
        return self._load(scope)

    def _hidden_by_git(self, scope: Scope, entries: Sequence[str]) -> dict[str, Hidden]:
        if scope.inherited:
            hidden = dict.fromkeys(entries, scope.inherited)
            if not scope.inherited.unless_tracked:
                return hidden
        else:
            decided = _decide(scope.git, scope.folder, entries)
            lifted = [entry for entry, rule in decided.items() if rule.negated]
            for entry, own in _decide(scope.personal, scope.folder, lifted).items():
                if self._is_personal(scope, entry) and not self._trusts(decided[entry]):
                    decided[entry] = own
            hidden = {
                entry: Hidden(rule, unless_tracked=True, unless_negated=True)
                for entry, rule in decided.items()
                if not rule.negated
            }
        inside = scope.folder[len(scope.repository_folder) :]
        if hidden and (not inside or scope.repository.tracks(inside)):
            tracks = scope.repository.tracks
            return {entry: why for entry, why in hidden.items() if not tracks(inside + entry)}
        return hidden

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
            scope = scope._replace(git=scope.git + rules, personal=scope.personal + rules)
        self._absent |= {scope.folder + path: x for path, x in repository.absent_rules().items()}
        return scope

    def _load(self, scope: Scope) -> Scope:
        git, nova = (self._top / scope.folder / name for name in (".gitignore", ".novaignore"))
        if os.path.islink(long_path(git)):
            self._warn(f"{self._shown(git)} is a link, so it is skipped, as Git skips it.")
        else:
            scope = scope._replace(git=scope.git + self._read(scope, git, self._shown(git)))
        if not (rules := self._read(scope, nova, self._shown(nova)) + self._excluded_in(scope)):
            return scope
        if not scope.repository.tracks(scope.folder[len(scope.repository_folder) :] + nova.name):
            scope = scope._replace(untracked=scope.untracked + rules)
        return scope._replace(nova=scope.nova + rules)

    def _excluded_in(self, scope: Scope) -> tuple[RuleSet, ...]:
        """The `exclude` of a project within this one. The settings give that of the root."""
        file = self._top / scope.folder / "nova.toml"
        if len(scope.folder) <= len(self._root_prefix) or not os.path.isfile(long_path(file)):
            return ()
        self.sources.append(file)
        lines = excluded_by(file, lambda why: self._warn(f"{self._shown(file)} {why}"))
        self._standing.keep([(file.parent, lines)])
        source = f"the exclude setting of {self._shown(file)}, entry {{}}"
        return (
            RuleSet(
                lines, source, self._warn, base=scope.folder, ignore_case=True, typed_in=file.parent
            ),
        )

    def _read(self, scope: Scope, file: Path, shown: str) -> tuple[RuleSet, ...]:
        self.sources.append(file)
        in_git = self._absent.get(scope.folder + file.name)
        if not (in_git or os.path.isfile(long_path(file)) or os.path.islink(long_path(file))):
            return ()
        ours = file.name == ".novaignore"
        try:
            lines = lines_of(in_git or read_regular(file, MAX_IGNORE_BYTES, shown) or b"")
            source = shown + (" in Git's index" if in_git else "") + ", line {}"
            self._standing.keep([(file.parent, lines)] * (ours and not in_git))
        except NovaError as error:
            self._warn(f"{error} All that it could hide stays hidden until it can be read.")
            lines, source = ["*"], f"standing in for {shown}, which can't be read"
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


def _decide(
    layers: Sequence[RuleSet], folder: str, entries: Sequence[str]
) -> dict[str, IgnoreRule]:
    decided: dict[str, IgnoreRule] = {}
    for rules in layers:
        decided.update(rules.decide(folder, entries))
    return decided


def _hiding(decided: dict[str, IgnoreRule]) -> dict[str, Hidden]:
    return {entry: Hidden(rule) for entry, rule in decided.items() if not rule.negated}
