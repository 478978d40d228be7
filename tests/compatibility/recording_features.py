"""Features and their export, as one release writes them, into a new file in `fixtures/features/`:

python -m tests.compatibility.recording_features FILE
"""

import json
import sys
import tempfile
from pathlib import Path

import pytest

from nova_core.system.records import write_record
from tests.compatibility.recording import _packed
from tests.spec.rig import FRAMING
from tests.spec.team import Member, module

QUESTIONS = "BEGIN QUESTIONS\n1. Which year?\nEND QUESTIONS\nFILES NEEDED: step_1.py"


def use_features(ann, bob):
    """Bob's project is recorded: he took Ann's export in, and has work of his own under way."""
    ann.specify(framing=FRAMING)
    ann.build("REQ-001", module(1))
    ann.spec("export", "docs/spec", "--yes")
    bob.pull(ann)
    bob.run("trust", "--yes")
    bob.spec("implement", "all", "--max-messages", 0, expect=3)
    bob.spec("new", "Add a yearly report", replies=[QUESTIONS], expect=3)


def record(target):
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as monkeypatch:
        ann, bob = (Member(Path(name).resolve(), each, monkeypatch) for each in ("ann", "bob"))
        write_record(bob.home / "key.json", {"key": "00" * 32})
        use_features(ann, bob)
        top, files = bob.root.parent, {}
        for path in sorted(top.glob("*/**/*")):
            stored = path.relative_to(top).as_posix()
            if path.is_file() and not stored.endswith("lock") and ".git/" not in stored:
                files[stored] = _packed(path.read_bytes(), top)
    target.write_text(json.dumps(files, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    record(Path(sys.argv[1]).absolute())
