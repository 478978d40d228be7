"""Making a command reach the scripts and files of a plugin's folder, where they lie."""

import os
import re
from dataclasses import dataclass
from hashlib import file_digest
from pathlib import Path, PurePosixPath

from nova_core.project.resources import PROJECT, VARIABLE, Resources
from nova_core.system.programs import search
from nova_core.system.records import fingerprint
from nova_core.system.shell import Shell
from nova_core.tools.command_words import Word, words_in
from nova_core.visibility.paths import normalize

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
_NOT_ITS_OWN = {"__pycache__", ".git", "node_modules", ".venv", "venv"}


@dataclass(frozen=True)
class Placed:
    """A command as it will run."""

    command: str
    spellings: list[str]
    """The same with short names, as the patterns of a task would have it."""
    uses_folder: bool = False


@dataclass
class Scripts:
    resources: Resources
    shell: Shell

    def place(self, command: str) -> Placed:
        """Raises if the command names a place in the folder that the path guard refuses."""
        true = plain = labelled = command
        uses_folder = False
        for word in reversed(words_in(command)):
            if (forms := self._forms(word, command)) is None:
                continue
            uses_folder = uses_folder or PROJECT not in word.text
            true, plain, labelled = (
                line[: word.start] + form + line[word.end :]
                for line, form in zip((true, plain, labelled), forms, strict=True)
            )
        return Placed(true, [command, plain, labelled], uses_folder)

    def patterns(self, patterns: list[str]) -> list[str]:
        """With `{baseDir}/x` also spelled by the label, which only the folder's own `x` fits."""
        label = self.resources.label.rstrip("/")
        return [*patterns, *(VARIABLE.sub(label, each).replace('"', "") for each in patterns)]

    def version(self) -> str:
        """Covers the whole folder, since a script may import or read any of its neighbours."""
        top, digests = self.resources.folder, {}
        for folder, inner, names in os.walk(top):
            inner[:] = [each for each in inner if each not in _NOT_ITS_OWN]
            for path in (Path(folder, name) for name in names):
                if path.is_file() and os.access(path, os.R_OK):
                    with path.open("rb") as file:
                        digest = file_digest(file, "sha256").hexdigest()
                    digests[path.relative_to(top).as_posix()] = digest
        return fingerprint(sorted(digests.items()))

    def _forms(self, word: Word, command: str) -> tuple[str, str, str] | None:
        """What takes the word's place: in truth, by its plain name, and by the label."""
        own, lead = self.resources, word.lead
        name = word.text.removeprefix(lead)
        if name.startswith(PROJECT):
            plain = lead + self._quoted(f"./{name.removeprefix(PROJECT)}")
            return plain, plain, plain
        if module := self._module(word):
            return f"-c {self._quoted(_RUN_MODULE, str(own.folder), module)}", word.text, word.text
        if (path := self._own_path(name, word, is_script=word.is_script and not lead)) is None:
            return None
        if re.fullmatch(r"[\w./-]*[*?][\w./*?-]*", path):
            normalize(re.sub(r"[*?]", "x", path))
            true = self._glob(path)
        else:
            path = normalize(path) if path.strip("/") not in ("", ".") else ""
            if path:
                own.files.protected(path)
            contents = re.search(r"/\.?$", name)  # cp and rsync then copy what is inside
            true = self._quoted(str(own.folder / path) + (contents[0] if contents else ""))
            if not word.before and not lead and not word.is_output:
                true = self.shell.join(_starting(own.folder / path))
                called = re.search(r"(?<!&)&\s*$", command[: word.start])
                true = true.removeprefix("& ") if called else true
        return lead + true, lead + self._quoted(path), lead + self._quoted(own.label + path)

    def _own_path(self, name: str, word: Word, *, is_script: bool) -> str | None:
        """A plain name is the folder's if it is run, or lies in a subfolder and not in the project.

        So a README.md that the command is to write never lands on the folder's own.
        """
        own = self.resources
        if (path := own.addressed(name)) is not None:
            return path
        path = own.by_project_path(name) or name
        if word.is_output:
            return None
        plain = name.replace("\\", "/").removeprefix("./")
        if word.is_read and "/" in plain and own.only_here(plain):
            return plain
        if not own.file_at(path):
            return None
        if is_script:  # `make` is a program on PATH, even beside a file of that name
            return path if word.before or re.search(r"[./\\]", name) else None
        return (
            path if path != name or ("/" in normalize(path) and not own.project_has(name)) else None
        )

    def _module(self, word: Word) -> str | None:
        module = word.text.removeprefix("-m ")
        if module == word.text or not word.is_script:
            return None
        path, own = module.replace(".", "/"), self.resources
        return module if own.file_at(f"{path}.py") or own.file_at(f"{path}/__main__.py") else None

    def _glob(self, pattern: str) -> str:
        """A POSIX shell expands what is outside quotes. The others leave that to the program."""
        folder = self.resources.folder
        if self.shell.is_posix:
            return f"{self._quoted(str(folder))}/{pattern}"
        return self._quoted(str(folder / pattern))

    def _quoted(self, *arguments: str) -> str:
        return self.shell.join(["program", *arguments]).removeprefix("program ")


def _starting(script: Path) -> list[str]:
    """Windows starts no script by itself, and a zip may have lost the executable bit."""
    if not script.is_file():
        return [str(script)]
    with script.open("rb") as file:
        first = file.readline(200).decode(errors="replace")
    named = first[2:].split() if first.startswith("#!") else []
    by_suffix = _BY_SUFFIX.get(script.suffix.lower(), [])
    if search(str(script), ()) == str(script) and "\r" not in first and (named or not by_suffix):
        return [str(script)]
    if named[:1] and PurePosixPath(named[0]).name == "env":
        named = [each for each in named[1:] if each != "-S"]
    interpreter = [PurePosixPath(named[0]).name, *named[1:]] if named else by_suffix
    return [*interpreter, str(script)]
