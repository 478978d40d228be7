"""The time that the sandbox adds to a model's command, by the clock."""

import statistics
import subprocess
import time

from benchmarks._project import project, quiet_app
from nova_core.changes.confinement import Enclosure

ROUNDS = 15


def measure(files: int) -> None:
    with project(commands={"sandbox": True}) as root:
        for number in range(files):
            (folder := root / f"part{number // 500}" / f"room{number // 20}").mkdir(
                parents=True, exist_ok=True
            )
            (folder / f"file{number}.py").write_text(f"number = {number}\n")
        author = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
        for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
            subprocess.run(["git", *author, *words], cwd=root, check=True)
        (root / ".env").write_text("COLOUR=blue\n")
        times: dict[Enclosure, list[float]] = {"none": [], "sandbox": []}
        with quiet_app(root) as app:
            works = app.commands.confinement.is_on
            for _ in range(ROUNDS + 1 if works else 0):
                for enclosure, taken in times.items():
                    start = time.perf_counter()
                    _, result = app.commands.run("/bin/true", 60_000, enclosure=enclosure)
                    taken.append(time.perf_counter() - start)
                    assert result.status == 0, result.output
    if not works:
        print("  The sandbox can't start here: nothing to measure.")
        return
    bare, inside = (statistics.median(each[1:]) for each in times.values())
    print(
        f"  {files:6,} files: {bare:.3f} s bare, {inside:.3f} s inside, so {inside - bare:.3f} s"
        f" more ({inside / bare:.1f} times). The first inside took {times['sandbox'][0]:.3f} s"
    )


if __name__ == "__main__":
    print(f"A command as a step, median of {ROUNDS} (target: at most 0.1 s more)")
    for size in (100, 2000, 10_000):
        measure(size)
