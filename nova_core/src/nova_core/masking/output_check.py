"""Keeping private files and secrets out of what a program prints.

Hidden files are read here for masking alone: nothing of them is stored or sent.
"""

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from glob import iglob
from itertools import islice
from pathlib import Path

from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import SendUnchecked
from nova_core.errors import NovaError
from nova_core.masking import git_output, private_lines
from nova_core.masking.environment import learn_variables, looks_random
from nova_core.masking.private_files import PrivateFiles, PrivateText, parts_of, text_of
from nova_core.masking.private_lines import Haystack
from nova_core.masking.secrets import DetectorFailed, Secrets
from nova_core.project.files import MAX_FILE_BYTES, ProjectFiles
from nova_core.system.display import counted, one_line
from nova_core.system.git import Git, GitFailed
from nova_core.visibility.layers import is_secret_file
from nova_core.visibility.paths import read_regular
from nova_core.visibility.repository import find_top

WITHHELD = "[The output is withheld: Nova could not finish checking it for private lines.]"
_SECONDS = 5
_LARGEST_BYTES = 1024 * 1024
_MOST_NAMED = 200
_FEW_PIECES = 100
_PATH_WORD = re.compile(r"[\w./\\@+-]+")
_ARGUMENT = re.compile(r"""'([^']+)'|"([^"]+)"|([^\s'";|&<>()=`]+)""")
_SETTINGS = re.compile(
    r"(?i)^\.|env|secret|cred|passw|token|setting|conf|local|^id_|"
    r"\.(json|ya?ml|toml|ini|cfg|xml|properties|tfvars|pem|key)$"
)


class _OutOfTime(Exception):
    pass


class _Clock:
    def __init__(self) -> None:
        self._end = time.process_time() + _SECONDS

    def check(self) -> None:
        if time.process_time() > self._end:
            raise _OutOfTime


@dataclass
class OutputCheck:
    files: ProjectFiles
    secrets: Secrets
    ui: FrontEnd
    _learnt: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Each file that has been searched for secrets, with its size and time."""
    _rewritten: dict[str, str] = field(default_factory=dict)
    """The files that programs have written, each with its text from before the first of them."""
    _waived: bool = False

    def __post_init__(self) -> None:
        self._private = PrivateFiles(self.files)

    def before_program(self) -> None:
        """It may move or delete the file that it prints."""
        with suppress(_OutOfTime):
            self._survey(_Clock())

    def after_program(self, written: Mapping[str, Callable[[], bytes | None]]) -> None:
        """What it has copied from a private file into a visible one is masked there too.

        `written` gives the earlier content of each visible file that it wrote.
        """
        if not self._private.kept:
            self._rewritten |= {path: "" for path in written if path not in self._rewritten}
            return
        clock, found = _Clock(), set[str]()
        with suppress(_OutOfTime):
            for path, before in written.items():
                clock.check()
                if path not in self._rewritten:
                    self._rewritten[path] = text_of((before() or b"")[:_LARGEST_BYTES])
            for path, text in self.files.texts(written, _LARGEST_BYTES):
                added = set(text.split("\n")) - set(self._rewritten[path].split("\n"))
                self._collect(found, Haystack("\n".join(added)), self._private.kept.values(), clock)
        for piece in self._only_private(found):
            self.secrets.remember(piece)

    def cleared(self, command: str, output: str, cwd: str = "") -> str:
        """The output without lines of private files. The gate then knows its secrets by value."""
        return self.cleaner(command, output, cwd)(output)

    def cleaner(self, command: str, printed: str, cwd: str = "") -> Callable[[str], str]:
        """A function that does the same for any part of what was printed."""
        if not printed.strip():
            return str
        folder, found, clock = self.files.root / cwd, set[str](), _Clock()
        words = [word[word.lastindex or 0] for word in _ARGUMENT.finditer(command)][:_MOST_NAMED]
        mentioned = self._mentioned(f"{command}\n{printed}")
        learn_variables(self.secrets)
        try:
            self._search(found, Haystack(printed), command, words, folder, clock)
        except (_OutOfTime, GitFailed):
            if not self._may_go_unchecked(command):
                return lambda _: WITHHELD
        self._learn_visible(mentioned)
        quoted = [*self.files.texts(mentioned[:_MOST_NAMED], _LARGEST_BYTES)]
        # A secret gets a placeholder instead, which a patch can use.
        pieces = {piece for piece in self._only_private(found) if not self.secrets.knows(piece)}
        return partial(self._masked, pieces, folder, quoted)

    def _masked(
        self, pieces: set[str], folder: Path, quoted: list[tuple[str, str]], text: str
    ) -> str:
        is_private = cache(partial(self._is_private, folder))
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
        words: list[str],
        folder: Path,
        clock: _Clock,
    ) -> None:
        """Add to `found` what the output has of private files, the likeliest first."""
        top = find_top(self.files.root) if git_output.shows_content(command) else None
        git = Git(top, personal=True, timeout=_SECONDS) if top else None
        if git:
            git_output.obey_rules_of_revisions(git, self.files, words)
        named = self._named(words, folder, top)
        texts = [part for file in named for part in islice(parts_of(file, binary=True), 2)]
        texts += [text for (file, *_), text in self._private.kept.items() if file in named]
        if git:
            tracked = [file for file in named if file.is_relative_to(git.folder)]
            texts += [PrivateText(text_of(x)) for x in git_output.past_versions(git, tracked)]
        self._collect(found, output, texts, clock)
        parts = (
            output.lines | private_lines.values_of(output.text, is_settings=False)
            if texts
            else set()
        )
        for text in texts:  # the program may have cut their lines in any way
            found |= output.lines.intersection(private_lines.lines_of(text.text)) - {""}
            for part in parts - found:
                clock.check()
                found.update(
                    [part] if len(part) > (5 if part.islower() else 3) and part in text.text else ()
                )
        try:
            large, settings = self._survey(clock)
        finally:
            self._collect(found, output, self._private.kept.values(), _Clock())
        for (file, *_), text in self._private.kept.items():  # a part of a key may be printed too
            for value in filter(looks_random, text.values) if is_secret_file(file) else ():
                self.secrets.remember(value)
        for path in settings:
            clock.check()
            self._learn_file(path, hidden=True)
        for file in dict.fromkeys([*(file for file in large if file in named), *large]):
            self._collect(found, output, parts_of(file), clock)

    def _collect(
        self, found: set[str], output: Haystack, texts: Iterable[PrivateText], clock: _Clock
    ) -> None:
        for text in texts:
            for piece in output.holding(text.pieces):
                clock.check()
                if piece not in found and output.has(piece, is_value=piece in text.values):
                    found.add(piece)
            clock.check()

    def _survey(self, clock: _Clock) -> tuple[list[Path], list[str]]:
        """Keep the small private files. Gives the others, and the hidden files of settings."""
        root, visible = self.files.root, set(self.files.paths())
        private, settings = list(self._private.beside_the_project()), list[str]()
        settings += [os.path.relpath(file, root).replace(os.sep, "/") for file in private]
        for path, is_private in self.files.every_own_file():
            clock.check()
            private += [root / path] * is_private
            if path not in visible and _SETTINGS.search(path.rpartition("/")[2]):
                settings.append(path)
        large = []
        for file in sorted(private, key=lambda each: (".env" not in each.name, len(each.parts))):
            clock.check()
            large += [] if self._private.keep(file) else [file]
        return large, settings

    def _named(self, words: list[str], folder: Path, top: Path | None) -> set[Path]:
        """The private files among a command's arguments, such as `~/.netrc` or `HEAD:.env`."""
        named = set[str]()
        for word in words:
            place = os.path.expanduser(os.path.expandvars(word))
            named.add(os.path.join(folder, place))
            if "*" in place:
                named.update(islice(iglob(os.path.join(folder, place)), _MOST_NAMED))
            if top and ":" in word:
                named.update(os.path.join(start, word.split(":")[-1]) for start in (top, folder))
        return {
            file
            for file in {Path(os.path.normpath(name)) for name in named if name.isprintable()}
            if self._is_private(folder, str(file), bool(top))
            and not os.path.isdir(file)
            and ".git" not in file.parts
        }

    def _is_private(self, folder: Path, name: str, may_be_absent: bool) -> bool:
        root = self.files.root
        starts = {folder, root, find_top(root) or root} if may_be_absent else {folder}
        for file in {Path(os.path.normpath(start / name)) for start in starts}:
            if not (name.isprintable() and (may_be_absent or os.path.isfile(file))):
                continue
            inside = file.is_relative_to(root) and file != root
            path = file.relative_to(root).as_posix() if inside else ""
            if self.files.is_private(path) if inside else is_secret_file(file):
                return True
        return False

    def _only_private(self, pieces: set[str]) -> set[str]:
        """Less those that a visible file has too. What a program wrote there proves nothing."""
        clock, left = _Clock(), set(pieces)
        with suppress(_OutOfTime):
            for text in self._public_texts() if left else ():
                clock.check()
                left.difference_update(private_lines.lines_of(text))
                if len(left) <= _FEW_PIECES:
                    left = {piece for piece in left if len(piece) < 8 or piece not in text}
                if not left:
                    break
        return left

    def _public_texts(self) -> Iterator[str]:
        yield from self._rewritten.values()
        untouched = (path for path in self.files.paths() if path not in self._rewritten)
        yield from (text for _, text in self.files.texts(untouched, _LARGEST_BYTES))

    def _mentioned(self, text: str) -> list[str]:
        """The visible files whose names stand in the text."""
        words = _PATH_WORD.findall(text)
        names = {word.replace("\\", "/").rstrip(".").rpartition("/")[2] for word in words}
        return [path for path in self.files.paths() if path.rpartition("/")[2] in names]

    def _learn_visible(self, mentioned: list[str]) -> None:
        """The likeliest files come first, then the rest for as long as the time allows."""
        clock, paths = _Clock(), self.files.paths()
        ranked = sorted(paths, key=lambda x: (not _SETTINGS.search(x.split("/")[-1]), x.count("/")))
        for done, path in enumerate(dict.fromkeys([*mentioned, *ranked])):
            try:
                clock.check()
            except _OutOfTime:
                unread = counted(len(paths) - done, "visible file")
                self.ui.report(
                    events.Trouble(f"{unread} could not be searched for secrets in time.")
                )
                return
            self._learn_file(path, hidden=False)

    def _learn_file(self, path: str, *, hidden: bool) -> None:
        file = self.files.root / path
        try:
            status = file.stat()  # a program follows a link such as .env -> ../shared/.env too
            if self._learnt.get(path) != (stamp := (status.st_size, status.st_mtime_ns)):
                limit = MAX_FILE_BYTES if self.files.forms.of(path) else _LARGEST_BYTES
                data = read_regular(file.resolve() if hidden else file, limit, path)
                self.secrets.learn(self.files.forms.to_scan(path, data or b""), path, hidden=hidden)
                self._learnt[path] = stamp
        except DetectorFailed:
            raise
        except (NovaError, OSError):
            return  # binary, huge or gone
