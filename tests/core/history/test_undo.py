import json
import os
import random
import shutil
import stat
import subprocess
import sys
import zlib

import pytest

from nova_core.system.files import long_path
from tests.core.driver import create, edit, snapshot

FIX = edit("app.py", "    return 41", "    return 42")


def rename(old, new):
    return f"diff --git a/{old} b/{new}\nrename from {old}\nrename to {new}\n"


def delete(path, line):
    return f"--- a/{path}\n+++ /dev/null\n@@ -1 +0,0 @@\n-{line}\n"


@pytest.mark.parametrize("seed", range(6))
def test_undo_all_the_way_down_is_the_identity(nova, seed):
    chance = random.Random(seed)
    lines = {f"d{n % 2}/f {n}.txt": f"Größe {n}" for n in range(6)}
    for path, line in lines.items():
        text = line + chance.choice(["\n", "\r\n"])
        nova.write({path: text.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))})
    states = [snapshot(nova.root)]
    for step in range(3):
        first, second, third = chance.sample(sorted(lines), 3)
        moved, made = f"m{step}/x/moved.txt", f"n{step}/new.txt"
        diffs = [
            edit(first, lines[first], f"Größer {step}"),
            delete(second, lines.pop(second)),
            create(made, "n"),
            rename(third, moved),
        ]
        lines |= {first: f"Größer {step}", made: "n", moved: lines.pop(third)}
        assert nova.land(*diffs).status == 0
        states.append(snapshot(nova.root))
    for state in reversed(states[:-1]):
        assert nova.run("undo", "--yes").status == 0
        assert snapshot(nova.root) == state
    assert "nothing to undo" in nova.run("undo", "--yes").err


def test_undo_lists_its_files_and_waits_for_a_yes(nova):
    nova.land(FIX)
    nova.write({"other.py": "later work\n"})
    assert nova.run("undo").status == 3
    assert "restore app.py" in nova.run("undo", answers=["reject"]).err
    assert "42" in nova.read("app.py")
    nova.run("undo", answers=["approve"])
    assert ("41" in nova.read("app.py"), nova.read("other.py")) == (True, "later work\n")


def test_undo_follows_the_order_of_applying_not_of_preparing(nova):
    nova.land(create("first.py", "1"), flags=())
    nova.land(create("second.py", "2"))
    nova.run("apply", "--yes")
    nova.run("undo", "--yes")
    assert nova.statuses() == ["UNDONE", "APPLIED"]


def test_a_folder_that_has_gained_a_file_stays(nova):
    nova.land(create("lib/a.py", "1"))
    nova.write({"lib/mine.py": "2"})
    nova.run("undo", "--yes")
    assert [path.name for path in (nova.root / "lib").iterdir()] == ["mine.py"]


def test_after_an_edit_undo_refuses_and_merge_keeps_the_edit(nova):
    nova.land(create("earlier.py", "0"))
    nova.land(FIX, create("b.py", "1"))
    nova.write({"app.py": "# mine\n\n" + nova.read("app.py")})
    edited = snapshot(nova.root)
    refused = nova.run("undo", "--yes")
    assert (refused.status, snapshot(nova.root)) == (1, edited)
    assert "undo --merge" in refused.err
    assert "+    return 41" in nova.run("undo", "--merge", answers=["approve"]).out
    assert nova.read("app.py") == "# mine\n\ndef answer():\n    return 41\n"
    assert not (nova.root / "b.py").exists()
    assert nova.run("undo", "--yes").status == 0
    assert snapshot(nova.root) == edited


def test_merge_takes_later_edits_back_to_a_files_old_name(nova):
    nova.land(rename("app.py", "main.py"))
    nova.write({"main.py": "mine\n"})
    assert nova.run("undo", "--merge", "--yes").status == 0
    assert snapshot(nova.root) == {"app.py": b"mine\n"}


def test_merging_goes_on_down_the_history(nova):
    nova.land(create("earlier.py", "0"))
    nova.land(FIX)
    nova.write({"app.py": "# mine\n\n" + nova.read("app.py")})
    assert [nova.run("undo", "--merge", "--yes").status for _ in range(2)] == [0, 0]
    assert snapshot(nova.root) == {"app.py": b"# mine\n\ndef answer():\n    return 41\n"}


@pytest.mark.posix
def test_merge_restores_permission_bits(nova):
    nova.write({"gone.txt": "y\n", "run.sh": "x\n"})
    modes = {"gone.txt": 0o600, "run.sh": 0o640}
    for name, mode in modes.items():
        os.chmod(name, mode)
    nova.land(
        FIX,
        delete("gone.txt", "y"),
        "diff --git a/run.sh b/run.sh\nold mode 100644\nnew mode 100755\n",
    )
    nova.write({"app.py": "# mine\n\n" + nova.read("app.py")})
    assert nova.run("undo", "--merge", "--yes").status == 0
    assert {name: stat.S_IMODE(os.stat(name).st_mode) for name in modes} == modes


def test_merge_refuses_when_the_same_line_was_edited(nova):
    nova.land(FIX)
    nova.write({"app.py": "def answer():\n    return 99\n"})
    assert nova.run("undo", "--merge", "--yes").status == 1
    assert "99" in nova.read("app.py")


VIEWS = ["operations.json", "backups/*/*", "patches/*.*", "patches/*/*", "diff/*"]


@pytest.mark.parametrize("harm", ["missing", "damaged"])
def test_no_view_of_the_history_decides_anything(nova, harm):
    def spoil():
        for path in [path for each in VIEWS for path in nova.state.glob(each)]:
            path.unlink() if harm == "missing" else path.write_text("import evil")

    before = snapshot(nova.root)
    nova.land(FIX, create("b.py", "1"), flags=())
    spoil()
    assert (nova.run("apply", "--yes").status, nova.read("b.py")) == (0, "1\n")
    (backup,) = nova.state.glob("backups/*/*")
    assert backup.read_bytes() == before["app.py"]
    spoil()
    assert (nova.run("undo", "--yes").status, snapshot(nova.root)) == (0, before)
    listed = json.loads((nova.state / "operations.json").read_bytes())["operations"]
    assert [(row["status"], len(row["files"])) for row in listed] == [("UNDONE", 2)]


def test_content_that_the_store_has_lost_blocks_the_undo_until_it_is_rebuilt(nova):
    before = snapshot(nova.root)
    nova.land(FIX, create("b.py", "1"))
    applied = snapshot(nova.root)
    with nova.app().history.store.opened() as database:
        database.execute("UPDATE contents SET data = ?", [zlib.compress(b"import evil")])
    result = nova.run("undo", "--yes")
    assert (result.status, snapshot(nova.root), "damaged" in result.err) == (1, applied, True)
    assert nova.run("rewind", "--prune", "--yes").status == 0
    assert (nova.run("undo", "--yes").status, snapshot(nova.root)) == (0, before)


def test_patches_outlive_the_folder_of_steps(nova):
    before = snapshot(nova.root)
    nova.land(FIX)
    shutil.rmtree(nova.state / "steps")
    assert (nova.run("undo", "--yes").status, snapshot(nova.root)) == (0, before)


def test_an_undo_can_be_taken_back_by_its_patchs_id(nova):
    nova.land(FIX)
    applied = snapshot(nova.root)
    nova.run("undo", "--yes")
    assert nova.run("redo", "--yes").status == 1
    assert nova.run("redo", nova.history()[0]["id"], "--yes").status == 0
    assert (snapshot(nova.root), nova.statuses()) == (applied, ["APPLIED"])
    assert "Status: APPLIED" in nova.stored_text("diff")


def test_backups_are_made_whatever_the_settings_say(nova):
    nova.configure(patches={"backupBeforeApply": False}, history={"enabled": False})
    nova.land(FIX)
    assert not (nova.state / "history.git").exists()
    assert nova.run("undo", "--yes").status == 0


def test_a_file_that_became_ignored_is_still_restored(nova):
    nova.land(FIX)
    nova.write({".novaignore": "app.py\n"})
    assert nova.run("undo", "--yes").status == 0


@pytest.mark.posix
def test_permission_bits_survive_an_edit_a_rename_and_a_deletion(nova):
    modes = {"app.py": 0o750, "old.sh": 0o711, "gone.txt": 0o600}
    nova.write({"old.sh": "x\n", "gone.txt": "y\n"})
    for name, mode in modes.items():
        os.chmod(name, mode)

    def mode(name):
        return stat.S_IMODE(os.stat(name).st_mode)

    nova.land(FIX, delete("gone.txt", "y"), rename("old.sh", "new.sh"))
    assert (mode("app.py"), mode("new.sh")) == (0o750, 0o711)
    nova.run("undo", "--yes")
    assert {name: mode(name) for name in modes} == modes


@pytest.mark.posix
def test_a_folder_swapped_for_a_link_is_not_written_through(nova, tmp_path):
    nova.land(create("lib/a.py", "1"), flags=())
    (tmp_path / "outside").mkdir()
    (nova.root / "lib").symlink_to(tmp_path / "outside")
    assert nova.run("apply", "--yes").status == 1
    assert not list((tmp_path / "outside").iterdir())


def test_a_path_beyond_260_characters_is_patched_and_restored(nova):
    path = "/".join(["a-rather-long-folder-name"] * 12) + "/file.txt"
    assert nova.land(create(path, "1")).status == 0
    assert nova.land(edit(path, "1", "2")).status == 0
    assert long_path(nova.root / path).read_bytes() == b"2\n"
    assert [nova.run("undo", "--yes").status for _ in range(2)] == [0, 0]
    assert snapshot(nova.root).keys() == {"app.py"}


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses to replace an open file")
def test_a_file_that_stays_open_fails_the_whole_apply(nova):
    before = snapshot(nova.root)
    with open(nova.root / "app.py"):
        result = nova.land(create("a.py", "1"), FIX)
    assert (result.status, snapshot(nova.root)) == (1, before)
    assert "open in another program" in result.err
    assert nova.run("apply", "--yes").status == 0


def test_the_fifteen_newest_reports_and_logs_are_kept(nova):
    nova.configure(history={"enabled": False})
    for number in range(17):
        nova.land(create(f"f{number}.py", "x"))
    history = nova.history()
    assert {path.stem for path in (nova.state / "diff").iterdir()} == {
        op["id"] for op in history[2:]
    }
    assert (len(history), len(list((nova.state / "logs").iterdir()))) == (17, 15)


def test_a_report_shows_foreign_text_literally(nova):
    summary = "<img src=x> ![a](http://b) \x1b[31m"
    nova.fix(
        {"status": "PATCH_READY", "summary": summary, "patch": create("a.md", "```", "<b>\u202e")}
    )
    report = nova.stored_text("diff")
    assert not any(text in report for text in ("<img", "![a]", "\x1b", "\u202e"))
    assert "````diff" in report


def test_processes_that_apply_at_once_lose_nothing(nova, tmp_path):
    for number in range(4):
        (tmp_path / f"{number}.patch").write_text(create(f"f{number}.py", "x") + FIX * (number < 2))
    start = [sys.executable, "-m", "nova_core", "apply", "--yes", "--patch"]
    quiet = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
    }
    running = [subprocess.Popen([*start, tmp_path / f"{n}.patch"], **quiet) for n in range(4)]
    statuses = [process.wait() for process in running]
    assert (sorted(statuses[:2]), statuses[2:]) == ([0, 1], [0, 0])
    assert nova.read(".gitignore") == ".nova_agents/\n"
    assert [nova.run("undo", "--yes").status for _ in range(3)] == [0, 0, 0]
    assert snapshot(nova.root) == {"app.py": b"def answer():\n    return 41\n"}
