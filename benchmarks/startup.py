"""`nova --help`, with every plugin installed, against importing click alone."""

import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

HEAVY = {"pydantic", "git", "prompt_toolkit", "playwright"}


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    nova = shutil.which("nova", path=Path(sys.executable).parent) or "nova"
    commands = ([nova, "--help"], [sys.executable, "-c", "import click"])
    runs = [[seconds(command) for command in commands] for _ in range(25)]
    ours, baseline = (statistics.median(column) for column in zip(*runs, strict=True))
    traced = [sys.executable, "-P", "-X", "importtime", "-m", "nova_core", "--help"]
    trace = subprocess.run(traced, capture_output=True, text=True, check=True).stderr
    loaded = HEAVY & {line.rpartition("|")[2].strip() for line in trace.splitlines()}
    print(
        f"nova --help {ours * 1000:.0f} ms, import click {baseline * 1000:.0f} ms,"
        f" ratio {ours / baseline:.2f} (target 2.5); heavy libraries loaded: {sorted(loaded)}"
    )


if __name__ == "__main__":
    main()
