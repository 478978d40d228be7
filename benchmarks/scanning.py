"""`nova context files` against Git, as whole processes. Arguments: numbers of files."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

RULES = [
    *(f"*.tmp{n}" for n in range(50)),
    *(f"cache{n}/" for n in range(40)),
    *(f"/pkg{n}/**/gen_*.py" for n in range(30)),
    *(f"!keep{n}.tmp1" for n in range(10)),
]
NOVA = [sys.executable, "-c", "from nova_core.cli.main import main; main()", "context", "files"]
GIT = ["git", "ls-files", "-co", "--exclude-standard"]

Measured = tuple[float, float, int]
"""CPU seconds, peak megabytes and a checksum of the lines printed, in any order."""


def build(root: Path, count: int) -> None:
    subprocess.run(["git", "init", "-q", str(root)], check=True)
    (root / ".gitignore").write_text("\n".join(RULES))
    for n in range(count // 50):
        folder = root / f"pkg{n // 40}" / f"module{n}"
        folder.mkdir(parents=True)
        for name in [f"file_{n}_{k}.py" for k in range(48)] + ["gen_a.py", f"a.tmp{n % 99}"]:
            os.close(os.open(folder / name, os.O_CREAT))


def with_bytecode(folder: Path) -> dict[str, str]:
    """An installed Nova has its bytecode. In this environment, the first run writes it."""
    return {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder)}


def best_of_five(root: Path, *commands: list[str]) -> list[Measured]:
    """The commands take turns, so that a busy moment slows them all."""
    with tempfile.TemporaryDirectory() as bytecode:
        env = with_bytecode(Path(bytecode))
        best = [measure(command, root, env) for command in commands]
        for _ in range(4):
            best = [min(old, measure(c, root, env)) for old, c in zip(best, commands, strict=True)]
    return best


def measure(command: list[str], root: Path, env: dict[str, str]) -> Measured:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(command, cwd=root, env=env, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            raise SystemExit(f"{command} failed: {errors.read().decode(errors='replace')}")
        output.seek(0)
        peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        # A child's peak starts at this process's size, so the lines themselves are not kept.
        return usage.ru_utime + usage.ru_stime, peak, sum(map(hash, output))


def main(counts: tuple[int, ...]) -> None:
    if sys.platform == "win32":
        print("This benchmark needs a POSIX system to measure a process.")
        return
    for count in counts:
        with tempfile.TemporaryDirectory() as folder:
            build(Path(folder), count)
            (nova, peak, listed), (git, _, expected) = best_of_five(Path(folder), NOVA, GIT)
        print(
            f"{count:,} files, {len(RULES)} rules: Nova {nova:.2f} s of CPU, Git {git:.2f} s,"
            f" ratio {nova / git:.1f} (target 3); {peak:.0f} MB (target 150 at 100,000);"
            f" same files: {listed == expected}"
        )


if __name__ == "__main__":
    main(tuple(map(int, sys.argv[1:])) or (100_000, 1_000_000))
