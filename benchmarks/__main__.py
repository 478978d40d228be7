import subprocess
import sys
from pathlib import Path

folder = Path(__file__).parent
known = sorted(path.stem for path in folder.glob("[a-z]*.py"))
if unknown := set(sys.argv[1:]) - set(known):
    sys.exit(f"There is no benchmark {', '.join(sorted(unknown))}. Choose from: {', '.join(known)}")
failed = []
for name in sys.argv[1:] or known:
    print(f"\n== {name}", flush=True)
    # A process each, so that one's imports and memory don't count against the next.
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], cwd=folder.parent).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
