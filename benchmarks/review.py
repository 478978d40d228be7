"""`nova check`: how often it speaks up on ordinary changes, and how long it takes.

Run as `python -m benchmarks.review`.
"""

import base64
import difflib
import gzip
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from nova_core.api import read_patch
from nova_review.check.report import assess
from nova_secrets_builtin.detector import BuiltinDetector

CASES = Path(__file__).resolve().parents[2] / "shared" / "bench" / "patches"
RUNS = 7


def cases(name: str) -> list[dict[str, Any]]:
    with gzip.open(CASES / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        return [case for line in file if (case := json.loads(line))["expect"] != "refuse"]


def clean_diff(case: dict[str, Any]) -> str:
    """The change that a case stands for, without the damage done to its patch."""
    if case["kind"] == "rename":
        return str(case["patch"])
    rows: list[str] = []
    for path, after in case["expect"].items():
        sides = (case["files"].get(path), after)
        old, new = (base64.b64decode(x or "").decode(errors="replace").splitlines() for x in sides)
        before, now = ("/dev/null" if side is None else path for side in sides)
        rows += difflib.unified_diff(old, new, before, now, lineterm="")
    return "\n".join(rows) + "\n"


def alarms(title: str, diffs: list[str], folder: Path) -> None:
    detector = BuiltinDetector()
    reports = [
        assess(read_patch(x), lambda text, path: detector.find(text, path, folder)) for x in diffs
    ]
    verdicts = Counter(report.verdict for report in reports)
    loud, stopped = len(diffs) - verdicts["allow"], verdicts["needs_human"] + verdicts["block"]
    print(
        f"{title}: {loud} of {len(diffs)} raise an alarm ({loud / len(diffs):.1%}),"
        f" {stopped} stop for a person or block ({stopped / len(diffs):.1%}). Target: quiet."
    )
    others = [report for report in reports if "ci" not in report.tags]
    loud = sum(report.verdict != "allow" for report in others)
    print(f"  Leaving out changes to CI, which must warn: {loud} of {len(others)}.")
    causes = Counter(x for report in reports for x in {f.message for f in report.findings})
    for message, count in causes.most_common():
        print(f"  {count:3}  {message}")


def seconds(folder: Path, *arguments: str) -> tuple[float, float]:
    """The median time by the clock, and the mean CPU time (which Windows gives as 0)."""
    command, env = [sys.executable, "-m", "nova_core"], os.environ | {"NOVA_HOME": str(folder)}
    times, cpu = [], sum(os.times()[2:4])
    for _ in range(RUNS):
        start = time.perf_counter()
        done = subprocess.run([*command, *arguments], cwd=folder, env=env, capture_output=True)
        times.append(time.perf_counter() - start)
        if done.stderr:
            raise RuntimeError(done.stderr.decode())
    return statistics.median(times), (sum(os.times()[2:4]) - cpu) / RUNS


def main() -> None:
    if not CASES.is_dir():
        print("The patch cases are not in ../shared/bench/patches: nothing to measure.")
        return
    commits = cases("dev")
    every = [clean_diff(case) for case in commits]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        alarms("Clean cases", [x["patch"] for x in commits if x["kind"] == "clean"], folder)
        alarms("Every real commit that lands, undamaged", every, folder)
        alarms("Model-written changes", [clean_diff(case) for case in cases("real")], folder)
        baseline, _ = seconds(folder, "history")
        for text in (commits[0]["patch"], "".join(every)):
            (folder / "change.diff").write_text(text, encoding="utf-8")
            taken, cpu = seconds(folder, "check", "--patch", "change.diff")
            print(
                f"nova check on {len(text.splitlines()):,} lines: {taken:.2f} s, {cpu:.2f} s of CPU"
                f" (target: under 1 s), {taken / baseline:.1f} x `nova history` ({baseline:.2f} s)"
            )


if __name__ == "__main__":
    main()
