"""How often the first message holds all the code that must change, and what choosing it costs."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from runpy import run_path
from statistics import median

from benchmarks._project import NOVA, project
from benchmarks.scanning import measure, with_bytecode

TASKS = Path(__file__).resolve().parents[2] / "shared" / "bench" / "context"
PLAIN = [*NOVA, "fix", "--dry-run"]
LIKELY = [*PLAIN, "--auto-context"]
TITLE_ONLY = (
    "import os, sys; os.execv(sys.argv[1], [*sys.argv[1:-1], sys.argv[-1].splitlines()[0]])"
)
KEPT_ASIDE = re.compile("__(jackson-core|fd|axios)-")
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
        env = with_bytecode(root.with_name("bytecode"))
        for _ in range(max(12 // copies, 3)):
            shutil.rmtree(cache, ignore_errors=True)
            runs.append([measure([*c, TASK], root, env) for c in (LIKELY, PLAIN, LIKELY)])
    # A machine's speed drifts, so each run is compared with the plain one next to it.
    cold, warm = (median(run[n][0] / run[1][0] for run in runs) for n in (0, 2))
    print(
        f"{copies} of Django: {median(run[1][0] for run in runs):.2f} s of CPU without likely code;"
        f" cold, ratio {cold:.1f} (target 4); warm, ratio {warm:.2f} (target 1.5);"
        f" {max(run[0][1] for run in runs):.0f} MB (target 300)",
        flush=True,
    )


def languages() -> None:
    """The clones are your own: OWNER+NAME/repo for each repository that the tasks name."""
    if not (clones := os.environ.get("NOVA_BENCH_CLONES")):
        print("Set NOVA_BENCH_CLONES to a folder of clones to score the other languages.")
        return
    scorer = [sys.executable, "-B", TASKS / "languages.py", clones]
    nova = Path(sys.executable).with_name("nova")
    done = subprocess.run([*scorer, nova], capture_output=True, text=True, check=True)
    rows = re.findall(r"(?m)^(\S+) (\d+) ready=(\w+) tested=(\w+) chars=(\d+)$", done.stdout)
    for size, target in (("60000", 80), ("28000", 62), ("10000", 42)):
        every = [row for row in rows if row[1] == size]
        aside = [row for row in every if KEPT_ASIDE.search(row[0])]
        for label, some in (
            (f"Six languages (target {target})", every),
            ("Mostly kept aside", aside),
        ):
            ready, tested = (sum(row[n] == "True" for row in some) for n in (2, 3))
            print(
                f"{label}, {size}: ready {ready}/{len(some)}, with a test {tested},"
                f" median size {median(int(row[4]) for row in some):.0f}"
            )


def main() -> None:
    if not TASKS.is_dir() or sys.platform == "win32":
        print("This benchmark needs a POSIX system, and the tasks in ../shared.")
        return
    cost(1)
    cost(10)
    languages()
    score("The whole issue (target 76)", LIKELY)
    score("At Gemini's limit", [*LIKELY, "--provider", "gemini"], 28_000)
    score("The title alone", [sys.executable, "-c", TITLE_ONLY, *LIKELY])


if __name__ == "__main__":
    main()
