"""Play a whole review on a throwaway copy of `project`, with the replies in `replies.json`."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
TASK = "Let an owner search their notes"
STEPS = [
    (3, ["run", TASK, "--file", "notes.py", "--provider", "mock", "--approve", "command"]),
    (3, ["apply", "--yes"]),
    (0, ["gate", "approve", "--reason", "The query is bound now, and a test shows it"]),
    (0, ["apply", "--yes"]),
    (0, ["usage"]),
]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        project, home = (
            shutil.copytree(HERE / "project", Path(folder, "notes")),
            Path(folder, "home"),
        )
        home.mkdir()
        tests = [{"command": sys.executable, "args": ["-m", "unittest"]}]
        (home / "config.json").write_text(json.dumps({"tests": tests}))
        env = os.environ | {
            "NOVA_HOME": str(home),
            "NOVA_MOCK_SCENARIO": str(HERE / "replies.json"),
        }
        for expected, arguments in STEPS:
            print(f"\n$ nova {shlex.join(arguments)}", flush=True)
            command = [sys.executable, "-m", "nova_core", *arguments]
            status = subprocess.call(command, cwd=project, env=env, stdin=subprocess.DEVNULL)
            if status != expected:
                sys.exit(f"That ended with status {status}, not {expected}.")
        print(f"\nnotes.py is now:\n{(project / 'notes.py').read_text()}")


if __name__ == "__main__":
    main()
