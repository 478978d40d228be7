"""A project held in memory, and short ways to land a patch on it."""

import posixpath

import pytest

from nova_core.errors import PatchRefused, PathRefused
from nova_core.patching.plan import plan_patch


class MemoryFiles:
    def __init__(self, files, unread=()):
        self.files = {p: d.encode() if isinstance(d, str) else d for p, d in files.items()}
        self.unread = unread

    def resolve(self, raw):
        path = posixpath.normpath(raw.replace("\\", "/"))
        if path.startswith(("/", "../", ".git/")) or path == ".":
            raise PathRefused(f"{raw} is outside the project.")
        return path

    def read(self, path):
        return self.files.get(path)

    def paths(self):
        return list(self.files)

    def read_in_full(self, path):
        return path not in self.unread


def plan(files, reply, unread=(), **options):
    return plan_patch(reply, MemoryFiles(files, unread), 10**8, **options)


def landed(files, reply, **options):
    """Every file's bytes after the patch."""
    after = MemoryFiles(files).files | {
        c.path: c.after for c in plan(files, reply, **options).changes
    }
    return {path: data for path, data in after.items() if data is not None}


def refusal(files, reply, unread=()):
    with pytest.raises(PatchRefused) as caught:
        plan(files, reply, unread)
    return str(caught.value)


def diff(body, name="f.py"):
    return f"--- a/{name}\n+++ b/{name}\n{body}"


def patched(before, body, name="f.py"):
    """One file after the hunks in `body`, as text or bytes like `before`."""
    after = landed({name: before}, diff(body, name))[name]
    return after.decode() if isinstance(before, str) else after


def fence(text, language="diff"):
    return f"```{language}\n{text}```\n"


def block(old, new):
    return f"<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"


def new_file(name, *lines):
    return f"--- /dev/null\n+++ b/{name}\n@@\n" + "".join(f"+{line}\n" for line in lines)


def changed(files, reply, **options):
    """The text of each file that the patch changes."""
    return {c.path: c.after and c.after.decode() for c in plan(files, reply, **options).changes}


def refused(before, body, name="f.py"):
    return refusal({name: before}, diff(body, name))
