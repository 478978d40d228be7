"""Tasks that were stopped in the middle of a reply, as one release stores them.

python -m tests.compatibility.recording_sessions FILE
"""

import sys
from pathlib import Path

from nova_core.changes.commands import Commands
from tests.compatibility.recording import record
from tests.core.driver import create, need, patch, reply

NEED_INFO = reply("NEED_INFO", question="Which?")


def interrupt(*arguments, **options):
    raise KeyboardInterrupt


def use_sessions(nova, home, monkeypatch):
    nova.write({"a.txt": "one\n"})
    with monkeypatch.context() as patcher:
        patcher.setattr(Commands, "run", interrupt)
        asked = reply("RUN_COMMAND", command="echo again > ran.txt", files=["a.txt"])
        nova.fix(asked, task="In a command", flags=("--approve", "command"))
    proposed = patch(create("b.txt", "two"), lastCommand="echo last > last.txt")
    nova.fix(proposed, task="At a patch", answers=[interrupt])
    nova.write({"read.txt": "three\n"})
    nova.fix(need("read.txt"), NEED_INFO, task="After reading", answers=[interrupt])


if __name__ == "__main__":
    record(Path(sys.argv[1]).absolute(), use_sessions)
