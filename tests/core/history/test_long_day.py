"""Stashes, full disks and power cuts."""

import errno
import os
import subprocess
import sys

import pytest

from tests.core.driver import edit, snapshot

FIX = edit("app.py", "    return 41", "    return 42")


@pytest.mark.parametrize(
    ("flags", "answers", "status"),
    [
        ((), None, "APPLIED"),
        ((), ["no"], "APPLIED"),
        ((), ["yes"], "UNDONE"),
        (["--yes"], None, "UNDONE"),
    ],
)
def test_a_stashed_patch_is_never_written_off_for_good(nova, flags, answers, status):
    before = nova.read("app.py")
    nova.land(FIX)
    after = nova.read("app.py")
    nova.write({"app.py": before})
    nova.run("undo", "--merge", *flags, answers=answers)
    assert nova.statuses() == [status]
    nova.write({"app.py": after})
    assert nova.run("undo", "--yes").status == 0
    assert nova.read("app.py") == before


def test_a_failed_patch_is_taken_back_with_no_free_space(nova, monkeypatch):
    nova.write({"gone.txt": "bye\n"})
    before = snapshot(nova.root)
    nova.land(FIX, "--- a/gone.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-bye\n", flags=())
    create, full = os.open, []

    def filling_up(path, flags, *more, **options):
        full.extend([] if (nova.root / "gone.txt").exists() else [True])
        if full and flags & os.O_CREAT and not os.path.exists(path):
            raise OSError(errno.ENOSPC, "No space left on device")
        return create(path, flags, *more, **options)

    monkeypatch.setattr(os, "open", filling_up)
    result = nova.run("apply", "--yes")
    assert (result.status, "No space left" in result.err) == (1, True)
    assert snapshot(nova.root) == before
    assert nova.run("status").status == 0


def test_the_ledger_survives_a_power_cut(nova):
    for _ in range(2):
        nova.fix()
        with (nova.state / "sent.jsonl").open("ab") as ledger:
            ledger.write(b"\0" * 300)
    assert nova.run("usage", "--json").json()["messages"] == 2


def test_a_ledger_over_its_limit_is_refused_by_name(nova, monkeypatch):
    nova.fix()
    monkeypatch.setattr("nova_core.system.files.MAX_LOG_BYTES", 10)
    refused = nova.run("sent")
    assert (refused.status, "sent.jsonl: it is larger than 10 bytes" in refused.err) == (1, True)


@pytest.mark.posix
@pytest.mark.parametrize(
    ("words", "status"), [("apply --patch - <&-", 1), ("--provider mock <&-", 0), ("status >&-", 0)]
)
def test_a_closed_stream_is_no_crash(nova, words, status):
    done = subprocess.run(
        f'"{sys.executable}" -m nova_core {words}', shell=True, capture_output=True
    )
    assert (done.returncode, b"Traceback" in done.stderr) == (status, False)
