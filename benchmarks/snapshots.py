"""What recording adds around a command, against `git status`. Argument: the number of files."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks._project import project, quiet_app

ROUNDS = 15
GIT = ["git", "-c", "user.name=Nova", "-c", "user.email=nova@localhost", "-c", "gc.auto=0"]


def build(root: Path, count: int) -> None:
    for n in range(count // 20):
        folder = root / f"pkg{n // 40}" / f"module{n}"
        folder.mkdir(parents=True)
        for k in range(20):
            lines = (f"value_{line} = compute({n}, {k}, {line})\n" for line in range(60))
            (folder / f"file_{k}.py").write_text("".join(lines))
    (root / ".gitignore").write_text("node_modules/\n")
    for n in range(count * 3 // 2 // 20):
        (folder := root / "node_modules" / f"package{n}").mkdir(parents=True)
        for k in range(20):
            (folder / f"file_{k}.js").write_text(f"exports.value = {k};\n")
    time.sleep(2)  # both read a file again while its time is recent
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
        subprocess.run([*GIT, *arguments], cwd=root, check=True)


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def main(count: int) -> None:
    results = []
    with project() as root:
        build(root, count)
        with quiet_app(root) as app:

            def status() -> None:
                subprocess.run(["git", "status"], cwd=root, check=True, capture_output=True)

            def record(changing: int = 0) -> None:
                with app.steps.recording("a command"):
                    for k in range(changing):
                        (root / f"pkg0/module0/file_{k}.py").write_text(f"{time.time_ns()} {k}\n")

            def contents() -> int:
                return len(app.history.store.sizes())

            app.setup.ensure()
            cold, size = seconds(record), app.history.store.size / 2**20
            results.append(f"{count:,} files, first snapshot: {cold:.1f} s, {size:.0f} MB stored")
            for changing in (0, 3):
                earlier = contents()
                recorded = partial(record, changing)
                rounds = [(seconds(status), seconds(recorded)) for _ in range(ROUNDS)]
                git, nova = (statistics.median(times) for times in zip(*rounds, strict=True))
                results.append(
                    f"{changing} files changed: before and after together {nova * 1000:.0f} ms,"
                    f" git status {git * 1000:.0f} ms, ratio {nova / git:.1f} (target 4);"
                    f" {(contents() - earlier) / ROUNDS:g} contents stored a command"
                )
    print(*results, sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000)
