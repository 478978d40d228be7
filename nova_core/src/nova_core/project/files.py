"""The files that a model may see, and the one way to read them."""

import os
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from pathlib import Path

from nova_core.contracts.forms import FileForm
from nova_core.contracts.inspection import Scanner
from nova_core.contracts.lending import FolderGuide
from nova_core.errors import NovaError, PathRefused
from nova_core.project.encodings import StatedEncodings
from nova_core.project.forms import Forms
from nova_core.project.git_attributes import GitAttributes
from nova_core.project.memory import Memory
from nova_core.system.files import long_path
from nova_core.visibility.built_in import protecting_rule
from nova_core.visibility.exclude_setting import ExcludeLists
from nova_core.visibility.globs import FOLDER
from nova_core.visibility.layers import Hidden, Scope, Visibility
from nova_core.visibility.paths import fold, locate, normalize, read_regular, refusal
from nova_core.visibility.standing import Standing
from nova_core.visibility.survey import OffLimits, Stamps, Survey
from nova_core.visibility.walk import Listing, walk

MAX_FILE_BYTES = 32 * 1024 * 1024
"""The largest file that Nova patches or scans."""


def governs_nova(path: str) -> bool:
    """Whether a change to this file could widen what a model may see or do."""
    name = fold(path.replace("\\", "/").rstrip("/. ").rpartition("/")[2])
    return name in ("nova.toml", ".novaignore", ".gitignore", ".secrets.baseline")


@dataclass(frozen=True)
class WholeProject:
    """A scanner's answer that leaves nothing out, so that the project need not be walked twice."""

    root: Path

    def __iter__(self) -> Iterator[str]:
        return iter(ProjectFiles(self.root, warn=lambda _: None).paths())


class ProjectFiles:
    """A project behind the path guard and every exclusion. Rules are kept until `refresh`."""

    def __init__(
        self,
        root: Path,
        *,
        exclude: ExcludeLists = (),
        scanner: Callable[[], Scanner | None] = lambda: None,
        forms: Callable[[], Mapping[str, FileForm]] = dict,
        guide: Callable[[], FolderGuide | None] = lambda: None,
        warn: Callable[[str], None],
    ) -> None:
        self.root = root
        self.exclude = exclude
        self.standing = Standing()
        self.encodings: Mapping[str, str] = {}
        self._real_root = Path(os.path.realpath(root))
        self._scanner = scanner
        self._offered_forms = forms
        self.guide = guide
        """For the folders that are lent beside this project."""
        self._tell = warn
        self._told: set[str] = set()
        self._vendored = False
        self.memory: Memory | None = None
        self._survey = Survey(self._real_root)
        self.refresh()

    def refresh(self) -> None:
        """Forget the listing and the rules, which are read again when needed."""
        self._walked: Listing | None = None
        self.stamps: Stamps = {}
        """From the snapshot for a program that is about to start."""
        self._visibility: Visibility | None = None
        self._with_vendored: ProjectFiles | None = None
        encodings = StatedEncodings(self._real_root, self.encodings, self._warn)
        self.forms = Forms(
            encodings, self._offered_forms, self._warn, GitAttributes(self._real_root, self._warn)
        )
        self._scopes: dict[str, Scope] = {}
        self._open_scopes: dict[str, Scope] = {}
        self._listings: dict[str, tuple[int, set[str]]] = {}

    def refresh_what_changed(self) -> None:
        """Refresh for a Nova that stays running: what is unchanged on the disk isn't read again."""
        self.refresh()
        self.memory = self.memory or Memory(self._real_root)
        if (offered := self._offered()) is None:
            self._walked = self.memory.listing(self._rules(), self._warn)
        else:
            self._walked = self._narrowed(offered)
        known = self.encodings, self.forms.encodings.confirmed.read()
        self.memory.expect_decoding(self._walked.paths, known)

    def paths(self) -> list[str]:
        """Every file a model may ask for, sorted. The list is shared: don't change it."""
        return self.listing().paths

    def listing(self) -> Listing:
        if self._walked is None:
            if (offered := self._offered()) is None:
                self._walked = walk(self._real_root, self._rules(), self._warn)
            else:
                self._walked = self._narrowed(offered)
        return self._walked

    def shows(self, path: str, is_folder: bool) -> bool:
        """Whether an entry that was found on the disk is visible."""
        try:
            return normalize(path) == path and not self._hidden(path, is_folder)
        except PathRefused:
            return False

    def seen_from(self, top: Path) -> "ProjectFiles":
        """The whole repository that this project is a folder of, under the same rules."""
        files = ProjectFiles(top, exclude=self.exclude, forms=self._offered_forms, warn=self._warn)
        files.standing = self.standing
        return files

    def is_private(self, path: str) -> bool:
        """Whether a file is hidden for what it holds, not as noise. It need not exist."""
        rules = self._rules()
        scope, (*folders, last) = rules.root_scope, path.split("/")
        for name in folders:
            if (folder := f"{scope.folder}{name}/") not in self._open_scopes:
                if rules.private(scope, [name + FOLDER]):
                    return True
                self._open_scopes[folder] = rules.enter(scope, name, None)
            scope = self._open_scopes[folder]
        return bool(rules.private(scope, [last]))

    def own_files(self, stamps: Stamps) -> Iterator[tuple[str, list[str], list[str]]]:
        """Each folder, its files, hidden or not, and the private ones. Only for masking them."""
        return self._survey.own_files(self._rules(), stamps)

    def off_limits(self, stamps: Stamps) -> OffLimits:
        return self._survey.off_limits(self._rules(), stamps, governs_nova)

    def keep_private(self, lists: ExcludeLists) -> None:
        """Obey these rules too, until the task ends."""
        count = len(self.standing.kept)
        self.standing.keep(lists)
        if len(self.standing.kept) > count:
            self.refresh()

    def begin_task(self) -> None:
        """Rules that have been removed lapse now."""
        if self.standing.earlier(self.exclude):
            self.standing.kept.clear()
            self.refresh()

    @property
    def doubts(self) -> list[str]:
        """Why a file may be visible although the person has hidden it."""
        return self._rules().doubts

    def with_vendored(self) -> "ProjectFiles":
        """For a patch that a person brings: the default on `vendor/` only spares a model noise."""
        if self._with_vendored is None:
            self._with_vendored = copy(self)
            self._with_vendored._vendored = True
            self._with_vendored.refresh()
        return self._with_vendored

    def resolve(self, raw: str) -> str:
        """The path as the disk spells it, if a model may read or write it. It need not exist."""
        path = normalize(raw)
        is_folder = os.path.isdir(locate(self.root, path))
        if not is_folder and self._was_listed(path):
            return path
        if (spelt := self._spelling(path)) != path:
            path, is_folder = spelt, os.path.isdir(locate(self.root, spelt))
        if hidden := self._hidden(path, is_folder):
            raise refusal(path, f"it is hidden by {hidden.rule}")
        return path

    def why(self, raw: str) -> str | None:
        """A sentence naming the rule that hides a path, or None if it is visible."""
        try:
            if not _is_root(raw):
                self.resolve(raw)
        except PathRefused as error:
            return str(error)
        return None

    def protected(self, raw: str) -> Path:
        """Where a file lies, past the guard and the safety exclusions but no ignore file."""
        path = normalize(raw)
        if rule := protecting_rule(self._real_root, path):
            raise refusal(path, f"it is hidden by {rule}")
        return locate(self.root, path)

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
        """A visible file's bytes, or None if there is no such file."""
        path = self.resolve(path)
        if limit < MAX_FILE_BYTES and self.forms.of(path):
            # A form may leave out most of the bytes, so the limit is on what a model gets.
            data = self.read(path)
            if data is None or len(data) <= limit or len(self.forms.text(path, data)) <= limit:
                return data
        return read_regular(self.root / path, limit, path)

    def source_text(self, raw: str) -> str | None:
        """A visible file as an editor of plain text shows it, or None if there is no such file."""
        path = self.resolve(raw)
        data = read_regular(self.root / path, MAX_FILE_BYTES, path)
        return None if data is None else self.forms.source_text(path, data)

    def encoding(self, raw: str) -> str:
        path = self.resolve(raw)
        return self.forms.decoded(path, self.read(path) or b"").encoding

    def texts(self, paths: Iterable[str], limit: int = MAX_FILE_BYTES) -> Iterator[tuple[str, str]]:
        """The texts in which to look for these files' secrets. One with a form has several."""
        for path in paths:
            with suppress(NovaError):
                if (data := self.read(path, limit)) is not None:
                    yield from self.forms.quotable(path, data)

    def is_folder(self, raw: str) -> bool:
        """Whether this is the root, or a folder that exists and is visible."""
        try:
            return _is_root(raw) or os.path.isdir(long_path(self.root / self.resolve(raw)))
        except PathRefused:
            return False

    def _was_listed(self, path: str) -> bool:
        paths = self._walked.paths if self._walked else []
        at = bisect_left(paths, path)
        return paths[at : at + 1] == [path]

    def _warn(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            self._tell(message)

    def _rules(self) -> Visibility:
        if self._visibility is None:
            self._visibility = Visibility(
                self._real_root, self.exclude, self.standing, self._warn, vendored=self._vendored
            )
        return self._visibility

    def _hidden(self, path: str, is_folder: bool) -> Hidden | None:
        rules = self._rules()
        scope = rules.root_scope
        names = path.split("/")
        last = None if is_folder else names.pop()
        for name in names:
            folder = f"{scope.folder}{name}/"
            if folder not in self._scopes:
                hidden = rules.hidden(scope, [name + FOLDER]).get(name + FOLDER)
                if hidden and not rules.leads_on(scope, name, hidden):
                    return hidden
                inner = rules.enter(scope, name, hidden)
                if inner.inherited and not rules.leads_on(scope, name, inner.inherited):
                    return inner.inherited
                self._scopes[folder] = inner
            scope = self._scopes[folder]
        return None if last is None else rules.hidden(scope, [last]).get(last)

    def _spelling(self, path: str) -> str:
        folder = ""
        for name in path.split("/"):
            folder += self._name_on_disk(folder, name) + "/"
        return folder[:-1]

    def _name_on_disk(self, folder: str, name: str) -> str:
        place = self.root / folder
        if name.isascii() and not os.path.lexists(long_path(place / name.swapcase())):
            return name  # new, or on a file system that tells cases apart
        if not os.path.lexists(long_path(place / name)):
            return name if name.isascii() else _same_letters(place, name)
        try:
            changed = os.stat(long_path(place)).st_mtime_ns
            known, names = self._listings.get(folder, (None, set()))
            if known != changed or name not in names:
                names = set(os.listdir(long_path(place)))
                self._listings[folder] = changed, names
        except OSError as error:
            raise refusal(
                folder + name, f"its folder can't be listed ({error.strerror})"
            ) from error
        if name in names:
            return name
        alike = [other for other in names if fold(other) == fold(name)]
        if len(alike) != 1:
            raise refusal(folder + name, "it is an alias of another file; use the listed name")
        return alike[0]

    def _offered(self) -> set[str] | None:
        """The paths that the scanner offers, or None if it leaves none out."""
        if (scanner := self._scanner()) is None:
            return None
        offered = set()
        try:
            if (found := scanner.scan(self.root)) == WholeProject(self.root):
                return None
            for raw in found:
                with suppress(PathRefused):
                    offered.add(normalize(raw))
        except Exception as error:
            raise NovaError(
                f"The scanner '{scanner.name}' failed: {error}. Set `scanner` to \"builtin\"."
            ) from error
        return offered

    def _narrowed(self, offered: set[str]) -> Listing:
        parents = {path[: path.rfind("/") + 1] for path in offered}
        folders = {p[: at + 1] for p in parents for at, letter in enumerate(p) if letter == "/"}
        visible = walk(self._real_root, self._rules(), self._warn, folders)
        return visible._replace(paths=[path for path in visible.paths if path in offered])


def _same_letters(folder: Path, name: str) -> str:
    """The entry whose accents are only composed differently, as macOS saves them, or `name`."""
    with suppress(OSError):
        wanted = unicodedata.normalize("NFC", name)
        alike = (
            x for x in os.listdir(long_path(folder)) if unicodedata.normalize("NFC", x) == wanted
        )
        return min(alike, default=name)
    return name


def _is_root(raw: str) -> bool:
    return raw.replace("\\", "/") in ("", ".", "./")
