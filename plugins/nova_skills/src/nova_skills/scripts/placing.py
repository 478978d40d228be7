"""Which words of a command name a skill's files, and the command with a folder put in for them.

Nothing here tells what is read from what is written. A command only ever gets a copy.
"""

import glob
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from nova_core.api import LentFolder, NovaError, Quoting
from nova_skills.scripts.words import Word, words_in

_PROJECT = "project:/"
_GLOB = re.compile(r"(?=.*[*?])[\w./*?-]+")
_BY_SUFFIX = {
    ".py": ["python"],
    ".sh": ["bash"],
    ".ps1": ["powershell" if os.name == "nt" else "pwsh", "-NoProfile", "-File"],
    **{suffix: ["node"] for suffix in (".js", ".mjs", ".cjs")},
}
# `python -m` looks in the working folder, which has to stay the project.
_RUN_MODULE = (
    "import runpy, sys; sys.path[0] = sys.argv.pop(1);"
    " runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
)


@dataclass(frozen=True)
class _Own:
    """A word that names a file, a folder or a glob of the skill's."""

    word: Word
    path: str
    is_plain: bool = False
    """Nothing says whose it is, so its writer may have meant the project's."""
    is_module: bool = False


class Placement:
    """Raises if the command names a place in the folder that the path guard refuses."""

    def __init__(self, lent: LentFolder, shell: Quoting, cwd: Path, command: str) -> None:
        self.lent, self._shell, self._cwd, self._command = lent, shell, cwd, command
        self._words = words_in(command)
        self._own: dict[int, _Own] = {}
        for word in self._words:
            if own := self._recognised(word):
                self._own[word.start] = own
        # Code that is given as text may hold the real place too.
        self._inline = re.compile(re.escape(str(lent.folder)) + r"(?![\w.-])")
        self._is_inside = lent.project_root.is_relative_to(lent.folder)
        self.uses_folder = bool(self._own or (self._inline.search(command) and not self._is_inside))

    def within(self, folder: Path) -> str:
        """The command as it runs with the skill's files in `folder`."""

        def rest(text: str) -> str:
            return text if self._is_inside else self._inline.sub(lambda _: str(folder), text)

        return self._rewritten(lambda own: self._reaching(own, folder), rest)

    def spellings(self) -> list[str]:
        """The command with short names, as the patterns of a page would have it."""

        def starting_with(label: str) -> str:
            return self._rewritten(
                lambda own: own.word.text if own.is_module else self._quoted(label + own.path), str
            )

        return [self._command, starting_with(""), starting_with(self.lent.label)]

    def in_project(self, path: str) -> Path | None:
        """Where the command would have written this path of the folder, if left as it was."""
        named = (own.path for own in self._own.values() if own.is_plain)
        fits = any(fnmatch(f"{path}/", f"{each}/*") for each in named)
        return self._cwd / path if fits else None

    def _rewritten(self, spell: Callable[[_Own], str], rest: Callable[[str], str]) -> str:
        line, done = "", 0
        for word in self._words:
            name = word.text.removeprefix(word.lead)
            if own := self._own.get(word.start):
                form = spell(own)
            elif name.startswith(_PROJECT):
                place = self.lent.project_root / name.removeprefix(_PROJECT)
                in_root = self._cwd == self.lent.project_root
                form = self._quoted(f"./{name.removeprefix(_PROJECT)}" if in_root else str(place))
            else:
                continue
            line += rest(self._command[done : word.start]) + word.lead + form
            done = word.end
        return line + rest(self._command[done:])

    def _recognised(self, word: Word) -> _Own | None:
        name = word.text.removeprefix(word.lead).replace("\\", "/")
        if word.is_script and (module := name.removeprefix("-m ")) != name:
            files = (module.replace(".", "/") + end for end in (".py", "/__main__.py"))
            return _Own(word, module, is_module=True) if any(map(self._has_file, files)) else None
        if (path := self._by_real_place(name)) is not None:
            return _Own(word, path)
        if name.startswith(_PROJECT):
            return None
        if (path := self.lent.addressed(name)) is not None:
            return _Own(word, self._guarded(path))
        if word.is_script:  # `make` is a program on PATH, even beside a file of that name
            is_path = word.before or re.search(r"[./]", name)
            return _Own(word, self._guarded(name)) if is_path and self._has_file(name) else None
        return self._by_plain_name(word, name)

    def _by_plain_name(self, word: Word, name: str) -> _Own | None:
        """What only the skill has. A bare README.md is the project's, to be read or to be made."""
        with suppress(NovaError):
            if "/" in name.removeprefix("./") and not _holds(
                self._cwd, path := self._guarded(name)
            ):
                # After `mkdir -p assets/img` has gone to the copy, what goes in there must too.
                is_here = self.in_project(path) or _holds(self.lent.folder, path)
                return _Own(word, path, is_plain=True) if is_here else None
        return None

    def _by_real_place(self, name: str) -> str | None:
        """The path from the folder, if the name as it stands would lead a program into it."""
        folder, root = self.lent.folder, self.lent.project_root
        if "/" not in name or "\0" in name:
            return None
        start = root if name.startswith(_PROJECT) else self._cwd
        spelt = os.path.expanduser(os.path.expandvars(name.removeprefix(_PROJECT)))
        place = Path(os.path.realpath(start / spelt))
        if root.is_relative_to(folder) and place.is_relative_to(root):
            return None  # the person works in the skill itself
        if not place.is_relative_to(folder):
            return None
        return self._guarded(place.relative_to(folder).as_posix())

    def _guarded(self, path: str) -> str:
        if _GLOB.fullmatch(path):
            self.lent.guarded(re.sub(r"[*?]", "x", path))
            return PurePosixPath(path).as_posix()
        return "" if path.strip("/") in ("", ".") else self.lent.guarded(path)

    def _has_file(self, path: str) -> bool:
        """It may be one that a model isn't shown, as in dist/."""
        try:
            return os.path.isfile(self.lent.folder / self.lent.guarded(path))
        except NovaError:
            return False

    def _reaching(self, own: _Own, folder: Path) -> str:
        word, place = own.word, folder / own.path
        if own.is_module:
            return f"-c {self._quoted(_RUN_MODULE, str(folder), own.path)}"
        if _GLOB.fullmatch(own.path) and self._shell.is_posix:
            # A POSIX shell expands what is outside quotes. The others leave that to the program.
            return f"{self._quoted(str(folder))}/{own.path}"
        if word.is_script and not word.before:
            start = self._shell.join(_starting(place))
            called = re.search(r"(?<!&)&\s*$", self._command[: word.start])
            return start.removeprefix("& ") if called else start
        contents = re.search(r"/\.?$", word.text)  # cp and rsync then copy what is inside
        return self._quoted(str(place) + (contents[0] if contents else ""))

    def _quoted(self, *arguments: str) -> str:
        return self._shell.join(["program", *arguments]).removeprefix("program ")


def _holds(folder: Path, name: str) -> bool:
    if _GLOB.fullmatch(name):
        return any(glob.iglob(name, root_dir=folder))
    return os.path.lexists(folder / name)


def _starting(script: Path) -> list[str]:
    """Windows starts no script by itself, and a zip may have lost the executable bit."""
    if not os.path.isfile(script):
        return [str(script)]
    with script.open("rb") as file:
        first = file.readline(200).decode(errors="replace")
    named = first[2:].split() if first.startswith("#!") else []
    by_suffix = _BY_SUFFIX.get(script.suffix.lower(), [])
    startable = os.name != "nt" and os.access(script, os.X_OK)
    if startable and "\r" not in first and (named or not by_suffix):
        return [str(script)]
    if named[:1] and PurePosixPath(named[0]).name == "env":
        named = [each for each in named[1:] if each != "-S"]
    interpreter = [PurePosixPath(named[0]).name, *named[1:]] if named else by_suffix
    return [*interpreter, str(script)]
