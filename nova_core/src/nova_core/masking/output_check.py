"""Keeping private files and secrets out of what a program prints.

Hidden files are read here for masking alone: nothing of them is stored or sent.
"""

import os
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from glob import iglob
from itertools import chain, islice
from pathlib import Path

from nova_core.config.outer import outer_folders
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import SendUnchecked
from nova_core.errors import NovaError
from nova_core.masking import git_output, private_lines, reach
from nova_core.masking.copies import Copies, Written
from nova_core.masking.environment import learn_variables, looks_random, random_runs
from nova_core.masking.past_versions import Blobs, PastVersions, repositories_of
from nova_core.masking.private_files import (
    PrivateFiles,
    holds_rows,
    is_container,
    parts_of,
    size_of,
)
from nova_core.masking.private_lines import Clock, Haystack, OutOfTime, PrivateText
from nova_core.masking.secrets import DetectorFailed, Secrets
from nova_core.masking.traces import Traces, passages
from nova_core.project.files import MAX_FILE_BYTES, ProjectFiles
from nova_core.project.loans import OtherProjects
from nova_core.project.skim import skim
from nova_core.system.command_words import expanded, folders_entered, words_of
from nova_core.system.display import one_line
from nova_core.system.git import GitFailed
from nova_core.visibility.built_in import is_secret_file
from nova_core.visibility.paths import read_regular
from nova_core.visibility.repository import find_top

WITHHELD = "[The output is withheld: Nova could not finish checking it for private lines.]"
_LARGEST_BYTES = 1024 * 1024
_MOST_NAMED = 200
_PATH_WORD = re.compile(r"[\w./\\@+-]+")
_OF_SECRETS = re.compile(r"(?i)\.env|secret|credential|passw")
_SETTINGS = re.compile(
    r"(?i)^\.|env|secret|cred|passw|token|setting|conf|local|^id_|"
    r"\.(json|ya?ml|toml|ini|cfg|xml|properties|tfvars|pem|key)$"
)


@dataclass
class OutputCheck:
    files: ProjectFiles
    secrets: Secrets
    ui: FrontEnd
    _learnt: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Each file that has been searched for secrets, with its size and time."""
    _hidden_settings: list[str] = field(default_factory=list)
    _large_before: dict[Path, int] = field(default_factory=dict)
    """The private files that were too large to keep when the last program began, with sizes."""
    _waived: bool = False

    def __post_init__(self) -> None:
        self._private = PrivateFiles(self.files)
        self._copies = Copies(self.files, self.secrets, self._private)
        self._pasts: dict[Path, PastVersions] = {}
        self._others = OtherProjects()
        self._repository = self.files
        """For the files beside a project that is one folder of a repository."""

    def before_program(self, command: str, cwd: str) -> None:
        """It may move or delete the file that it prints, or write an old version into another."""
        clock = Clock()
        with suppress(OutOfTime, GitFailed):
            found = clock.timed(self.files.own_files(self.files.stamps))
            private = [folder + name for folder, _, names in found for name in names]
            large = self._keep([*self._private.beside_the_project()], private, clock)
            self._large_before = {file: size_of(file) for file in large}
        for past in self._pasts_of(command, self.files.root / cwd):
            past.before_program(command, words_of(command))

    def after_program(self, written: Written) -> None:
        self._copies.follow(written)

    def cleared(self, command: str, output: str, cwd: str = "") -> str:
        """The output without lines of private files. The gate then knows its secrets by value."""
        return self.cleaner(command, output, cwd)(output)

    def cleaner(self, command: str, printed: str, cwd: str = "") -> Callable[[str], str]:
        """A function that does the same for any part of what was printed."""
        if not printed.strip():
            return str
        folder, found, clock = self.files.root / cwd, set[str](), Clock()
        mentioned = self._mentioned(f"{command}\n{printed}")
        if outer := outer_folders(self.files.root):
            self._repository = self.files.seen_from(outer[0])
        learn_variables(self.secrets)
        pasts = self._pasts_of(command, folder)
        # Not after any command, or an error would be lost that a private log has too.
        output = Haystack(printed, has_cut_lines=reach.cuts_lines(command))
        try:
            is_checked = self._search(found, output, command, folder, pasts, clock)
        except (OutOfTime, GitFailed):
            is_checked = False
        bare = printed if reach.reach_of(command) == "any file" else ""  # Git shows names too
        is_checked &= self._learn_secrets(mentioned, bare)
        if not (is_checked or self._may_go_unchecked(command)):
            return lambda _: WITHHELD
        quoted = [*self.files.texts(mentioned[:_MOST_NAMED], _LARGEST_BYTES)]
        compared = git_output.compared_versions(printed)
        quoted += [version for past in pasts for version in past.small_texts(compared)]
        # A secret gets a placeholder instead, which a patch can use.
        pieces = {
            piece for piece in self._copies.only_private(found) if not self.secrets.knows(piece)
        }
        tops = {find_top(self.files.root) or self.files.root, *(past.top for past in pasts)}
        return partial(self._masked, pieces, cache(partial(self._is_private, folder, tops)), quoted)

    def _pasts_of(self, command: str, folder: Path) -> list[PastVersions]:
        tops = repositories_of(command, {self.files.root, *folders_entered(command, folder)})
        for top in tops - self._pasts.keys():
            self._pasts[top] = PastVersions(top, self.files, self._private, self._is_private_file)
        return [self._pasts[top] for top in tops]

    def _masked(
        self,
        pieces: set[str],
        is_private: Callable[[str, bool], bool],
        quoted: list[tuple[str, str]],
        text: str,
    ) -> str:
        masked = git_output.without_labelled_lines(text, is_private)
        masked = private_lines.without(masked, pieces) if pieces else masked
        if masked != text:
            self.ui.report(events.PrivateLinesMasked())
            masked = private_lines.folded(masked)
        if (cleared := self.secrets.mask_quotes(masked, quoted)) != masked:
            self.ui.report(events.OutputMasked("output"))
        return cleared

    def _may_go_unchecked(self, command: str) -> bool:
        answer = (
            "until exit" if self._waived else self.ui.ask(SendUnchecked(one_line(command, 200)))
        )
        self._waived = answer == "until exit"
        if answer is None:
            self.ui.report(events.NotSent(WITHHELD.strip("[]")))
        return answer in ("yes", "until exit")

    def _search(
        self,
        found: set[str],
        output: Haystack,
        command: str,
        folder: Path,
        pasts: list[PastVersions],
        clock: Clock,
    ) -> bool:
        """Add to `found` what the output has of private files. False if it may hide more."""
        words, reads = words_of(command), reach.reach_of(command)
        large_versions = {past.top: past.learn(command, words) for past in pasts}
        starts = () if reads == "no file" else folders_entered(command, folder)
        named = {file for start in starts for file in self._named(words, start, {*large_versions})}
        for text in self._every_version(named, pasts):
            output.collect(found, [text], clock)
            output.collect_cuttings(found, [text], clock)
        of_named = set(found)
        unread = self._search_small(found, output, clock)
        unread = (unread - named) | set(filter(holds_rows, named))
        if reads == "tracked files" and unread and pasts:
            unread = {file for past in pasts for file in past.tracked(unread)}
        if reads != "no file":
            self._search_large(found, output, unread, large_versions, clock)
        kept = of_named | private_lines.less_traces(found)
        found.clear()
        found |= kept
        has_lost = any(size_of(file) < size for file, size in self._large_before.items())
        return not ((has_lost and reads != "no file") or (named and reach.encodes(command)))

    def _every_version(self, files: set[Path], pasts: list[PastVersions]) -> Iterable[PrivateText]:
        return chain(
            (part for file in files for part in parts_of(file, binary=True)),
            [text for (file, *_), text in self._private.kept.items() if file in files],
            (version for past in pasts for version in past.of(files)),
        )

    def _search_small(self, found: set[str], output: Haystack, clock: Clock) -> set[Path]:
        """Those that are kept in memory. Gives the files that this leaves unread."""
        kept = self._private.kept
        try:
            large = self._survey(clock)
        finally:
            output.collect(found, kept.values(), Clock())
        output.collect_excerpts(found, kept.values(), clock)
        for (file, *_), text in kept.items():  # a part of a key may be printed too
            for value in text.values if is_secret_file(file) else ():
                for part in filter(looks_random, [value, *random_runs(value)]):
                    self.secrets.remember(part)
        return {*large, *(file for file, *_ in kept if holds_rows(file))}

    def _search_large(
        self,
        found: set[str],
        output: Haystack,
        files: set[Path],
        versions: dict[Path, Blobs],
        clock: Clock,
    ) -> None:
        for file in filter(is_container, files):
            output.collect_rows(found, parts_of(file, binary=True), clock, tables=True)
        texts = ((parts_of(file), holds_rows(file)) for file in files if not is_container(file))
        past = ((each.texts(versions.get(top, {})), False) for top, each in self._pasts.items())
        for parts, tables in chain(texts, past):
            for part in parts:
                output.collect(found, [part], clock)
                output.collect_excerpts(found, [part], clock)
                output.collect_rows(found, [part], clock, tables=tables)

    def _survey(self, clock: Clock) -> list[Path]:
        """Note the hidden settings, and keep the small private files. Gives the large ones."""
        visible, found = set(self.files.paths()), [*clock.timed(self.files.own_files({}))]
        beside = [*self._private.beside_the_project()]
        hidden = (at + name for at, names, _ in found for name in names if at + name not in visible)
        self._hidden_settings = [
            *(os.path.relpath(file, self.files.root).replace(os.sep, "/") for file in beside),
            *(path for path in hidden if _SETTINGS.search(path.rpartition("/")[2])),
        ]
        return self._keep(beside, [at + name for at, _, names in found for name in names], clock)

    def _keep(self, beside: list[Path], paths: list[str], clock: Clock) -> list[Path]:
        private = [*beside, *(self.files.root / path for path in paths)]
        private.sort(key=lambda file: (".env" not in file.name, len(file.parts)))
        return [file for file in clock.timed(private) if not self._private.keep(file)]

    def _named(self, words: list[str], folder: Path, tops: set[Path]) -> set[Path]:
        """The private files among a command's arguments, such as `~/.netrc` or `HEAD:.env`."""
        named = set[str]()
        for word in words:
            place = expanded(word)
            named.add(os.path.join(folder, place))
            if "*" in place:
                named.update(islice(iglob(os.path.join(folder, place)), _MOST_NAMED))
            if tops and ":" in word:
                named.update(os.path.join(start, word.split(":")[-1]) for start in (*tops, folder))
        places = {Path(os.path.normpath(name)) for name in named if name.isprintable()}
        folders = {x for x in places if os.path.isdir(x) and self._is_private_file(x / "file")}
        kept = (file for file, *_ in self._private.kept) if folders else ()
        inside = (file for file in kept if not folders.isdisjoint(file.parents))
        return {
            file
            for file in (*places, *islice(inside, _MOST_NAMED))
            if self._is_private(folder, tops, str(file), bool(tops))
            and not os.path.isdir(file)
            and ".git" not in file.parts
        }

    def _is_private(self, folder: Path, tops: set[Path], name: str, may_be_absent: bool) -> bool:
        if not name.isprintable():
            return False
        starts = {folder, *tops} if may_be_absent else {folder}
        places = {Path(os.path.normpath(start / name)) for start in starts}
        found = [file for file in places if os.path.isfile(file)]
        return any(map(self._is_private_file, found or places if may_be_absent else found))

    def _is_private_file(self, file: Path) -> bool:
        for files in (self.files, self._repository):
            if files.root in file.parents:
                return files.is_private(file.relative_to(files.root).as_posix())
        return is_secret_file(file) or self._others.hide(file)

    def _mentioned(self, text: str) -> list[str]:
        """The visible files whose names stand in the text."""
        words = _PATH_WORD.findall(text)
        names = {word.replace("\\", "/").rstrip(".").rpartition("/")[2] for word in words}
        return [path for path in self.files.paths() if path.rpartition("/")[2] in names]

    def _learn_secrets(self, mentioned: list[str], printed: str) -> bool:
        """The likeliest files come first, then the rest for as long as the time allows.

        False if it did not reach all whose names speak of secrets, or that share words with what
        was printed.
        """
        clock, visible = Clock(), set(self.files.paths())

        def rank(path: str) -> tuple[bool, bool, int]:
            return not _SETTINGS.search(path.rpartition("/")[2]), path in visible, path.count("/")

        ranked = sorted(visible.union(self._hidden_settings), key=rank)
        telling = [path for path in ranked if _OF_SECRETS.search(path.rpartition("/")[2])]
        pending = dict.fromkeys([*telling, *mentioned, *ranked])
        large = set[str]()
        with suppress(OutOfTime):
            for path in clock.timed([*pending]):
                if not self._learn_file(path, hidden=path not in visible):
                    large.add(path)
                del pending[path]
        left = large.union(pending) if printed else ()
        return pending.keys().isdisjoint(telling) and self._learn_from(left, printed, visible)

    def _learn_from(self, paths: Collection[str], printed: str, visible: set[str]) -> bool:
        """From those that share words with the output, and of a large one from such passages."""
        traces, clock = Traces(printed), Clock()
        skimmed = skim(self.files.root, sorted(paths), _LARGEST_BYTES)
        try:
            for path, data in clock.timed(skimmed):
                hidden = path not in visible
                if data is not None:
                    if traces.are_in(data, clock):
                        self._learn_file(path, hidden=hidden)
                elif self._learn_file(path, hidden=hidden):
                    continue
                elif not hidden or _OF_SECRETS.search(path):  # what Git ignores may be gigabytes
                    for text in clock.timed(passages(parts_of(self.files.root / path))):
                        if traces.are_in(text.encode(errors="replace"), clock):
                            self.secrets.learn(text, path, hidden=hidden)
        except OutOfTime:
            return False
        return True

    def _learn_file(self, path: str, *, hidden: bool) -> bool:
        """False if it is too large for that."""
        try:
            # A program follows a link such as .env -> ../shared/.env too.
            status = os.stat(f"{self.files.root}{os.sep}{path}")
            if self._learnt.get(path) != (stamp := (status.st_size, status.st_mtime_ns)):
                file = self.files.root / path
                limit = MAX_FILE_BYTES if self.files.forms.of(path) else _LARGEST_BYTES
                if status.st_size > limit:
                    return False
                data = read_regular(file.resolve() if hidden else file, limit, path)
                self.secrets.learn(self.files.forms.to_scan(path, data or b""), path, hidden=hidden)
                self._learnt[path] = stamp
        except DetectorFailed:
            raise
        except (NovaError, OSError):
            pass  # binary or gone
        return True
