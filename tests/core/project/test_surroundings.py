"""What the disk and the system can put in a project's way."""

import os
import subprocess
import sys

import pytest

from nova_core.errors import PathRefused
from nova_core.project.files import ProjectFiles
from nova_core.system.files import long_path
from nova_core.visibility.layers import MAX_IGNORE_BYTES
from nova_core.visibility.paths import MAX_PATH, printable
from tests.core.driver import create, edit

DEEP = "/".join(["a-folder-with-a-rather-long-name"] * 9)


def test_novas_home_inside_the_project_is_never_shown_or_written(project, tmp_path, monkeypatch):
    monkeypatch.setenv("NOVA_HOME", str(tmp_path / "tools" / "Nova"))
    files = project("tools/Nova/config.json tools/Nova-notes", {".novaignore": "!tools/Nova/**"})
    assert files.paths() == [".novaignore", "tools/Nova-notes"]
    for attempt in (files.resolve, files.protected):
        for path in ("tools/Nova/config.json", "TOOLS/nova/new", "tools/Nova"):
            with pytest.raises(PathRefused, match="safety"):
                attempt(path)


def test_novas_home_as_the_project_is_never_shown_or_written(project, tmp_path, monkeypatch):
    monkeypatch.setenv("NOVA_HOME", str(tmp_path))
    files = project("config.json key browser/Cookies")
    assert files.paths() == []
    for attempt in (files.resolve, files.protected):
        with pytest.raises(PathRefused, match="safety"):
            attempt("key")


@pytest.mark.parametrize("name", [".gitignore", ".novaignore"])
def test_an_ignore_file_over_the_limit_hides_all_it_could(project, warnings, name):
    files = project("a d/b", {f"d/{name}": "#" * (MAX_IGNORE_BYTES + 1)})
    assert files.paths() == ["a"]
    assert "can't be read" in files.why("d/b")
    assert [f"d/{name}" in each and "stays hidden" in each for each in warnings] == [True]


def test_a_forbidden_ignore_file_or_folder_hides_all_it_could(project, warnings, monkeypatch):
    def forbidding(action, ending):
        def attempt(path, *more):
            if str(path).rstrip("/\\").endswith(ending):
                raise PermissionError(13, "Permission denied")
            return action(path, *more)

        return attempt

    files = project("a d/b d/.gitignore locked/c")
    # Permission bits would not stop root, or Windows.
    monkeypatch.setattr(os, "open", forbidding(os.open, ".gitignore"))
    monkeypatch.setattr(os, "scandir", forbidding(os.scandir, "locked"))
    assert files.paths() == ["a"]
    assert ["Permission denied" in each for each in warnings] == [True, True]


@pytest.mark.posix
def test_a_linked_ignore_file_is_not_followed(project, tmp_path, warnings):
    files = project("git/a nova/a", {"rules": "a"})
    (tmp_path / "git/.gitignore").symlink_to("../rules")
    (tmp_path / "nova/.novaignore").symlink_to("../rules")
    assert files.paths() == ["git/a", "rules"]
    assert len(warnings) == 2


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has junctions")
def test_a_junction_is_not_followed(project, tmp_path):
    files = project("outside/a project/b", at="project")
    junction = tmp_path / "project" / "way-out"
    subprocess.run(["cmd", "/c", "mklink", "/J", junction, tmp_path / "outside"], check=False)
    if not (junction / "a").exists():
        pytest.skip("this system makes no junctions, as Wine 8 does not")
    assert files.paths() == ["b"]
    with pytest.raises(PathRefused, match="link"):
        files.resolve("way-out/a")


def test_paths_beyond_260_characters_are_listed_patched_and_undone(nova):
    assert nova.land(create(f"{DEEP}/a.py", "one"), create(f"{DEEP}/b.log", "x")).status == 0
    long_path(nova.root / DEEP / ".gitignore").write_text("*.log")
    files = ProjectFiles(nova.root, warn=pytest.fail)
    assert [p[len(DEEP) :] for p in files.paths() if DEEP in p] == ["/.gitignore", "/a.py"]
    assert nova.land(edit(f"{DEEP}/a.py", "one", "two")).status == 0
    assert files.read(f"{DEEP}/a.py", 9).strip() == b"two"
    long_path(nova.root / DEEP / ".gitignore").unlink()
    assert [nova.run("undo", "--yes").status for _ in range(2)] == [0, 0]
    assert not (nova.root / DEEP.partition("/")[0]).exists()


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS can't hold such a path")
def test_a_path_over_the_limit_is_left_out_with_a_warning(project, tmp_path, warnings):
    folder = long_path(tmp_path.joinpath(*["x" * 200] * (MAX_PATH // 200)))
    folder.mkdir(parents=True)
    for name in ("fits", "y" * 100):
        (folder / name).touch()
    assert [path.rpartition("/")[2] for path in project().paths()] == ["fits"]
    assert "too long" in warnings[0]


def test_foreign_names_are_shown_on_one_short_line():
    assert printable("a\r\n\tb\x1b\u200b\u202e") == r"a\r\n\tb\x1b\u200b\u202e"
    assert len(printable("x" * 9999)) == 203


@pytest.mark.parametrize(("rule", "name"), [("\xe9", "e\u0301"), ("e\u0301", "\xe9")], ids=ascii)
def test_novas_own_rules_hide_an_accent_however_it_is_spelled(project, rule, name):
    files = project(f"{name}.a {name}.b", {".novaignore": f"{rule}.a"}, exclude=[f"{rule}.b"])
    assert files.paths() == [".novaignore"]
    assert files.why(f"{name}.a")
