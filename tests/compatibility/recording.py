"""Every stored format, as one release writes it: python -m tests.compatibility.recording FILE

A FILE in `fixtures/steps/` gets commands, a rewind, remarks and the kept part of a patch instead.
Run it once for each release that changes a format, into a new file. Never rewrite an old one.
"""

import base64
import json
import os
import sys
import tempfile
from hashlib import sha256
from pathlib import Path

import pytest

from nova_core.api import QuotaReached
from nova_core.history.transaction import Transaction
from nova_core.system.records import write_record
from nova_core.terminal.prompt import ShellPrompt
from tests.core.driver import Nova, command, create, edit, need, patch

BUDGET = Path(__file__).parents[2] / "examples" / "budget"
FLAGGED = "badge-1234\n"


def use_everything(nova, home, monkeypatch):
    nova.write({"app.py": b"caf\xe9 = 1\r\n", "badge.txt": FLAGGED, "page.md": "Be brief.\n"})
    nova.write({"nova.toml": "repairRounds = 5\nsecrets.patterns = ['badge-\\d+']\n"})
    nova.write({".editorconfig": "[app.py]\ncharset = latin1\n"})
    nova.run("trust", "--yes")
    nova.run("model", "use", "mock")
    nova.land(edit("app.py", "café = 1", "café = 2"))
    approval = {"issues": [], "verdict": "approve", "confidence": 1, "round": 1}
    replies = [patch(create("reviewed.py", "x = 1")), approval]
    nova.run("run", "Add x", "--provider", "scripted", "--human-always", replies=replies)
    nova.run("skill", "mark", "page.md")
    nova.run("skill", "run", "page", "Go")
    framing = json.loads((BUDGET / "framing.json").read_text(encoding="utf-8"))
    (nova.root / "request.yaml").write_bytes((BUDGET / "request.yaml").read_bytes())
    nova.run("spec", "run", "request.yaml", "--provider", "scripted", replies=framing)
    replies = [need("badge.txt"), command("echo hello"), QuotaReached("None left.")]
    nova.fix(*replies, task="The paused task", answers=["mask", "always", "later"])
    nova.run("steer", "The waiting instruction")
    ShellPrompt(home / "shell-history.json", str, list)._session.history.append_string("/status")
    with monkeypatch.context() as killed:
        for step in ("_finish", "settle"):
            killed.setattr(Transaction, step, lambda *_: sys.exit("killed"))
        with pytest.raises(SystemExit):
            nova.land(create("half.py", "x"))


def use_steps(nova, home, monkeypatch):
    nova.write({"a.txt": "one\n"})
    nova.land("Run the migration first.\n\n```diff\n" + edit("a.txt", "one", "two") + "```\n")
    for text in ("three\n", "four\n"):
        with nova.app().steps.recording("a command"):
            nova.write({"a.txt": text})
    nova.run("rewind", "--yes")
    half_good = patch(create("kept.txt", "kept"), edit("a.txt", "absent", "five"))
    nova.fix(half_good, QuotaReached("None left."))


def record(target, use=None):
    use = use or (use_steps if target.parent.name == "steps" else use_everything)
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as monkeypatch:
        top = Path(name).resolve()
        monkeypatch.setenv("NOVA_HOME", str(top / "home"))
        monkeypatch.setenv("LOGNAME", "user")
        write_record(top / "home/key.json", {"key": "00" * 32})
        use(Nova(top / "project", monkeypatch), top / "home", monkeypatch)
        files = {}
        for path in sorted(top.glob("*/**/*")):
            stored = path.relative_to(top).as_posix()
            for token, digest in _project_digests(top / "project").items():
                stored = stored.replace(digest, token)
            if path.is_file() and not stored.endswith("lock") and ".git/logs/" not in stored:
                files[stored] = _packed(path.read_bytes(), top)
    target.write_text(json.dumps(files, indent=1) + "\n", encoding="utf-8")


def _project_digests(root):
    """The names under which the home files a project. They are part of the format too."""
    name = os.path.normcase(root)
    return {
        "{TRUST}": sha256(json.dumps(name).encode()).hexdigest()[:24],
        "{SKILLS}": sha256(name.encode()).hexdigest()[:16],
    }


def _packed(data, top):
    try:
        return data.decode().replace(str(top / "project"), "{PROJECT}")
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(data).decode()}


def unpack(fixture, root, home):
    for name, content in json.loads(fixture.read_text(encoding="utf-8")).items():
        for token, digest in _project_digests(root).items():
            name = name.replace(token, digest)
        place, _, rest = name.partition("/")
        path = (home if place == "home" else root) / rest
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_bytes(content.replace("{PROJECT}", json.dumps(str(root))[1:-1]).encode())
        else:
            path.write_bytes(base64.b64decode(content["base64"]))


if __name__ == "__main__":
    record(Path(sys.argv[1]).absolute())
