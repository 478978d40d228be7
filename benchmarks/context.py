"""How often the first message holds all the code that must change, and what choosing it costs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from runpy import run_path

from benchmarks._project import NOVA, project
from benchmarks.scanning import measure

TASKS = Path(__file__).resolve().parents[2] / "shared" / "bench" / "context"
PLAIN = [*NOVA, "fix", "--dry-run"]
LIKELY = [*PLAIN, "--auto-context"]
TITLE_ONLY = (
    "import os, sys; os.execv(sys.argv[1], [*sys.argv[1:-1], sys.argv[-1].splitlines()[0]])"
)
TASK = "QuerySet.union() crashes when it is followed by order_by() on an annotated field"


def score(label: str, command: list[str], characters: int = 60_000) -> None:
    scorer = [sys.executable, "-B", TASKS / "score.py", TASKS, "--chars", str(characters)]
    with project():
        done = subprocess.run([*scorer, "--", *command, "--", "{task}"], capture_output=True)
    print(f"{label}: {(done.stdout or done.stderr).decode().splitlines()[-1]}", flush=True)


def cost(copies: int) -> None:
    django = run_path(str(TASKS / "score.py"))["release"]("django==4.1")
    with project() as root:
        for number in range(copies):
            shutil.copytree(django, root / f"copy{number}")
        cache, runs = Path(os.environ["NOVA_HOME"], "cache"), []
        for _ in range(3):
            shutil.rmtree(cache, ignore_errors=True)
            runs.append(
                [measure([*c, TASK], root, {**os.environ}) for c in (PLAIN, LIKELY, LIKELY)]
            )
    (plain, _, _), (cold, peak, _), (warm, _, _) = map(min, zip(*runs, strict=True))
    print(
        f"{copies} of Django: {plain:.2f} s of CPU without likely code; cold {cold:.2f} s, ratio"
        f" {cold / plain:.1f} (target 4); warm {warm:.2f} s, ratio {warm / plain:.1f} (target 1.5);"
        f" {peak:.0f} MB (target 300)",
        flush=True,
    )


def main() -> None:
    if not TASKS.is_dir() or sys.platform == "win32":
        print("This benchmark needs a POSIX system, and the tasks in ../shared.")
        return
    cost(1)
    cost(10)
    score("The whole issue (target 75)", LIKELY)
    score("At Gemini's limit", [*LIKELY, "--provider", "gemini"], 28_000)
    score("The title alone", [sys.executable, "-c", TITLE_ONLY, *LIKELY])


if __name__ == "__main__":
    main()
