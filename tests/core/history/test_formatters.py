"""A formatter's work is part of the patch."""

import pytest

from tests.core.driver import create, edit, need, patch, snapshot

FIX = edit("app.py", "    return 41", "    return 42")
UPPER = """
import pathlib, sys
for path in map(pathlib.Path, sys.argv[1:]):
    path.write_bytes(path.read_bytes().upper())
"""


def formatter(nova, code):
    (nova.root.parent / "formatter.py").write_text(code, encoding="utf-8")
    return "python ../formatter.py"


@pytest.mark.parametrize("back", ["undo", "rewind"])
def test_the_original_bytes_come_back_in_one_step(nova, back):
    nova.configure(formatters=[{"command": formatter(nova, UPPER), "paths": ["*.py"]}])
    nova.write({"other.py": "x\n"})
    before = snapshot(nova.root)
    assert nova.land(FIX, create("-new file.py", "a"), create("notes.md", "b")).status == 0
    texts = [nova.read(name) for name in ("app.py", "-new file.py", "notes.md", "other.py")]
    assert texts == ["DEF ANSWER():\n    RETURN 42\n", "A\n", "b\n", "x\n"]
    assert nova.run(back, "--yes").status == 0
    assert snapshot(nova.root) == before


@pytest.mark.parametrize(
    "ending",
    [
        "sys.exit('bad syntax')",
        "path.unlink()",
        "path.write_bytes(b'')",
        "import time; time.sleep(60)",
    ],
)
def test_a_failing_formatter_leaves_the_patch_as_it_was_approved(nova, ending):
    limit = {"timeoutMs": 1500} if "sleep" in ending else {}
    nova.configure(formatters=[formatter(nova, UPPER + ending)], commands=limit)
    result = nova.land(FIX)
    assert (result.status, "formatter" in result.err) == (0, True)
    assert nova.read("app.py") == "def answer():\n    return 42\n"
    assert nova.run("undo", "--yes").status == 0


def test_a_missing_formatter_is_named(nova):
    nova.configure(formatters=["no-such-formatter"])
    assert "not on PATH" in nova.land(FIX).err
    assert "42" in nova.read("app.py")


def test_what_it_does_to_other_files_is_a_step_too(nova):
    nova.configure(formatters=[formatter(nova, UPPER + "open('stray.txt', 'w').write('x')")])
    before = snapshot(nova.root)
    assert "stray.txt" in nova.land(FIX).text
    assert nova.run("rewind", "2", "--yes").status == 0
    assert snapshot(nova.root) == before


def test_the_projects_formatter_needs_trust(nova):
    nova.write({"nova.toml": f"formatters = ['{formatter(nova, UPPER)}']\n"})
    nova.land(FIX)
    assert "return 42" in nova.read("app.py")
    nova.run("trust", "--yes")
    nova.land(edit("app.py", "    return 42", "    return 43"))
    assert "RETURN 43" in nova.read("app.py")


def test_the_model_is_told_and_can_read_the_result(nova):
    nova.configure(formatters=[formatter(nova, UPPER)])
    replies = [need("app.py"), patch(FIX), need("app.py")]
    *_, first, second = nova.shell("/approve-write", "Fix it", "Go on", replies=replies).sent
    assert "A formatter then changed: app.py" in first
    assert "RETURN 42" in first
    assert "unchanged" in second


@pytest.mark.parametrize("answers", [None, ["yes"], ["no"]], ids=str)
def test_an_edit_saved_while_a_formatter_fails_is_kept(nova, answers):
    saving = "open('app.py', 'a').write('# mine'); raise SystemExit(1)"
    nova.configure(formatters=[formatter(nova, saving)])
    before = snapshot(nova.root)
    result = nova.land(FIX, answers=answers)
    if answers == ["no"]:
        assert nova.read("app.py").endswith("# mine")
    else:
        (copy,) = nova.state.glob("backups/*/app.py.mine")
        assert (copy.read_text().endswith("# mine"), copy.parent.name in result.err) == (True, True)
    assert (nova.run("undo", "--yes").status, snapshot(nova.root)) == (0, before)
