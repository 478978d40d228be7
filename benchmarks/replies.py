"""How Nova does on replies and files shaped like public bug reports against similar tools."""

import shutil
import subprocess
import sys
from pathlib import Path

CASES = Path(__file__).resolve().parents[2] / "shared" / "bench" / "replies"


def main() -> None:
    if not CASES.is_dir():
        print("The reply cases are not in ../shared, so they are not scored.")
        return
    nova = shutil.which("nova", path=Path(sys.executable).parent) or "nova"
    print("Each case that is not right, then the totals (target: WRONG=0, 95% right)", flush=True)
    subprocess.run([sys.executable, CASES / "score.py", CASES / "cases.jsonl.gz", nova], check=True)


if __name__ == "__main__":
    main()
