"""What a long-running Nova remembers must never differ from what a new one finds."""

import os
import shutil
import subprocess
import time

import pytest

from nova_core.project import memory, search


def found(app):
    result = search.search(app.files, ["needle", "café"], max_file_bytes=10**6)
    return app.files.paths(), [(each.path, each.lines) for each in result.files], result.notes


def recalled(app):
    app.refresh()
    app.files.refresh_what_changed()
    return found(app)


def git(nova, *arguments):
    subprocess.run(["git", *arguments], cwd=nova.root, check=True, capture_output=True)


def same_size_and_time(nova):
    status = (path := nova.root / "a/b/c.py").stat()
    path.write_text("needle\n")
    if os.name != "nt":  # where no time of a change is kept beside this one
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def other_excludes_file(nova):
    nova.write({"../excludes": "c.py\n"})
    git(nova, "config", "core.excludesFile", str(nova.root.parent / "excludes"))


CHANGES = {
    "new file": lambda nova: nova.write({"a/b/new.py": "needle"}),
    "first file of a folder": lambda nova: nova.write({"empty/new.py": ""}),
    "removed folder": lambda nova: shutil.rmtree(nova.root / "a/b"),
    "edit": same_size_and_time,
    "binary to text": lambda nova: nova.write({"data.bin": "needle"}),
    "inner ignore file": lambda nova: nova.write({"a/.gitignore": "b/\n"}),
    "Git's exclude file": lambda nova: nova.write({".git/info/exclude": "c.py\n"}),
    "Git's settings": other_excludes_file,
    "Git's index": lambda nova: git(nova, "add", "-f", "a/x.log"),
    "setting": lambda nova: nova.configure(exclude=["a/"]),
    "build folder": lambda nova: nova.write({"build/__init__.py": ""}),
    "stated encoding": lambda nova: nova.write({"a/.editorconfig": "[*.txt]\ncharset = latin1\n"}),
}


@pytest.fixture
def warm(nova):
    files = {"a/b/c.py": "thread\n", "a/.gitignore": "*.log\n", "a/x.log": "needle"}
    files |= {"a/.editorconfig": "[*.txt]\ncharset = cp1251\n", "a/old.txt": b"caf\xe9\n"}
    nova.write(files | {"data.bin": b"\x89PNG\r\n\x1a\n\0\0", "build/out.min.js": ""})
    (nova.root / "empty").mkdir()
    git(nova, "init")
    time.sleep(0.07)  # what has only just been written is not remembered
    recalled(app := nova.app())
    return app


@pytest.mark.git
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_noticed(nova, warm, change):
    before = recalled(warm)
    CHANGES[change](nova)
    assert recalled(warm) == found(nova.app()) != before


@pytest.mark.git
def test_without_a_change_nothing_is_listed_or_read(nova, warm, monkeypatch):
    expected = found(nova.app())
    monkeypatch.delattr(memory, "walk")
    monkeypatch.delattr(search, "_as_utf8")
    assert recalled(warm) == expected


@pytest.mark.parametrize("change", ["new file", "first file of a folder", "inner ignore file"])
def test_a_change_is_noticed_where_folders_keep_their_times_as_on_fat(nova, monkeypatch, change):
    def as_on_fat(path, real=memory.stamp):
        return (2 * 10**9, 10**7, 0, 0) if os.path.isdir(path) else real(path)

    monkeypatch.setattr(memory, "stamp", as_on_fat)
    nova.write({"a/b/c.py": "needle\n"})
    (nova.root / "empty").mkdir()
    time.sleep(0.07)
    before = recalled(app := nova.app())
    CHANGES[change](nova)
    assert recalled(app) == found(nova.app()) != before
