"""How many damaged patches land, how many land wrongly, and what planning costs.

Run `python -m benchmarks.patches [LIMIT]`. LIMIT is the most cases to take from each corpus.
"""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from os import environ
from pathlib import Path

from nova_core.errors import PatchRefused
from nova_core.patching.plan import plan_patch
from tests.core.patching.damage import NAME, damaged_case
from tests.core.patching.helpers import landed

CORPORA = Path(__file__).resolve().parents[2] / "shared" / "bench" / "patches"
LINES, HUNKS = 20_000, 200
GENERATED = 50_000


class OneFile:
    def __init__(self, lines: list[str]) -> None:
        self.data = "".join(f"{line}\n" for line in lines).encode()

    def resolve(self, raw: str) -> str:
        return raw

    def read(self, path: str) -> bytes | None:
        return self.data if path == "big.py" else None

    def paths(self) -> list[str]:
        return ["big.py"]

    def read_in_full(self, path: str) -> bool:
        return True


def distinct(size: int) -> list[str]:
    return [f"    value_{row} = compute({row})" for row in range(size)]


def repeating(size: int) -> list[str]:
    """Twenty different lines, so that only a run of them tells one place from another."""
    rng = random.Random(1)
    return [f"    step({rng.randrange(20)})" for _ in range(size)]


def identical(size: int) -> list[str]:
    return ["    step()"] * size


def patch_for(lines: list[str], hunks: int, *, numbered: bool) -> str:
    parts = ["--- a/big.py", "+++ b/big.py"]
    for start in range(10, len(lines), len(lines) // hunks):
        parts.append(f"@@ -{start + 1},9 +{start + 1},9 @@" if numbered else "@@")
        parts += [f" {line}" for line in lines[start : start + 4]]
        parts += [f"-{lines[start + 4]}", f"+    changed({start})"]
        parts += [f" {line}" for line in lines[start + 5 : start + 9]]
    return "\n".join([*parts, ""])


def best_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def planning(make: Callable[[int], list[str]], scale: int, numbered: bool) -> tuple[float, str]:
    lines = make(LINES * scale)
    files, patch = OneFile(lines), patch_for(lines, HUNKS * scale, numbered=numbered)
    outcome = "refused"

    def work() -> None:
        nonlocal outcome
        with suppress(PatchRefused):
            plan_patch(patch, files, len(patch))
            outcome = "landed"

    return best_seconds(work), outcome


def report_planning() -> None:
    print(f"Planning {HUNKS} hunks in {LINES:,} lines (CPU; target 0.5 s, and about 10x at 10x)")
    for make in (distinct, repeating, identical):
        for numbered in (True, False):
            (small, outcome), (large, _) = (planning(make, n, numbered) for n in (1, 10))
            name = f"{make.__name__} lines, {'numbered' if numbered else 'bare'} hunks"
            print(f"  {name:34}{small:6.3f} s {large / small:5.1f}x  {outcome}")
    lines = distinct(LINES * 10)
    files, patch = OneFile(lines), patch_for(lines, HUNKS * 10, numbered=True)

    def over_the_limit() -> None:
        with suppress(PatchRefused):
            plan_patch(patch, files, len(patch) - 1)

    share = best_seconds(over_the_limit) / best_seconds(lambda: plan_patch(patch, files, 10**9))
    print(f"  refusing a patch over maxPatchBytes costs {share:.3%} of planning it")


def report_generated() -> None:
    """New seeds each time, so that the lander can't have been fitted to them."""
    first, outcomes = random.randrange(10**6, 10**9), Counter(landed=0, asked=0, refused=0, WRONG=0)
    for seed in range(first, first + GENERATED):
        case = damaged_case(seed)
        try:
            right = landed({NAME: case.before}, case.reply) == {NAME: case.after}
        except PatchRefused as refusal:
            outcomes["asked" if all(each.doubt for each in refusal.problems) else "refused"] += 1
        else:
            outcomes["landed" if right else "WRONG"] += 1
            if not right:
                print(f"  The case of seed {seed} lands wrongly: {case.faults}", flush=True)
    print(f"{GENERATED:,} diffs with several faults each, from seed {first}: {dict(outcomes)}")


def report_corpora(limit: list[str]) -> None:
    if not CORPORA.is_dir():
        print("The patch corpora are not in ../shared, so landing is not scored.")
        return
    nova = shutil.which("nova", path=Path(sys.executable).parent) or "nova"
    landers = {"nova": [nova, "apply", "--patch", "{patch}", "--yes"]}
    if shutil.which("git"):
        landers["git apply"] = ["git", "apply", "{patch}"]
    print("Landing (target: WRONG=0 and at least 97% landed)")
    for corpus in ("dev.jsonl.gz", "real.jsonl.gz"):
        for name, command in landers.items():
            score = [sys.executable, str(CORPORA / "score.py"), str(CORPORA / corpus), *limit]
            with tempfile.TemporaryDirectory() as home:
                output = subprocess.check_output(
                    [*score, "--", *command], text=True, env={**environ, "NOVA_HOME": home}
                )
            print(f"  {corpus:15}{name:11}{output.splitlines()[-1].removeprefix('TOTAL ')}")


def main() -> None:
    report_planning()
    report_generated()
    limit = [word for word in sys.argv[1:2] if word.isdigit()]
    report_corpora(["--limit", *limit] if limit else [])


if __name__ == "__main__":
    main()
