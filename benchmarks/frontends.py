"""Whole fixes through other people's chat pages, each known to Nova by its address alone.

The pages are installed once, in the system's temporary folder. Name some to run only those.
"""

import difflib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from nova_core.testing import Sandbox
from tests.webchat.rig import eventually
from tests.webchat.stand_in import BROWSER, fenced

RIGS = Path(__file__).resolve().parents[2] / "shared" / "chat-rigs"
INSTALLED = Path(tempfile.gettempdir(), "nova-front-ends")
PYTHON = INSTALLED / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python"
PIP = ["chainlit==2.12.0", "nicegui==4.2.0", "panel==1.9.6", "streamlit==1.69.0"]
PIP.append("linkify-it-py<2.1")  # with version 3, Panel can't draw a message
NPM = "@assistant-ui/react@0.15.37 @assistant-ui/react-markdown react react-dom esbuild"
COMMANDS = {
    "assistantui": "FILE",
    "chainlit": "-m chainlit run FILE --headless --host 127.0.0.1 --port PORT",
    "deepchat": "FILE",
    "nicegui": "FILE",
    "panel": "-m panel serve FILE --address 127.0.0.1 --port PORT"
    " --allow-websocket-origin 127.0.0.1:PORT",
    "streamlit": "-m streamlit run FILE --server.address 127.0.0.1 --server.port PORT"
    " --server.headless true --browser.gatherUsageStats false",
}

PLAIN = 'def add(a, b):\n    """__sum__ of `a` & *b* <c>, $x$ \\n"""\n\n    return a - b\n'
TABS = "func Add(a, b int) int {\n\tif a > 0 {\n\t\treturn a - b\n\t}\n\treturn b\n}\n"
HTML = '<ul>\n  <li title="a">Salt</li>\n</ul>\n'
MORE = "    total = a + b if a < b & 1 else b + a\n    return total\n"
ESCAPE = "def escape(text):\n    return text\n"
ESCAPED = ESCAPE.replace("return text", 'return text.replace("<", "&lt;")')
MAKE = "CC = cc\n"
# The file, its text before and after, and whether the object comes before the patch.
FIXES = {
    "Markdown's signs": ("calc.py", PLAIN, PLAIN.replace("    return a - b\n", MORE), False),
    "object first": ("calc.py", PLAIN, PLAIN.replace("    return a - b\n", MORE), True),
    "tabs": ("add.go", TABS, TABS.replace("return a - b", "c := a + b\n\t\treturn c"), False),
    "entities": ("list.html", HTML, HTML.replace("Salt", "Salt &amp; pepper &lt;3"), False),
    "entity in code": ("text.py", ESCAPE, ESCAPED, False),
    "first tab": ("Makefile", MAKE, f"{MAKE}all:\n\t$(CC) a.c\n", False),
}


def install() -> None:
    if (INSTALLED / "done").exists():
        return
    subprocess.run([sys.executable, "-m", "venv", INSTALLED / "venv"], check=True)
    for package in PIP:
        subprocess.run([PYTHON, "-m", "pip", "install", "-q", package], check=True)
    npm = [shutil.which("npm") or "npm", "install", "--silent", "--prefix", INSTALLED]
    subprocess.run([*npm, *NPM.split(), "deep-chat@2.4.2"], check=True)
    (INSTALLED / "done").touch()


@contextmanager
def serving(name: str, folder: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    words = COMMANDS[name].replace("PORT", str(port)).split()
    command = [PYTHON, *(RIGS / f"{name}_chat.py" if word == "FILE" else word for word in words)]
    places = {"RIG_DIR": folder, "CHAINLIT_APP_ROOT": folder, "PYTHONPATH": RIGS, "PORT": port}
    places["NODE_PATH"] = INSTALLED / "node_modules"
    env = os.environ | {key: str(value) for key, value in places.items()}
    quiet = subprocess.DEVNULL
    with psutil.Popen(command, cwd=folder, env=env, stdout=quiet, stderr=quiet) as server:
        try:
            eventually(lambda: listens(port))
            yield f"http://127.0.0.1:{port}/{'panel_chat' * (name == 'panel')}"
        finally:
            server.kill()


def listens(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


def script(path: str, before: str, after: str, object_first: bool) -> list[str]:
    """A request for the file, then the patch with a stall before its last added line."""
    echo = {"acknowledgedMessageId": "{id}"}
    lines = difflib.unified_diff(before.splitlines(True), after.splitlines(True), path, path)
    head, _, tail = "".join(lines).rpartition("\n+")
    parts = [f"```diff\n{head}\n{{stall}}+{tail}```"]
    parts.insert(not object_first, fenced({"status": "PATCH_READY", "summary": "Mend."} | echo))
    return [
        fenced({"status": "NEED_FILES", "files": [path]} | echo),
        "Here is the fix.\n\n" + "\n\n".join(parts),
        fenced({"status": "DONE", "summary": "I give up."} | echo),
    ]


def outcome(url: str, folder: Path, sandbox: Sandbox, fix: tuple[str, str, str, bool]) -> str:
    path, before, after, _ = fix
    log = folder / "received.jsonl"
    log.write_text("")
    (folder / "replies.json").write_text(json.dumps(script(*fix)))
    sandbox.write({path: before})
    sandbox.configure({"browser": BROWSER, "providers": {"page": {"acceptedTerms": True}}})
    sandbox.run("browser", "add", "page", url)
    started = time.perf_counter()
    done = sandbox.run("fix", "mend it", "--provider", "page", "--approve", "write")
    landed = (sandbox.project / path).read_bytes()
    verdict = {after.encode(): "exact", before.encode(): "refused"}.get(landed, "WRONG")
    received = [json.loads(line) for line in log.read_text().splitlines()]
    whole = len(received) > 1 and before in received[1]
    report = f"{verdict}, {len(received)} messages, {time.perf_counter() - started:.0f} s"
    report += "" if whole else ", and the file didn't arrive exactly"
    return report if verdict == "exact" else f"{report}\n{done.stderr[-700:]}"


def main() -> None:
    if not RIGS.exists():
        print("The front ends are not in ../shared/chat-rigs: nothing to measure.")
        return
    install()
    for name in sys.argv[1:] or COMMANDS:
        with tempfile.TemporaryDirectory() as folder, serving(name, Path(folder)) as url:
            for index, (kind, fix) in enumerate(FIXES.items()):
                result = outcome(url, Path(folder), Sandbox(Path(folder, str(index))), fix)
                print(f"{name:<12} {kind:<17} {result}", flush=True)


if __name__ == "__main__":
    main()
