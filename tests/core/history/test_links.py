"""Hard links, extended attributes and owners are kept, or their loss is asked about and said."""

import os
import struct
import sys

import pytest

from nova_core.history import transaction
from nova_core.system.attributes import has_own_access_list
from tests.core.driver import edit, patch
from tests.core.history.rig import a_command, rewind, shell
from tests.core.history.test_undo import delete, rename

FIX = edit("app.py", "    return 41", "    return 42")


@pytest.fixture
def linked(nova):
    os.link("app.py", "../twin.py")
    return nova


def test_a_linked_file_changes_under_all_its_names_and_only_on_a_persons_yes(linked):
    original = linked.read("app.py")
    assert "has hard links" in linked.fix(patch(FIX), flags=["--approve", "write"]).text
    assert linked.statuses() == ["PREPARED"]
    linked.run("apply", "--yes")
    assert (os.path.samefile("app.py", "../twin.py"), "42" in linked.read("app.py")) == (True, True)
    assert "as it was" in linked.run("undo", "--yes").out
    assert (os.path.samefile("app.py", "../twin.py"), linked.read("app.py")) == (True, original)


def test_a_renamed_file_takes_its_links_along(linked):
    assert "hard links" not in linked.land(rename("app.py", "main.py")).text
    assert os.path.samefile("main.py", "../twin.py")
    assert "as it was" in linked.run("undo", "--yes").out
    assert os.path.samefile("app.py", "../twin.py")


def test_undo_says_what_it_could_not_bring_back(nova):
    nova.write({"a.txt": "a\n"})
    os.link("a.txt", "b.txt")
    assert "but not the links" in nova.land(delete("a.txt", "a")).text
    result = nova.run("undo", "--yes")
    assert ("as it was" in result.out, "a.txt (hard links)" in result.err) == (False, True)
    assert nova.read("a.txt") == "a\n"


@pytest.mark.posix
def test_undo_says_that_it_kept_a_later_mode(nova):
    nova.land(FIX)
    os.chmod("app.py", 0o700)
    assert "app.py (permissions)" in nova.run("undo", "--yes").err


@pytest.mark.posix
@pytest.mark.parametrize("line", ["echo x > app.py", "ln -f ../other.txt app.py"])
def test_a_rewind_writes_through_the_links_that_were_there_and_no_others(linked, line):
    original = linked.read("app.py")
    os.link("app.py", "inner.py")
    linked.write({"../other.txt": "other\n"})
    shell(linked, line)
    rewind(linked)
    texts = [linked.read(name) for name in ("app.py", "inner.py", "../twin.py", "../other.txt")]
    assert texts == [original] * 3 + ["other\n"]


def test_an_overwrite_that_a_kill_cuts_short_is_mended(nova, monkeypatch):
    original = "first\n" + "".join(f"line {n}\n" for n in range(2000))
    nova.write({"long.txt": original})
    os.link("long.txt", "twin.txt")
    nova.land(edit("long.txt", "first", "the first line"), flags=())
    with monkeypatch.context() as patcher:

        def dying(path, staged, version):
            with path.open("r+b") as file:
                file.write(staged.read_bytes()[:4096])
            patcher.setattr(transaction.Transaction, "settle", lambda *_: sys.exit())
            raise KeyboardInterrupt

        patcher.setattr(transaction, "_overwrite", dying)
        with pytest.raises(SystemExit):
            nova.run("apply", "--yes")
    assert nova.read("long.txt") != original
    assert "edits" not in nova.run("status").err
    assert (nova.read("twin.txt"), os.path.samefile("long.txt", "twin.txt")) == (original, True)


@pytest.fixture
def tagged(nova):
    try:
        os.setxattr("app.py", "user.colour", b"red")
    except (AttributeError, OSError):
        pytest.skip("needs extended attributes")
    return nova


def test_attributes_survive_an_edit_a_rename_a_command_and_a_deletion(tagged):
    tagged.land(FIX)
    tagged.land(rename("app.py", "main.py"))
    assert os.getxattr("main.py", "user.colour") == b"red"
    with a_command(tagged):
        os.remove("main.py")
    assert "Not as they were" not in rewind(tagged, "3").err
    assert os.getxattr("app.py", "user.colour") == b"red"


def test_a_file_whose_attributes_cannot_be_copied_is_overwritten_in_place(tagged, monkeypatch):
    monkeypatch.setattr(transaction, "set_attributes", lambda *_: None)
    tagged.land(FIX)
    assert (os.getxattr("app.py", "user.colour"), "42" in tagged.read("app.py")) == (b"red", True)


@pytest.mark.skipif(
    sys.platform == "win32" or os.geteuid() != 0, reason="only root gives files away"
)
def test_a_file_keeps_its_owner(nova):
    os.chown("app.py", 1234, 5678)
    nova.land(FIX)
    assert (os.stat("app.py").st_uid, os.stat("app.py").st_gid) == (1234, 5678)


@pytest.mark.parametrize(
    ("control", "flags", "is_own"),
    [(0x8404, [0x10, 0x10], False), (0x8404, [0x10, 0], True), (0x9404, [], True)],
)
def test_only_an_access_list_that_is_not_inherited_counts(control, flags, is_own):
    entries = b"".join(struct.pack("<BBH16x", 0, each, 20) for each in flags)
    access_list = struct.pack("<BxHH2x", 2, 8 + len(entries), len(flags)) + entries
    assert has_own_access_list(struct.pack("<BxH12xI", 1, control, 20) + access_list) == is_own
