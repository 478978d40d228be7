"""A person's own changes are those that `git status` shows."""

import os
import re
import subprocess

import pytest

from nova_core.changes.moves import moved_pairs
from nova_core.changes.own_changes import own_changes
from nova_core.errors import NovaError
from nova_core.project.files import ProjectFiles
from tests.core.visibility.conftest import no_user_git_settings  # noqa: F401
from tests.core.visibility.test_repository import git, write

pytestmark = pytest.mark.git

LICENCE = b"".join(b"# licence line %d\n" % n for n in range(12))


@pytest.fixture
def repo(tmp_path):
    write(tmp_path / "repo", {"sub/a.txt": "one\n"})
    git(tmp_path / "repo", "init", "--initial-branch", "main")
    return tmp_path / "repo"


def commit(repo):
    git(repo, "add", ".")
    git(repo, "commit", "-m", "work")


def changes(folder, base=None):
    return own_changes(ProjectFiles(folder, warn=pytest.fail), base, staged=False, untracked=True)


def test_what_the_person_ignores_everywhere_is_no_change(repo, private_home):
    commit(repo)
    write(private_home, {".config/git/ignore": "*.swp"})
    write(repo, {"a.swp": "x", "new.txt": "x"})
    assert changes(repo).paths == ["new.txt"]


def test_novas_folder_is_no_change_even_as_a_repository(repo):
    commit(repo)
    git(repo, "init", ".nova_agents")
    assert changes(repo).paths == []


@pytest.mark.parametrize("at", [".", "sub"])
@pytest.mark.parametrize(
    ("attribute", "codec"),
    [
        ("working-tree-encoding=UTF-16LE-BOM", "utf-16"),
        ("working-tree-encoding=CP1252", "cp1252"),
        ("ident", "utf-8"),
    ],
)
def test_a_file_that_git_converts_is_compared_as_git_writes_it(repo, attribute, codec, at):
    file = repo / "sub/a.txt"
    write(repo, {".gitattributes": f"a.txt {attribute}\n"})
    file.write_bytes("$Id$\nle café est prêt\none\n".encode(codec))
    commit(repo)
    file.unlink()
    git(repo, "checkout", ".")
    os.utime(file, (1, 1))
    assert changes(repo / at).paths == []
    file.write_bytes(file.read_bytes().decode(codec).replace("one", "two").encode(codec))
    assert re.findall(r"(?m)^[-+][^-+].*", changes(repo / at).diff) == ["-one", "+two"]


@pytest.mark.posix
@pytest.mark.parametrize("scope", ["--local", "--global"])
def test_what_only_a_filter_could_compare_is_named_and_the_filter_is_not_run(repo, scope):
    git(repo, "config", scope, "filter.upper.clean", "touch ../ran; tr a-z A-Z")
    write(repo, {".gitattributes": "a.txt filter=upper\n"})
    commit(repo)
    (repo / "../ran").unlink()
    os.utime(repo / "sub/a.txt", (1, 1))
    found = changes(repo)
    assert (found.unread, found.diff) == (["sub/a.txt"], "")
    write(repo, {"sub/a.txt": "one\ntwo\n"})
    assert "+two" in changes(repo).diff
    assert not (repo / "../ran").exists()


def test_a_file_outside_a_sparse_checkout_is_not_deleted(repo):
    commit(repo)
    git(repo, "switch", "-c", "topic")
    write(repo, {"sub/a.txt": "two\n"})
    commit(repo)
    git(repo, "sparse-checkout", "set", "elsewhere")
    found = changes(repo, "main")
    assert (found.unread, found.diff) == (["sub/a.txt"], "")


def test_names_of_one_letter_are_not_taken_for_utf_16(repo):
    commit(repo)
    write(repo, dict.fromkeys("abcdefghijklmnop", "x\n"))
    assert changes(repo).paths == list("abcdefghijklmnop")


@pytest.mark.parametrize("lacking", ["blob:none", "tree:0"])
@pytest.mark.parametrize("base", ["origin/main", "origin/main..HEAD"])
def test_the_advice_for_a_partial_clone_works(repo, tmp_path, base, lacking):
    commit(repo)
    git(repo, "switch", "-c", "topic")
    write(repo, {"sub/a.txt": "two\n"})
    commit(repo)
    git(repo, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", f"--filter={lacking}", repo.as_uri(), "clone")
    with pytest.raises(NovaError, match="partial clone") as refusal:
        changes(tmp_path / "clone", base)
    advised = str(refusal.value).split("`")[1].split()
    subprocess.run(advised, cwd=tmp_path / "clone", check=True, capture_output=True)
    assert "-one\n+two\n" in changes(tmp_path / "clone", base).diff


def test_broken_settings_are_a_plain_refusal(repo):
    commit(repo)
    write(repo, {".git/config": "[broken"})
    files = ProjectFiles(repo, warn=lambda _: None)
    with pytest.raises(NovaError, match=r"read the repository: .*bad config"):
        own_changes(files, staged=False, untracked=True)


@pytest.mark.parametrize(
    ("old_name", "new_name", "own_line", "added"),
    [
        ("old/f{}.py", "new/f{}.py", "def f{}(): ...\n", b""),
        ("old/f{}.py", "new/g{}.py", "def f{}(): ...\n", b"more\n"),
        ("old/f{}.py", "new/f{}.py", "", b"more\n"),
        ("old/f{}.py", "new/g{}.py", "", b""),
        ("old/{}/__init__.py", "new/{}/__init__.py", "", b"more\n"),
    ],
    ids=["moved", "renamed and edited", "alike and edited", "alike and renamed", "namesakes"],
)
def test_many_files_with_one_licence_each_find_their_own_pair(old_name, new_name, own_line, added):
    texts = {n: LICENCE + own_line.format(n).encode() for n in range(100)}
    old = {old_name.format(n): text for n, text in texts.items()}
    new = {new_name.format(n): text + added for n, text in texts.items()}
    assert sorted(moved_pairs(old, new)) == sorted(zip(old, new, strict=True))


def test_files_that_share_half_or_nothing_are_no_pair():
    assert moved_pairs({"a/x": b"1\n2\n", "a/y": b""}, {"b/x": b"1\n3\n", "b/y": b""}) == []
