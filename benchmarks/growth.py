"""Ten times the size against the usual one, and refusals past the limits under a memory cap."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median

from benchmarks._project import NOVA, project, quiet_app
from nova_core.system.records import write_record
from nova_core.testing import ScriptedProvider

GIB = 1024**3
_TURNS = 3


def history(operations: int) -> float:
    """Listing the history, then one more apply and its undo."""
    with project() as root, quiet_app(root) as app:
        workspace, index = app.workspace, app.timeline
        workspace.prepare({"seed.txt": "x\n"}, "seed")
        record = index.all("patch")[0].to_record()
        rows = [app.state.signer.sign(record | {"id": f"op{n}"}) for n in range(operations)]
        write_record(app.state.path("steps", "timeline.json"), {"steps": rows})
        start = time.process_time()
        workspace.operations()
        operation = workspace.prepare({"new.txt": "y\n"}, "new")
        assert operation
        workspace.offer(operation.id)
        app.undoer.undo(index.patch(operation.id), confirmed=True)
        return time.process_time() - start


def task(messages: int, lines: int = 50) -> float:
    with project() as root, quiet_app(root) as app:
        names = [f"module{n}.py" for n in range(messages - 1)]
        for name in names:
            (root / name).write_text("".join(f"value_{n} = compute({n})\n" for n in range(lines)))
        requests = [{"status": "NEED_FILES", "files": [name]} for name in names]
        receipts = [{"status": "FILE_RECEIVED"}] * (lines // 1800)
        start = time.process_time()
        app.tasks.run(app.tasks.start(ScriptedProvider(requests + receipts), "Read on."))
        return time.process_time() - start


def moved(files: int) -> float:
    """Reading the uncommitted changes, after files with one licence were moved and half edited."""
    licence = "".join(f"# licence line {n}\n" for n in range(12))
    with project() as root, quiet_app(root) as app:
        (root / "old").mkdir()
        for n in range(files):
            (root / f"old/f{n}.py").write_text(f"{licence}def f{n}():\n    return {n}\n")
        git = ["git", "-c", "user.name=Nova", "-c", "user.email=nova@localhost", "-c", "gc.auto=0"]
        for words in (["init"], ["add", "."], ["commit", "-m", "first"]):
            subprocess.run([*git, *words], cwd=root, check=True, capture_output=True)
        (root / "old").rename(root / "new")
        for n in range(0, files, 2):
            with (root / f"new/f{n}.py").open("a") as file:
                file.write("# moved\n")
        app.files.refresh()
        start = time.process_time()
        assert len(app.workspace.own_changes().paths) == files
        return time.process_time() - start


def notebook(cells: int) -> float:
    """One `replace` that changes every other cell."""
    sources = [f"v{n} = {'load' if n % 2 else 'make'}({n})" for n in range(cells)]
    fields = {"cell_type": "code", "metadata": {}, "outputs": []}
    book = {"cells": [fields | {"source": [each]} for each in sources], "nbformat": 4}
    rename = {"status": "PATCH_READY", "replace": [{"find": "load", "with": "fetch"}]}
    with project() as root, quiet_app(root) as app:
        # The time makes each run's text its own, so that no cache serves the second.
        (root / "n.ipynb").write_text(json.dumps(book | {"made": time.time()}, indent=1))
        start = time.process_time()
        app.tasks.run(app.tasks.start(ScriptedProvider([rename]), "Rename it."))
        assert "load" not in (root / "n.ipynb").read_text()
        return time.process_time() - start


def rewound(files: int) -> float:
    with project() as root, quiet_app(root) as app:
        with app.steps.recording("a command"):
            (root / "made").mkdir()
            for n in range(files):
                (root / "made" / f"{n}.txt").write_text(f"{n}\n")
        start = time.process_time()
        app.rewinder.rewind("1", confirmed=True, set_aside=False)
        return time.process_time() - start


def compare(what: str, measure: Callable[[int], float], usual: int) -> None:
    """Ten usual runs take turns with a large one, since one short run is at the mercy of luck."""
    measure(usual)  # loads the modules
    turns = [(mean(measure(usual) for _ in range(10)), measure(usual * 10)) for _ in range(_TURNS)]
    small, large = map(median, zip(*turns, strict=True))
    ratios = sorted(large / small for small, large in turns)
    print(
        f"{what}: {usual:,} in {small:.2f} s of CPU, {usual * 10:,} in {large:.2f} s,"
        f" ratio {median(ratios):.1f}, from {ratios[0]:.1f} to {ratios[-1]:.1f} (target about 10)"
    )


def refusal(what: str, oversized: str, *arguments: str, replies: object = ()) -> None:
    """One input is a 4 GiB file, which can't be read into the 1 GiB that Nova is given."""
    with project() as root:
        (root / oversized).parent.mkdir(exist_ok=True)
        with (root / oversized).open("wb") as file:
            file.truncate(4 * GIB)
        scenario = root.with_name("scenario.json")
        scenario.write_text(json.dumps(replies))
        start = time.perf_counter()
        done = subprocess.run(
            ["sh", "-c", f'ulimit -v {GIB // 1024}; exec "$@"', "sh", *NOVA, *arguments],
            cwd=root,
            env=os.environ | {"NOVA_MOCK_SCENARIO": str(scenario)},
            input="",
            capture_output=True,
            text=True,
        )
        clear = "Traceback" not in done.stderr and Path(oversized).name in done.stderr
        print(f"{what}: {time.perf_counter() - start:.1f} s, named in a clear refusal: {clear}")


def main() -> None:
    compare("Operations in history", history, 100)
    compare("Messages in a task", task, 20)
    compare("Lines in a file", lambda lines: task(2, lines), 3000)
    compare("Moved files, not staged", moved, 1000)
    compare("Cells under a `replace`", notebook, 1000)
    compare("New files rewound", rewound, 3000)
    if sys.platform == "linux":
        fix = ("fix", "x", "--provider", "mock")
        request = {"status": "NEED_FILES", "files": ["big.txt"]}
        patch = "--- a/big.txt\n+++ b/big.txt\n@@\n-a\n+b\n"
        refusal("A requested file", "big.txt", *fix, replies=[request])
        refusal("A patched file", "big.txt", *fix, replies=[patch])
        refusal("A patch", "big.patch", "apply", "--patch", "big.patch")
        refusal("AGENTS.md", "AGENTS.md", *fix)
        refusal("An ignore file", ".novaignore", "context", "files")
        refusal("Settings", "nova.toml", "status")
        refusal("The history", ".nova_agents/operations.json", "history")
        refusal("The ledger", ".nova_agents/sent.jsonl", "sent")


if __name__ == "__main__":
    main()
