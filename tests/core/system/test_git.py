import subprocess

import pytest

from nova_core.api import NovaError, run_git

pytestmark = pytest.mark.git


def git(folder, *arguments):
    who = ["-c", "user.name=A", "-c", "user.email=a@localhost"]
    subprocess.run(["git", *who, *arguments], cwd=folder, check=True, capture_output=True)


def repository(folder):
    folder.mkdir()
    (folder / "a.txt").write_bytes(b"one\n")
    (folder / ".gitattributes").write_bytes(b"*.txt filter=mine diff=mine\n")
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "First")
    (folder / "a.txt").write_bytes(b"two\n")
    return folder


@pytest.fixture
def repo(tmp_path):
    return repository(tmp_path / "repo")


@pytest.fixture
def program(tmp_path):
    """Leaves the file `ran` beside itself."""
    path = tmp_path / "program"
    path.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    path.chmod(0o755)
    return path


@pytest.mark.posix
@pytest.mark.parametrize(
    "key",
    [
        *("core.fsmonitor", "diff.external", "diff.mine.command", "diff.mine.textconv"),
        *("filter.mine.clean", "filter.mine.process"),
    ],
)
def test_a_diff_runs_no_program_that_the_repository_names(repo, program, key):
    git(repo, "config", key, str(program))
    git(repo, "config", "filter.mine.required", str(key.startswith("filter")))
    assert "-one\n+two\n" in run_git(["diff", "HEAD"], repo).stdout
    assert not program.with_name("ran").exists()
    subprocess.run(["git", "diff", "HEAD"], cwd=repo, capture_output=True)
    assert program.with_name("ran").exists(), "plain Git runs it, or this test proves nothing"


@pytest.mark.posix
def test_a_submodules_own_filter_is_not_run(repo, program):
    inner = repository(repo / "inner")
    git(repo, "add", "inner")
    git(inner, "config", "filter.mine.clean", str(program))
    assert "+two" in run_git(["diff"], repo).stdout
    assert not program.with_name("ran").exists()
    git(repo, "diff")
    assert program.with_name("ran").exists(), "plain Git runs it, or this test proves nothing"


def test_a_filter_that_cannot_be_turned_off_is_named(repo):
    git(repo, "config", "filter.a=b.clean", "cat")
    with pytest.raises(NovaError, match=r"filter\.a=b\.clean"):
        run_git(["diff"], repo)


@pytest.mark.parametrize("arguments", [[], ["commit"], ["an-alias"], ["-c", "a.b=c", "diff"]])
def test_other_commands_are_refused(repo, arguments):
    with pytest.raises(NovaError, match="only: apply"):
        run_git(arguments, repo)


def test_only_the_named_repository_is_used(repo, tmp_path, monkeypatch):
    (repo / "below").mkdir()
    assert run_git(["rev-parse", "HEAD"], repo / "below").status != 0
    git(repo, "worktree", "add", str(tmp_path / "linked"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "other"))
    assert run_git(["ls-files"], tmp_path / "linked").stdout == ".gitattributes\na.txt\n"


def test_a_diff_leaves_the_index_as_it_was(repo):
    (repo / "a.txt").unlink()
    (repo / "a.txt").write_bytes(b"one\n")
    index = (repo / ".git/index").stat().st_mtime_ns
    assert run_git(["diff"], repo).stdout == ""
    assert (repo / ".git/index").stat().st_mtime_ns == index
