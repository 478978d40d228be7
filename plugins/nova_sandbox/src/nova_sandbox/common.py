"""What the sandboxes share: a temporary folder, and words for a command that has met a limit."""

import re
import shutil
import tempfile
import weakref
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from nova_core.api import CommandSandbox, run_program

_SIGNS = {
    r"network is unreachable|name resolution|could(?: not|n't) (?:resolve|connect)|getaddrinfo"
    r"|connection refused|failed to connect|E(?:NETUNREACH|CONNREFUSED|AI_AGAIN|NOTFOUND)"
    r"|dial (?:tcp|udp|unix)|no matching distribution|offline|GOPROXY=off|\.sock\b": (
        "It reaches no network, and no server or socket outside."
    ),
    r"read-only file system|EROFS|resource busy|EBUSY|permission denied|EACCES"
    r"|operation not permitted": (
        "It writes only the project and a temporary folder, and can't change or move .git,"
        " nova.toml, ignore files or private files."
    ),
    r"bad object|not a git repository|unable to read (?:tree|[0-9a-f]{40})|invalid object name": (
        "Git's history is hidden if it holds a private file."
    ),
    r"\.env\b|\.pem\b|environment variable": "Private files such as .env have no content there.",
    r"(?:~|/home|/Users|/root|/mnt|/var|/run|/srv)/.*(?:no such file|not found|not exist)"
    r"|(?:no such file|ENOENT).*(?:~|/home|/Users|/root|/mnt|/var|/run|/srv)/"
    r"|command not found|bad interpreter": "Outside the project it sees only the system and tools.",
}
_MOST_SEARCHED, _LONGEST_LINE = 200, 500


class SystemSandbox(CommandSandbox):
    @cached_property
    def own_folder(self) -> Path:
        """It lasts as long as Nova, so that a command finds the scripts and caches of the last."""
        folder = Path(tempfile.mkdtemp(prefix="nova-sandbox-")).resolve()
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        (folder / "tmp").mkdir()
        return folder

    @property
    def temporary(self) -> Path:
        return self.own_folder / "tmp"

    def explain(self, output: str) -> str | None:
        lines = output.splitlines()
        ends = lines[:_MOST_SEARCHED] + lines[_MOST_SEARCHED:][-_MOST_SEARCHED:]
        text = "\n".join(line[:_LONGEST_LINE] for line in ends)
        return " ".join(x for sign, x in _SIGNS.items() if re.search(f"(?i){sign}", text)) or None

    def complaint_of(self, trial: list[str]) -> str | None:
        done = run_program(trial, self.own_folder, timeout=20)
        return None if done.status == 0 else done.stderr.strip().rstrip(".") or "it did not answer"


def variables(env: Mapping[str, str], temporary: str) -> dict[str, str]:
    """Caches go to the temporary folder, and tools don't wait for a network."""
    return {
        **env,
        **dict.fromkeys(("TMPDIR", "TMP", "TEMP"), temporary),
        "GOCACHE": f"{temporary}/.cache/go-build",
        "npm_config_cache": f"{temporary}/.cache/npm",
        "UV_CACHE_DIR": f"{temporary}/.cache/uv",
        "GOPROXY": "off",
        "CARGO_NET_OFFLINE": "true",
        "UV_OFFLINE": "1",
        "PIP_RETRIES": "0",
        "npm_config_fetch_retries": "0",
        "npm_config_update_notifier": "false",
    }
