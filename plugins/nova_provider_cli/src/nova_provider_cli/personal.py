"""Keeping the person's own instructions, which Nova's gate never sees, from a vendor's program.

Neither Codex nor Gemini CLI has a switch for them. So where there are any, the program gets a home
of its own that shares only the login.
"""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from nova_core.api import NovaError, nova_home, read_text, write_atomic

_GEMINI_LOGIN = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json", ".env")
_GEMINI_ADDS_TEXT = re.compile(r'"(?:hooks|context|contextFileName|mcpServers)"')
_GEMINI_KEPT = ("security", "model", "privacy", "telemetry", "selectedAuthType")
_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


@dataclass(frozen=True)
class Isolation:
    env: dict[str, str] = field(default_factory=dict)
    exposed: list[Path] = field(default_factory=list)
    """Instructions that the program would read all the same."""


def codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex"))


def for_codex(*, login_in_file: bool) -> Isolation:
    """A login in the keyring is filed under the home's path, so another home can't find it."""
    home, own = codex_home(), nova_home() / "vendor-homes" / "codex"
    if not (found := _with_text(home / name for name in ("AGENTS.override.md", "AGENTS.md"))):
        return Isolation()
    if login_in_file and _share(home, own, ["auth.json"]):
        return Isolation({"CODEX_HOME": str(own)})
    return Isolation(exposed=found)


def codex_skills() -> set[str]:
    """The names of the person's skills. Codex adds one to a message that holds `$name`."""
    names = set()
    for folder in (codex_home() / "skills", Path(os.path.expanduser("~/.agents/skills"))):
        for page in (*folder.glob("*/SKILL.md"), *folder.glob("*/*/SKILL.md")):
            names.add(page.parent.name)
            names.update(re.findall(r"""(?m)^name: *["']?([\w:-]+)""", _text(page))[:1])
    return names


def for_gemini(folder: Path) -> Isolation:
    """It also reads the GEMINI.md of each folder above `folder`, up to a repository's top."""
    user = Path(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"))
    home, own = user / ".gemini", nova_home() / "vendor-homes" / "gemini"
    above = _with_text(parent / "GEMINI.md" for parent in folder.parents)
    settings = _text(home / "settings.json")
    found = _with_text(home.glob("*.md"))
    found += [home / "settings.json"] * bool(_GEMINI_ADDS_TEXT.search(settings))
    found += [*home.glob("skills/*/SKILL.md"), *user.glob(".agents/skills/*/SKILL.md")]
    if not found:
        return Isolation(exposed=above)
    with suppress(ValueError, AttributeError):
        table = json.loads(_COMMENT.sub(lambda found: found[1] or "", settings) or "{}")
        kept = {key: value for key, value in table.items() if key in _GEMINI_KEPT}
        if _share(home, own / ".gemini", _GEMINI_LOGIN):
            write_atomic(own / ".gemini" / "settings.json", json.dumps(kept))
            return Isolation({"GEMINI_CLI_HOME": str(own)}, above)
    return Isolation(exposed=found + above)


def _share(home: Path, own: Path, names: Iterable[str]) -> bool:
    """Link and never copy: a renewed login must reach the person's own program too."""
    try:
        own.mkdir(0o700, parents=True, exist_ok=True)
        for source, link in ((home.absolute() / name, own / name) for name in names):
            if source.exists() and link.exists() and link.samefile(source):
                continue
            link.unlink(missing_ok=True)
            if source.exists():
                _link(source, link)
    except OSError:
        return False
    return True


def _link(source: Path, link: Path) -> None:
    try:
        link.symlink_to(source)
    except OSError:  # on Windows that takes a privilege
        link.hardlink_to(source)


def _with_text(files: Iterable[Path]) -> list[Path]:
    return [file for file in files if os.path.isfile(file) and os.path.getsize(file)]


def _text(file: Path) -> str:
    with suppress(NovaError, OSError):
        return read_text(file)
    return ""
