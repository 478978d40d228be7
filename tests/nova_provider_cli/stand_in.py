"""Plays a vendor's program: records the call, then prints the next scripted output."""

import json
import os
import sys
import time
from pathlib import Path

folder = Path(__file__).parent
calls = len(list(folder.glob("call-*")))
record = {
    "argv": sys.argv[1:],
    "stdin": sys.stdin.buffer.read().decode(),
    "cwd": os.getcwd(),
    "files": os.listdir(),
    "env": {name: value for name, value in os.environ.items() if name.endswith(("KEY", "TOKEN"))},
    "switches": {name: value for name, value in os.environ.items() if "_DISABLE_" in name},
    "given": {Path(a).name: Path(a).read_text() for a in sys.argv[1:] if os.path.isfile(a)},
}
home = os.environ.get("CODEX_HOME") or os.environ.get("GEMINI_CLI_HOME")
own = [path for path in Path(home).rglob("*") if path.is_file()] if home else []
record["home"] = {path.name: path.read_text(errors="replace") for path in own}
(folder / f"call-{calls}").write_text(json.dumps(record))
script = json.loads((folder / "script").read_text())
step = script[min(calls, len(script) - 1)]
time.sleep(step.get("sleep", 0))
sys.stdout.buffer.write(step.get("out", "").encode())
sys.stderr.write(step.get("err", ""))
sys.exit(step.get("status", 0))
