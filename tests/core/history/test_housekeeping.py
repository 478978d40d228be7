"""The history outlives Git's cleaning, and moves with its project."""

import shutil
import subprocess

import pytest

from tests.core.driver import edit, snapshot
from tests.core.history.rig import rewind, shell
from tests.core.history.test_git import git

pytestmark = pytest.mark.git
FIX = edit("app.py", "    return 41", "    return 42")


@pytest.fixture(params=["root", "subfolder"])
def project(request, nova):
    top = nova.root if request.param == "root" else nova.root.parent
    git(top, "init")
    git(top, "add", nova.root / "app.py")
    git(top, "commit", "-m", "first")
    nova.write({"app.py": "# uncommitted\n" + nova.read("app.py")})
    return nova


@pytest.mark.parametrize(
    "chores", [["clean -fdx"], ["clean -fdX"], ["stash -a -- .", "stash pop"]], ids=str
)
def test_the_persons_cleaning_takes_no_history_and_uncovers_none(project, chores):
    before = snapshot(project.root)
    project.land(FIX)
    for words in chores:
        git(project.root, *words.split())
        assert b"nova_agents" not in git(project.root, "status", "--short", "-uall")
    git(project.root, "add", "-A", ".")
    assert b"nova_agents" not in git(project.root, "ls-files")
    assert (project.run("undo", "--yes").status, snapshot(project.root)) == (0, before)


@pytest.mark.posix
@pytest.mark.parametrize("line", ["git clean -xfdq", "git clean -xffdq", "rm -r .nova_agents .env"])
def test_nor_does_a_commands(project, line):
    project.write({"draft.py": "mine\n", ".env": "HOST=db\n"})
    before = snapshot(project.root)
    project.land(FIX)
    project.write({".nova_agents/project-context.md": "My notes\n"})
    assert shell(project, line).status == 0
    assert project.read(".nova_agents/project-context.md") == "My notes\n"
    assert len(list(project.state.glob("backups/*/*"))) == 1
    git(project.root, "clean", "-fdx", "-e", "draft.py")
    rewind(project, "2")
    assert snapshot(project.root) == before


def test_a_project_that_has_moved_keeps_its_history(nova, tmp_path, monkeypatch):
    git(nova.root, "init")
    git(nova.root, "add", ".")
    before = snapshot(nova.root)
    nova.land(FIX)
    shell(nova, "git rm -qf --cached app.py")
    with nova.app().steps.recording("a command"):
        nova.write({"app.py": "spoilt\n"})
    monkeypatch.chdir(moved := shutil.copytree(nova.root, tmp_path / "elsewhere" / "renamed"))
    shutil.rmtree(nova.root / ".nova_agents", ignore_errors=True)
    subprocess.run(["git", "clean", "-fdx", "-e", "app.py"], check=True, capture_output=True)
    rewind(nova, "2")
    assert snapshot(moved) == before
