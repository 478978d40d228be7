"""A person's changes, in the states that their repository can be in."""

import subprocess
import sys

import pytest

from tests.core.driver import token
from tests.review.script import APPROVE, commit, git, stage

pytestmark = pytest.mark.git

LONG = "".join(f"step_{n} = {n}\n" for n in range(40))


def checked(nova, *flags):
    facts = nova.run("check", *flags, "--json").json()
    return facts["checked"]["files"], {x["file"]: x["why"] for x in facts["notChecked"]}


def test_a_move_that_is_not_staged_is_sent_as_a_rename(nova):
    commit(nova, {"a.py": LONG, "b.py": LONG, "gone.py": "x = 1\n"})
    for name in ("a.py", "b.py", "gone.py"):
        (nova.root / name).unlink()
    moved = LONG.replace("\n", "\r\n")
    nova.write({"lib/a.py": moved, "lib/b.py": moved + "last = 1\r\n", "new.py": "y = 2\n"})
    (message,) = stage(nova, "review", "--uncommitted", replies=[APPROVE]).sent
    assert "rename from a.py\nrename to lib/a.py" in message
    assert "rename from b.py\nrename to lib/b.py" in message
    assert all(each in message for each in ("+last = 1", "-x = 1", "+y = 2"))
    assert "step_5 " not in message


def test_a_hidden_file_stays_hidden_when_it_is_moved(nova):
    commit(nova, {"private.txt": LONG, ".novaignore": "private.txt\n"})
    (nova.root / "private.txt").rename(nova.root / "public.txt")
    result = stage(nova, "review", "--uncommitted")
    assert (result.sent, "checked locally): public.txt" in result.out) == ([], True)


def test_new_hidden_files_are_named_to_the_person_alone(nova):
    commit(nova, {".gitignore": "*.log\n", ".novaignore": "private/\n"})
    nova.write({".env": f"KEY={token()}\n", "private/a/b.txt": "b", "x.log": "x", "n.py": "n = 1"})
    left_out = dict.fromkeys([".env", "private/"], "hidden from models, and not read")
    assert checked(nova, "--uncommitted") == (["n.py"], left_out)
    assert "Not checked (uncommitted changes): .env, n.py" in nova.run("check").err
    result = stage(nova, "review", "--uncommitted", replies=[APPROVE])
    assert ("private/" in result.out, "private/" in result.sent[0]) == (True, False)


def test_a_changed_submodule_is_named(nova):
    commit(nova)
    git(nova, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    assert list(checked(nova, "--staged")[1]) == ["vendor"]


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege")
def test_a_link_is_named_only_if_it_has_changed(nova):
    for name in ("same", "other"):
        (nova.root / name).symlink_to("app.py")
    commit(nova)
    for name, target in {"same": "app.py", "other": "elsewhere", "new": "app.py"}.items():
        (nova.root / name).unlink(missing_ok=True)
        (nova.root / name).symlink_to(target)
    assert list(checked(nova, "--uncommitted")[1]) == ["new", "other"]


def test_in_a_merge_a_conflict_is_no_deletion_and_the_bases_work_is_not_yours(nova):
    commit(nova)
    git(nova, "branch", "feature")
    commit(nova, {"app.py": "x = 1\n", "theirs.py": "t = 1\n"})
    git(nova, "switch", "feature")
    commit(nova, {"app.py": "x = 2\n"})
    with pytest.raises(subprocess.CalledProcessError):
        git(nova, "merge", "main")
    result = stage(nova, "review", "--staged")
    assert (result.status, result.sent, "app.py has a conflict" in result.err) == (1, [], True)
    assert checked(nova, "--base", "main")[0] == ["app.py"]


def test_a_branch_that_a_clone_lacks_is_explained(nova):
    commit(nova)
    git(nova, "update-ref", "refs/remotes/origin/trunk", "HEAD")
    assert nova.run("check", "--base", "trunk").err.endswith("There is origin/trunk.\n")
    (nova.root / ".git/shallow").write_bytes((nova.root / ".git/refs/heads/main").read_bytes())
    assert "The clone is shallow" in nova.run("check", "--base", "HEAD~1").err


def test_a_project_in_a_subfolder_says_that_the_rest_is_not_read(nova):
    commit(nova, {"web/a.py": "a = 1\n"})
    nova.write({"app.py": "x = 1\n"})
    for command in (["check"], ["review", "--provider", "scripted"]):
        result = nova.run(*command, "--uncommitted", "--project", nova.root / "web")
        assert "not the rest of the repository" in result.err
    assert "the rest" not in nova.run("check", "--uncommitted").err
