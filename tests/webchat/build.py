"""Builds the stand-in pages' script with npm, once for each state of its sources."""

import hashlib
import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

PAGES = Path(__file__).with_name("pages")
CACHE = PAGES / "node_modules" / ".stand-in"


class Missing(Exception):
    """Something that the browser tests need isn't installed. The message says what."""


def bundle(entry="app.js") -> Path:
    sources = sorted(PAGES.glob("*.js*"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    built = CACHE / f"{Path(entry).stem}-{digest[:16]}.js"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "lock"):
        if not built.exists():
            _install()
            draft = CACHE / "draft.js"
            _npm(
                "exec",
                "--no",
                "--",
                "esbuild",
                entry,
                "--bundle",
                "--minify",
                f"--outfile={draft}",
            )
            draft.replace(built)
    return built


def _install():
    wanted, installed = (PAGES / "package.json").read_bytes(), CACHE / "installed.json"
    if not installed.exists() or installed.read_bytes() != wanted:
        _npm("install", "--no-package-lock", "--no-audit", "--no-fund")
        installed.write_bytes(wanted)


def _npm(*arguments):
    npm = shutil.which("npm")
    if not npm:
        raise Missing("The stand-in pages need npm. Install Node.js 20 or newer.")
    done = subprocess.run([npm, *arguments], cwd=PAGES, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"npm {arguments[0]} failed in {PAGES}:\n{done.stdout}{done.stderr}")
