"""Making a command reach the scripts and files of a plugin's folder, where they lie."""

import os
import re
import shlex
from dataclasses import dataclass, field
from hashlib import file_digest
from itertools import pairwise
from pathlib import Path, PurePosixPath

from nova_core.errors import NovaError
from nova_core.project.paths import normalize
from nova_core.project.resources import PROJECT, VARIABLE, Resources
from nova_core.system.programs import search
from nova_core.system.records import fingerprint
from nova_core.system.shell import Shell

_QUOTED = r"\"([^\"\n]*)\"|'([^'\n]*)'"
_TOKEN = re.compile(
    rf"(?P<word>(?:{_QUOTED}|<[\w -]+>(?=[/\\])|\\ |[^\s\"'|&;<>()])+)|\d?>+&?|<|[|&;(\n]"
)
_INLINE_TEXT = re.compile(r"(?:<<.*|@[\"'])\r?\n")
_ASSIGNMENT = re.compile(r"-{0,2}\w[\w-]*=")
_INTERPRETER = re.compile(
    r"(?i)(?:python[\d.]*|py|uv|pipx|node|npx|tsx|ts-node|deno|bun|[bd]?a?sh|zsh|ruby|perl|php"
    r"|rscript|pwsh|powershell|source|call|\.)(?:\.exe)?"
)
# What may stand before an interpreter, or between it and its script.
_LAUNCHER = re.compile(r"run|exec|env|time|timeout|nohup|poetry|pipenv|pdm|\d+[smh]?|\w+=.*")
_TAKES_A_VALUE = re.compile(
    r"-[XWr]|--(?:with(?:-\w+)?|python|project|extra|require|import|loader)"
    r"|(?i:-ep|-ExecutionPolicy)"
)
_COPIES = re.compile(r"(?i)cp|[xs]?copy|copy-item|robocopy|rsync|ln")
_READS = re.compile(r"(?i)ls|dir|tree|cat|type|head|tail|wc|get-childitem|get-content")
_WRITES = re.compile(
    r"(?i)mkdir|md|touch|tee|rm|del|mv|move|out-file|(?:new|remove|move)-item|(?:set|add)-content"
)
_OUTPUT_OPTION = re.compile(r"(?i)(?:-o|--?(?:out|dest)[\w-]*)(?:=.*)?")
_NO_OPERAND = re.compile(r"-.*|/\w+|\d")  # an option, one of cmd's, or the 2 of 2>
_MOST_WORDS = 1000  # each is compared with those before it, and looked up on the disk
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
class _Word:
    start: int
    end: int
    text: str
    """Without its quotes."""
    before: list[str] = field(default_factory=list)
    """The earlier words of the same simple command."""
    is_output: bool = False

    def follows(self, programs: re.Pattern[str]) -> bool:
        return bool(self.before and programs.fullmatch(self.before[0]))

    @property
    def is_script(self) -> bool:
        """Whether it is the program, or the first thing that an interpreter is given."""
        return all(
            each.startswith("-")
            or _TAKES_A_VALUE.fullmatch(previous)
            or _LAUNCHER.fullmatch(each)
            or _INTERPRETER.fullmatch(re.split(r"[/\\]", each)[-1])
            for previous, each in pairwise(["", *self.before])
        )


@dataclass
class Scripts:
    resources: Resources
    shell: Shell

    def place(self, command: str) -> Placed:
        """Raises if the command names a place in the folder that the path guard refuses."""
        true = plain = labelled = command
        uses_folder = False
        for word in reversed(_words(command)):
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

    def _forms(self, word: _Word, command: str) -> tuple[str, str, str] | None:
        """What takes the word's place: in truth, by its plain name, and by the label."""
        own, option = self.resources, _ASSIGNMENT.match(word.text)
        lead = option[0] if option else ""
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

    def _own_path(self, name: str, word: _Word, *, is_script: bool) -> str | None:
        """A plain name is the folder's if it is run, or lies in a subfolder and not in the project.

        So a README.md that the command is to write never lands on the folder's own.
        """
        own = self.resources
        if (path := own.addressed(name)) is not None:
            return path
        path = own.by_project_path(name) or name
        if word.is_output:
            return None
        # To any other program, a folder may be where it writes.
        is_read = word.follows(_COPIES) or word.follows(_READS)
        plain = name.replace("\\", "/").removeprefix("./")
        if is_read and "/" in plain and own.only_here(plain):
            return plain
        if not own.file_at(path):
            return None
        if is_script:  # `make` is a program on PATH, even beside a file of that name
            return path if word.before or re.search(r"[./\\]", name) else None
        return (
            path if path != name or ("/" in normalize(path) and not own.project_has(name)) else None
        )

    def _module(self, word: _Word) -> str | None:
        module = word.text.removeprefix("-m ")
        if module == word.text or not word.is_script:
            return None
        path, own = module.replace(".", "/"), self.resources
        return module if own.file_at(f"{path}.py") or own.file_at(f"{path}/__main__.py") else None

    def _glob(self, pattern: str) -> str:
        """A POSIX shell expands what is outside quotes. The others leave that to the program."""
        folder = self.resources.folder
        if self.shell.join(["echo", "it's"]) == shlex.join(["echo", "it's"]):
            return f"{self._quoted(str(folder))}/{pattern}"
        return self._quoted(str(folder / pattern))

    def _quoted(self, *arguments: str) -> str:
        return self.shell.join(["program", *arguments]).removeprefix("program ")


def _words(command: str) -> list[_Word]:
    """Text that follows on further lines, as a here-document's does, is data and is left alone."""
    inline = _INLINE_TEXT.search(command, 0, command.rfind("\n") + 1)
    words: list[_Word] = []
    before, is_output = list[str](), False
    tokens = list(_TOKEN.finditer(command, 0, inline.start() if inline else len(command)))
    if len(tokens) > _MOST_WORDS:
        raise NovaError(f"The command has more than {_MOST_WORDS:,} words. Split it.")
    for token in tokens:
        if not token["word"]:
            is_output = ">" in token[0]
            before = before if is_output or token[0] == "<" else []
            continue
        text = re.sub(_QUOTED, lambda each: each[1] or each[2] or "", token[0]).replace("\\ ", " ")
        word = _Word(token.start(), token.end(), text, before, is_output)
        if before[-1:] == ["-m"] and word.is_script:
            words[-1].end, words[-1].text = word.end, f"-m {text}"
        else:
            words.append(word)
        if before or not _ASSIGNMENT.match(text):
            before = [*before, text]
        is_output = False
    _mark_outputs(words)
    return words


def _mark_outputs(words: list[_Word]) -> None:
    """What a command plainly writes to, besides the targets of `>`."""
    has_target = False
    for word in reversed(words):
        if not word.before:
            has_target = False
        elif _OUTPUT_OPTION.fullmatch(word.text if "=" in word.text else word.before[-1]):
            word.is_output = has_target = True
        elif word.follows(_WRITES):
            word.is_output = True
        elif word.follows(_COPIES) and not (word.is_output or _NO_OPERAND.fullmatch(word.text)):
            word.is_output, has_target = not has_target, True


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
