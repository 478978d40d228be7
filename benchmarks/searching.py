"""A whole task with one search against `grep -r`, as processes. Arguments: numbers of files."""

import json
import os
import sys
from pathlib import Path

from benchmarks._project import NOVA, project
from benchmarks.scanning import best_of_five

NEEDLE = "reconcile_ledger"
REPLIES = [{"status": "SEARCH", "patterns": [NEEDLE]}, {"status": "DONE"}]
TASK = [*NOVA, "fix", "Where is it?", "--provider", "mock"]


def build(root: Path, count: int) -> None:
    """Files of about 1 KB, 50 in a folder. Only the last in order holds the needle."""
    for n in range(count):
        folder = root / f"pkg{n // 2000}" / f"module{n // 50}"
        if n % 50 == 0:
            folder.mkdir(parents=True)
        text = "".join(f"def step_{n}_{k}(value):\n    return value + {k}\n" for k in range(22))
        (folder / f"file_{n}.py").write_text(text)
    (root / "zebra.py").write_text(f"{NEEDLE}(last=True)\n")


def main(counts: tuple[int, ...]) -> None:
    if sys.platform == "win32":
        print("This benchmark needs a POSIX system to measure a process.")
        return
    for count in counts:
        with project() as root:
            build(root, count)
            scenario, log = root.parent / "scenario.json", root.parent / "sent.jsonl"
            scenario.write_text(json.dumps(REPLIES))
            os.environ.update(NOVA_MOCK_SCENARIO=str(scenario), NOVA_MOCK_LOG=str(log))
            (nova, peak, _), (grep, _, _) = best_of_five(root, TASK, ["grep", "-r", NEEDLE])
            found = f"{NEEDLE}(last=True)" in log.read_text()
        print(
            f"{count:,} files: Nova {nova:.2f} s of CPU, grep {grep:.2f} s, ratio {nova / grep:.1f}"
            f" (target 10); {peak:.0f} MB (target 150); last file searched: {found}"
        )


if __name__ == "__main__":
    main(tuple(map(int, sys.argv[1:])) or (20_000, 200_000))
