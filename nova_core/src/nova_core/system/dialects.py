"""How each family of shells quotes, and which commands it runs by itself."""

import os
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Sequence

from nova_core.errors import NovaError

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\x85\u2028\u2029]")


class Dialect(ABC):
    word: re.Pattern[str]
    """One argument that the shell would pass on unchanged but for its quotes."""
    builtins: re.Pattern[str]

    def split(self, command: str) -> tuple[str, ...] | None:
        """The arguments of a simple command. In any doubt, None."""
        if _CONTROL.search(command):
            return None
        words = self.word.findall(command)
        if not words or self.word.sub("", command).strip(" \t"):
            return None
        return tuple(map(self.unquote, words))

    @abstractmethod
    def unquote(self, word: str) -> str: ...

    @abstractmethod
    def join(self, argv: Sequence[str]) -> str: ...

    @abstractmethod
    def invocation(self, shell: str, command: str) -> str | list[str]:
        """What to start so that `shell` runs `command`."""


def _word(*pieces: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^ \t])(?:{'|'.join(pieces)})++(?![^ \t])")


class Posix(Dialect):
    word = _word(
        r"""[^ \t'"\\|&;<>()$`*?\[\]{}!~#]""",
        r"(?<=[^ \t=:])[~#]",  # plain inside a word, as in HEAD~1
        r"\\.",
        r"'[^']*+'",
        r'"(?:[^"\\$`]|\\[^$`])*+"',
    )
    builtins = re.compile(
        r"[.:]|alias|cd|command|eval|exec|exit|export|hash|read|set|source|time|type|ulimit|umask"
        r"|unset|wait|echo|printf|pwd|test|true|false"
    )
    _assignment = re.compile(r"[ \t]*\w+\+?=")

    def split(self, command: str) -> tuple[str, ...] | None:
        return None if self._assignment.match(command) else super().split(command)

    def unquote(self, word: str) -> str:
        return shlex.split(word)[0]

    def join(self, argv: Sequence[str]) -> str:
        return shlex.join(argv)

    def invocation(self, shell: str, command: str) -> list[str]:
        return [shell, "-c", command]


class Cmd(Dialect):
    # cmd.exe and the program disagree about \" and "", so those are left to the shell.
    word = _word(r'[^ \t"|&;<>()^%$`*?]', r'(?<![\\"])"[^"%]*+(?<!\\)"')
    builtins = re.compile(
        r"(?i)assoc|call|cd|chdir|cls|copy|date|del|dir|echo\.?|erase|exit|for|ftype|if|md|mkdir"
        r"|mklink|move|path|popd|pushd|rd|rem|ren|rename|rmdir|set|start|time|type|ver|vol"
    )

    def unquote(self, word: str) -> str:
        return word.replace('"', "")

    def join(self, argv: Sequence[str]) -> str:
        return " ".join(map(_quote_for_cmd, argv))

    def invocation(self, shell: str, command: str) -> str:
        if "\n" in command or "\r" in command:
            raise NovaError("cmd.exe would run only the first line. Write the command on one line.")
        return f'"{shell}" /d /e:on /v:off /s /c "{command}"'


class PowerShell(Dialect):
    word = _word(
        r"""[^ \t'"|&;<>()$`*?\[\]{}@,%~#\u2018-\u201e]""",
        r"(?<=[^ \t])[~#@]",
        r"'(?:[^'\u2018-\u201b]|'')*+'",
        r'(?<!")"[^"$`\u201c-\u201e]*+"',
    )
    builtins = re.compile(
        r"(?i)(?:add|clear|compare|convertfrom|convertto|copy|expand|format|get|invoke|join|measure"
        r"|move|new|out|remove|rename|resolve|select|set|split|start|stop|test|write)-[a-z]+"
        r"|.+\.ps1|cat|cd|copy|cp|del|dir|echo|exit|gc|gci|gcm|ls|md|mkdir|move|mv|ni|ps|pwd|ren"
        r"|rm|rmdir|sleep|sls|type"
    )

    def unquote(self, word: str) -> str:
        quoted = r"'((?:[^']|'')*)'|\"([^\"]*)\""
        return re.sub(quoted, lambda match: match[2] or (match[1] or "").replace("''", "'"), word)

    def join(self, argv: Sequence[str]) -> str:
        words = [
            word
            if re.fullmatch(r"[\w./\\:=+-]+", word)
            else "'" + re.sub(r"['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"
            for word in argv
        ]
        line = " ".join(words)
        return f"& {line}" if line.startswith("'") else line

    def invocation(self, shell: str, command: str) -> list[str]:
        # By itself PowerShell turns every failing status into 1.
        status = "if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }"
        return [shell, "-NoProfile", "-NonInteractive", "-Command", f"{command}\n{status}"]


def system_cmd() -> str:
    return os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "cmd.exe")


def batch_command_line(argv: Sequence[str]) -> str:
    """Start a .cmd or .bat file, whose arguments cmd.exe would otherwise read as commands."""
    if any(re.search(r'["%\r\n]', word) for word in argv):
        raise NovaError(
            f"Can't run {argv[0]}: a batch file can't safely take an argument with a double quote,"
            " a percent sign or a line break. Leave those out, or call the program that it wraps."
        )
    return Cmd().invocation(system_cmd(), Cmd().join(argv))


def _quote_for_cmd(word: str) -> str:
    if re.fullmatch(r"[\w./\\:@+#~-]+", word):
        return word
    return '"' + re.sub(r'(\\*)("|\Z)', r"\1\1\2\2", word) + '"'
