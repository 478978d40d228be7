"""Review a branch of a throwaway copy of `project`, with the reply in `branch.json`."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
FLAWED = """

def remove(database, owner, title):
    database.execute("DELETE FROM notes WHERE title = ?", (title,))
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        project = shutil.copytree(
            HERE / "project", Path(folder, "notes"), ignore=shutil.ignore_patterns("nova.toml")
        )

        def git(*words: str) -> None:
            who = ["-c", "user.name=Example", "-c", "user.email=example@example.org"]
            subprocess.run(["git", *who, *words], cwd=project, check=True, capture_output=True)

        git("init", "-b", "main")
        git("add", ".")
        git("commit", "-m", "Keep notes")
        git("switch", "-c", "removing")
        with (project / "notes.py").open("a", encoding="utf-8") as file:
            file.write(FLAWED)
        git("commit", "-am", "Let an owner remove a note")

        env = os.environ | {
            "NOVA_HOME": str(Path(folder, "home")),
            "NOVA_MOCK_SCENARIO": str(HERE / "branch.json"),
        }
        arguments = ["review", "--base", "main", "--provider", "mock", "--approve", "write"]
        print("$ nova", *arguments, flush=True)
        command = [sys.executable, "-m", "nova_core", *arguments]
        status = subprocess.call(command, cwd=project, env=env, stdin=subprocess.DEVNULL)
        if status != 1:
            sys.exit(f"That ended with status {status}, not 1.")
        print(f"\nnotes.py is now:\n{(project / 'notes.py').read_text()}")


if __name__ == "__main__":
    main()
