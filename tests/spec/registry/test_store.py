"""The database, the files and real Git, kept in step."""

import itertools
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from nova_spec.registry import repository
from tests.spec.rig import FRAMED, FRAMING, REQUEST, TEXTS, block

pytestmark = pytest.mark.git


class Killed(BaseException):
    pass


def git(project, *arguments):
    command = ["git", "-C", project.folder / "artifacts", *arguments]
    return subprocess.run(command, capture_output=True, check=True).stdout


def assert_stores_agree(project):
    with closing(sqlite3.connect(project.folder / "registry.db")) as db:
        rows = db.execute("SELECT artifact, version, sha256, content FROM versions ORDER BY rowid")
        rows = rows.fetchall()
    subjects = git(project, "log", "--reverse", "--format=%s").decode().splitlines()
    assert subjects == [repository.subject(*row[:3]) for row in rows]
    for artifact, content in {row[0]: row[3] for row in rows}.items():
        assert project.file(artifact).read_bytes() == content.encode()
    assert not git(project, "status", "--porcelain")


def test_git_holds_every_version(validated):
    assert_stores_agree(validated)
    assert git(validated, "show", "main:framing/risks.md").decode() == TEXTS["framing.risks"]


def test_the_stores_agree_after_a_kill_at_each_step(at_pc1, monkeypatch, tmp_path):
    at_pc1("amend", "estimate", "--comment", "Recount")
    shutil.copytree(at_pc1.folder, tmp_path / "start")
    reply = block("framing.estimate", "12", "13")
    for fatal in itertools.count():
        at_pc1.folder.rename(tmp_path / f"used-{fatal}")
        shutil.copytree(tmp_path / "start", at_pc1.folder)
        steps = []

        def mortal(action, steps=steps, fatal=fatal):
            def watched(*arguments, **options):
                steps.append(str(arguments))
                if len(steps) > fatal:
                    raise Killed
                return action(*arguments, **options)

            return watched

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", mortal(os.replace))
            patch.setattr(repository, "run_git", mortal(repository.run_git))
            try:
                at_pc1("run", replies=[reply], expect=3)
                break
            except Killed:
                pass
        assert not any(each["edited"] for each in at_pc1.artifacts().values())
        assert_stores_agree(at_pc1)
        was_answered = any("reply.json" in step for step in steps[:fatal])
        assert len(at_pc1("run", replies=[reply], expect=3).prompts) == (not was_answered)
        assert "Total: 13" in at_pc1.file("framing.estimate").read_text()
    assert fatal >= 10


def test_what_a_kill_leaves_behind_is_cleared(at_pc1, monkeypatch):
    def killed(*arguments, **options):
        (at_pc1.folder / "artifacts/.git/refs/heads/main.lock").touch()
        (at_pc1.folder / "artifacts/trace/.nova-0123.tmp").touch()
        raise Killed

    with monkeypatch.context() as patch:
        patch.setattr(repository, "run_git", killed)
        with pytest.raises(Killed):
            at_pc1("approve")
    assert at_pc1.in_state("validated") == FRAMED
    assert_stores_agree(at_pc1)


def test_without_git_it_says_so_once_and_catches_up_later(nova, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(nova.root))
        result = nova("run", REQUEST, replies=[FRAMING], expect=3)
    assert result.err.count("Git is not installed") == 1
    nova("run", expect=3)
    assert_stores_agree(nova)


@pytest.mark.posix
def test_nothing_that_a_repository_or_the_environment_names_is_run(at_pc1, monkeypatch, tmp_path):
    script, store = tmp_path / "script", at_pc1.folder / "artifacts/.git"
    script.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    script.chmod(0o755)
    (store / "hooks").mkdir()
    for name in ("reference-transaction", "post-index-change", "pre-commit", "post-commit"):
        shutil.copy(script, store / "hooks" / name)
    for key in ("core.fsmonitor", "filter.x.clean", "filter.x.smudge", "gpg.program", "core.pager"):
        git(at_pc1, "config", key, str(script))
    git(at_pc1, "config", "commit.gpgSign", "true")
    (store.parent / ".gitattributes").write_text("* filter=x text eol=crlf\n")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_INDEX_FILE", str(tmp_path / "index"))
        assert "behind" not in at_pc1("approve").err
    assert not (tmp_path / "ran").exists()
    assert not (tmp_path / "index").exists()
    assert git(at_pc1, "show", "main:trace/matrix.md") == at_pc1.file("trace.matrix").read_bytes()
    git(at_pc1, "read-tree", "main")
    assert (tmp_path / "ran").exists(), "plain Git runs them, or this test proves nothing"


def test_documents_that_come_without_a_database_need_trust_too(nova):
    nova.sandbox.write({".nova_agents/spec/artifacts/.git/config": "[core]\n"})
    assert "nova trust" in nova("run", REQUEST, expect=1).err
    assert nova.sandbox.run("trust", "--yes").status == 0
    nova("run", REQUEST, replies=[FRAMING], expect=3)
    assert_stores_agree(nova)


@pytest.mark.posix
@pytest.mark.parametrize("name", [".git/objects", ".git", "trace"])
def test_no_link_is_followed(at_pc1, tmp_path, name):
    place, outside = at_pc1.folder / "artifacts" / name, tmp_path / "outside"
    place.rename(outside)
    place.symlink_to(outside)
    before = sorted(outside.rglob("*"))
    assert "is a link" in at_pc1("approve", expect=1 if name == "trace" else 0).err
    assert sorted(outside.rglob("*")) == before


@pytest.mark.parametrize("name", ["commondir", "HEAD"])
def test_a_broken_repository_loses_nothing_and_is_rebuilt(at_pc1, tmp_path, name):
    store = at_pc1.folder / "artifacts/.git"
    (store / name).write_text("../elsewhere")
    assert "Git history is behind" in at_pc1("approve").err
    store.rename(tmp_path / "broken")
    at_pc1("regenerate")
    assert_stores_agree(at_pc1)
