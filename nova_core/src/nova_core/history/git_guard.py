"""Keeping `.nova_agents/` out of the person's commits, and out of reach of Git's cleaning."""

import hashlib
import os
import zlib
from contextlib import suppress
from pathlib import Path

from nova_core.state.folder import NAME, StateFolder
from nova_core.system.files import is_link, write_atomic
from nova_core.system.text import NotText, decode
from nova_core.visibility.repository import Repository, find_top

_IGNORE_LINES = {NAME, f"{NAME}/", f"/{NAME}", f"/{NAME}/"}
_DECOY = "empty.git"
_EMPTY_COMMIT = (
    b"tree 4b825dc642cb6eb9a060e54bf8d69288fbee4904\n"
    b"author Nova <nova@localhost> 0 +0000\ncommitter Nova <nova@localhost> 0 +0000\n\nEmpty\n"
)


def guard_against_cleaning(state: StateFolder) -> None:
    """`git clean -x` and `git stash -a` pass by a folder that is a repository of its own.

    Git then no longer reads the .gitignore inside it, and would list it whenever the line in the
    project's .gitignore is stashed or reset. So Git's own list of exclusions gets the line too.
    """
    top = find_top(state.root)
    if top and (folder := Repository(top, lambda _: None).folder):
        with suppress(OSError):
            (folder / "info").mkdir(exist_ok=True)
            if not is_link(folder / "info"):
                add_ignore_line(folder / "info" / "exclude")
    if not (state.path(".git").exists() and state.path(_DECOY, "HEAD").exists()):
        # With no commit in it, `git stash -a -- .` would fail half-way.
        commit = b"commit %d\0%b" % (len(_EMPTY_COMMIT), _EMPTY_COMMIT)
        name = hashlib.sha1(commit, usedforsecurity=False).hexdigest()
        write_atomic(state.path(_DECOY, "objects", name[:2], name[2:]), zlib.compress(commit))
        state.path(_DECOY, "refs").mkdir(exist_ok=True)
        write_atomic(state.path(_DECOY, "HEAD"), f"{name}\n")
        write_atomic(state.path(".git"), f"gitdir: {_DECOY}\n")


def add_ignore_line(path: Path) -> bool:
    """Whether the line for Nova's folder was missing, and could be added."""
    if os.path.lexists(path) and (is_link(path.lstat()) or not path.is_file()):
        return False
    with suppress(NotText, PermissionError), path.open("a+b") as file:
        file.seek(0)
        before = decode(file.read())
        if _IGNORE_LINES.isdisjoint(line.strip() for line in before.text.splitlines()):
            ending = "\r\n" if "\r\n" in before.text else "\n"
            gap = ending if before.text and not before.text.endswith("\n") else ""
            file.write(f"{gap}{NAME}/{ending}".encode(before.encoding))
            return True
    return False
