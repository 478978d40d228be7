"""Paused runs of a skill: python -m tests.compatibility.recording_skills fixtures/skills/FILE

Run it once for each release that changes what they store, into a new file.
"""

import json
import shutil
import sys
from pathlib import Path

import pytest

from nova_core.api import QuotaReached
from tests.compatibility import recording
from tests.core.driver import command, need

SKILL = {
    "count/SKILL.md": "Count the cats.\n",
    "count/scripts/count.py": "print('nine cats')\n",
    "count/notes.md": "Tabbies count twice.\n",
}
SELECTION = ("skill", "run", "proofread", "--on", "a.txt", "--provider", "paste")


def pause_runs(nova, home, monkeypatch):
    nova.write({**SKILL, "a.txt": "teh cat\n"})
    (home / "config.json").write_text('{"plugins": {"skills": {"fileBudget": 0}}}')
    nova.run("skill", "import", "count")
    shutil.rmtree(nova.root / "count")
    nova.run(*SELECTION)
    replies = [command("python scripts/count.py"), need("notes.md"), QuotaReached("None left.")]
    arguments = ("skill", "run", "count", "In the barn", "--provider", "scripted")
    nova.run(*arguments, replies=replies, answers=["always", "later"])
    for pinned_elsewhere in ("history.git", "logs", "steps"):
        shutil.rmtree(nova.state / pinned_elsewhere)
    for path in nova.root.parent.rglob("*.json"):
        path.write_bytes(path.read_bytes().replace(_as_json(home), b"{HOME}"))


def unpack(fixture, root, home):
    recording.unpack(fixture, root, home)
    for path in [*root.rglob("*.json"), *home.rglob("*.json")]:
        path.write_bytes(path.read_bytes().replace(b"{HOME}", _as_json(home)))


def _as_json(path):
    return json.dumps(str(path))[1:-1].encode()


if __name__ == "__main__":
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(recording, "use_everything", pause_runs)
        recording.record(Path(sys.argv[1]).absolute())
