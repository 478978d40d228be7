"""Git's settings, with their includes. Missing one could show a file that Git ignores."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from nova_core.errors import NovaError
from nova_core.system.programs import find_program
from nova_core.visibility.globs import BadGlob, GlobSet, translate
from nova_core.visibility.paths import read_regular

_MAX_CONFIG_BYTES = 1024 * 1024
_MAX_INCLUDES = 20
_TRUE = ("true", "yes", "on", "1")
_STATEMENT = re.compile(
    r'\[(?P<section>[\w.-]++)(?:[ \t]++"(?P<label>(?:[^"\\\n]|\\.)*+)")?\]'
    r'|(?P<key>[\w-]++)[ \t]*+(?:=(?P<value>(?:[^"\\#;\n]|\\.|"(?:[^"\\\n]|\\.)*+")*+))?'
    r"|\S[^\n]*+",
    re.DOTALL,
)
_QUOTING = re.compile(r'\\\n|\\(.)|"')


class GitSettings:
    """`own` is a working tree's Git folder, and `common` the one it shares with the others."""

    def __init__(self, own: Path | None, common: Path | None) -> None:
        self._own = own
        self._includes_left = _MAX_INCLUDES
        self._values: dict[str, str] = {}
        files = [*_system_files(), *_user_files(), *([common / "config"] if common else [])]
        self._remotes = [
            value
            for file in files
            for key, _, value in _statements(small_text(file))
            if key == "remote.url"
        ]
        for file in files:
            self._read(file)
        if own and self.flag("extensions.worktreeconfig"):
            self._read(own / "config.worktree")

    def text(self, key: str) -> str | None:
        return self._values.get(key)

    def flag(self, key: str) -> bool | None:
        value = self.text(key)
        return None if value is None else value.lower() in _TRUE

    def _read(self, file: Path) -> None:
        for key, label, value in _statements(small_text(file)):
            if key == "include.path" or (key == "includeif.path" and self._meets(label, file)):
                self._includes_left -= 1
                if self._includes_left >= 0 and (included := follow(file.parent, value)):
                    self._read(included)
            elif not label:
                self._values[key] = value

    def _meets(self, condition: str, file: Path) -> bool:
        kind, _, glob = condition.partition(":")
        if not self._own:
            return False
        if kind == "hasconfig" and glob.startswith("remote.*.url:"):
            return any(_matches(glob.partition(":")[2], url) for url in self._remotes)
        glob += "**" * glob.endswith("/")
        if kind == "onbranch":
            _, is_branch, branch = small_text(self._own / "HEAD").partition("ref: refs/heads/")
            return bool(is_branch) and _matches(glob, branch.strip())
        if kind not in ("gitdir", "gitdir/i"):
            return False
        if start := {"~/": _home(), "./": file.parent}.get(glob[:2]):
            glob = re.sub(r"[*?\[]", r"\\\g<0>", _real(start).as_posix().rstrip("/")) + glob[1:]
        elif not glob.startswith("/") and not os.path.isabs(glob):
            glob = f"**/{glob}"
        folders = (self._own, _real(self._own))
        return any(_matches(glob, each.as_posix(), kind != "gitdir") for each in folders)


def follow(start: Path, named: str) -> Path | None:
    """Resolve a path written in one of Git's files. None if it is unusable or on another host."""
    if not named or "\0" in named:
        return None
    # Git for Windows obeys HOME, which Python there ignores.
    target = _home() / named[2:] if named.startswith("~/") else os.path.expanduser(named)
    path = Path(os.path.normpath(start / target))
    # Merely looking at another machine's share would hand it the user's Windows credentials.
    elsewhere = path.drive.startswith("\\\\") and path.drive not in (start.drive, _home().drive)
    return None if elsewhere else path


def small_text(file: Path) -> str:
    try:
        data = read_regular(_real(file), _MAX_CONFIG_BYTES, file.name)
    except NovaError:
        return ""
    return (data or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")


def xdg_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or _home() / ".config") / "git"


def _statements(text: str) -> Iterator[tuple[str, str, str]]:
    """Each setting's `section.key`, its section's label, and its value."""
    section = label = ""
    for found in _STATEMENT.finditer(text):
        if found["section"]:
            section, label = found["section"].lower(), _QUOTING.sub(r"\1", found["label"] or "")
        elif found["key"]:
            value = "true" if found["value"] is None else found["value"].strip()
            yield f"{section}.{found['key'].lower()}", label, _QUOTING.sub(r"\1", value)


def _matches(glob: str, text: str, ignore_case: bool = False) -> bool:
    try:
        globs = GlobSet([translate(glob.lstrip("/"), ignore_case)], ignore_case)
        return bool(globs.last_matches("", [text.lstrip("/")]))
    except BadGlob:
        return False


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _home() -> Path:
    return Path(os.environ.get("HOME") or os.path.expanduser("~"))


def _user_files() -> list[Path]:
    if named := os.environ.get("GIT_CONFIG_GLOBAL"):
        return [Path(named)]
    return [xdg_folder() / "config", _home() / ".gitconfig"]


def _system_files() -> list[Path]:
    if os.environ.get("GIT_CONFIG_NOSYSTEM", "").lower() in _TRUE:
        return []
    if named := os.environ.get("GIT_CONFIG_SYSTEM"):
        return [Path(named)]
    if not (program := find_program("git")):
        return []
    prefix = Path(program).parent.parent
    return [Path("/etc" if prefix.as_posix() == "/usr" else prefix / "etc", "gitconfig")]
