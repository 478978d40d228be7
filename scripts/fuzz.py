"""Fuzz Nova's own parsers with atheris, on Linux or macOS.

An input may raise a NovaError, and nothing else; it may not hang, or write outside the project.
Each finding is saved with its traceback. The test suite holds a short seeded run of each target.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = ROOT / ".venv" / "bin" / "python"
TARGETS = sorted(path.stem for path in (ROOT / "tests" / "fuzz" / "targets").glob("*.py"))


def require_atheris() -> None:
    if not PYTHON.exists():
        sys.exit("Fuzzing needs Linux or macOS, and .venv: run `python scripts/dev.py lint` first.")
    if subprocess.run([PYTHON, "-c", "import atheris"], capture_output=True).returncode:
        sys.exit(f"atheris is missing. To install it: {PYTHON} -m pip install atheris")


def fuzz(target: str, minutes: float, findings: Path) -> bool:
    """Whether the target came through with no finding."""
    print(f"Fuzzing {target} for {minutes:g} min ...", flush=True)
    with tempfile.TemporaryDirectory(prefix="nova-fuzz-") as scratch:
        argv = (PYTHON, "-m", "tests.fuzz.campaign", target, minutes * 60, scratch, findings)
        done = subprocess.run([str(each) for each in argv], cwd=ROOT, stderr=subprocess.PIPE)
    # atheris talks a lot about itself.
    for line in done.stderr.decode(errors="replace").splitlines():
        if not line.startswith(("INFO:", "WARNING: Failed to find function")):
            print(line, file=sys.stderr)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", nargs="?", choices=TARGETS, help="by default, each in turn")
    parser.add_argument("--minutes", type=float, default=10, help="for each target (default: 10)")
    parser.add_argument("--findings", type=Path, default=Path(tempfile.gettempdir(), "nova-fuzz"))
    options = parser.parse_args()
    require_atheris()
    targets = [options.target] if options.target else TARGETS
    passed = [fuzz(each, options.minutes, options.findings.resolve()) for each in targets]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
