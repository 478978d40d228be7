"""`nova --help` and `nova history`, with every plugin installed, against their libraries alone."""

import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks._project import project

BARE = "import click, pluggy, pydantic\nclass One(pydantic.BaseModel): field: int"
PATCH = b"--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1 @@\n+new\n"
HEAVY = {"pydantic", "git", "prompt_toolkit", "playwright"}


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def ratio(command: list[str], bare: str) -> str:
    runs = [(seconds(command), seconds([sys.executable, "-c", bare])) for _ in range(25)]
    ours, baseline = (statistics.median(column) for column in zip(*runs, strict=True))
    return f"{ours * 1000:.0f} ms against {baseline * 1000:.0f} ms, ratio {ours / baseline:.2f}"


def main() -> None:
    nova = shutil.which("nova", path=Path(sys.executable).parent) or "nova"
    traced = [sys.executable, "-P", "-X", "importtime", "-m", "nova_core", "--help"]
    trace = subprocess.run(traced, capture_output=True, text=True, check=True).stderr
    loaded = HEAVY & {line.rpartition("|")[2].strip() for line in trace.splitlines()}
    print(f"nova --help: {ratio([nova, '--help'], 'import click')} (target 2.5)")
    print(f"  heavy libraries loaded: {sorted(loaded)}")
    with project() as root:
        apply = [nova, "apply", "--project", str(root), "--patch", "-", "--yes"]
        subprocess.run(apply, input=PATCH, check=True, capture_output=True)
        print(f"nova history: {ratio([nova, 'history', '--project', str(root)], BARE)} (target 2)")


if __name__ == "__main__":
    main()
