"""SIGKILL just before each write of a 20-file apply, undo, rewind and redo, then a command."""

import itertools
import os
import shutil
import signal
import sys
import traceback
from pathlib import Path
from typing import Any

from benchmarks._project import project, quiet_app
from nova_core.system.records import _file_lock

WRITES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "subprocess.Popen"}


def contents(root: Path) -> dict[str, bytes | None]:
    paths = (path for path in root.rglob("*") if ".nova_agents" not in path.parts)
    return {
        str(path.relative_to(root)): path.read_bytes() if path.is_file() else None for path in paths
    }


def move(root: Path, direction: str) -> None:
    with quiet_app(root) as app:
        if direction == "rewind":
            app.rewinder.rewind("2", confirmed=True, set_aside=False)
        elif direction == "redo":
            app.rewinder.redo(confirmed=True, set_aside=False)
        elif direction == "undo":
            app.undoer.undo(app.undoer.last_applied(), confirmed=True)
        else:
            app.history.apply(app.timeline.all("patch")[-1].id)


def killed_at(step: int, root: Path, direction: str) -> bool:
    if sys.platform == "win32":
        raise NotImplementedError
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status > 0:
            raise SystemExit(f"The {direction} failed without being killed.")
        return status < 0
    _file_lock.cache_clear()  # a lock object doesn't survive a fork
    count = itertools.count()

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        opens_to_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (event in WRITES or opens_to_write) and next(count) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)
    try:
        move(root, direction)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def sweep(root: Path, direction: str) -> None:
    start = root.with_name(direction)
    shutil.copytree(root, start)
    move(root, direction)
    sides = {"before": contents(start), "after": contents(root)}
    outcomes = dict.fromkeys(["before", "after", "MIXED", "mixed until recovery"], 0)
    for step in itertools.count():
        shutil.rmtree(root)
        shutil.copytree(start, root)
        if not killed_at(step, root, direction):
            break
        outcomes["mixed until recovery"] += contents(root) not in sides.values()
        with quiet_app(root) as app:
            applied = app.timeline.all("patch")[-1].status == "APPLIED"
        side = "after" if applied == (direction in ("apply", "redo")) else "before"
        outcomes[side if contents(root) == sides[side] else "MIXED"] += 1
    print(f"{direction}: {step} kills; {outcomes} (target: 0 MIXED)", flush=True)


def main() -> None:
    if sys.platform == "win32":
        print("This benchmark needs fork.")
        return
    with project() as root:
        changes: dict[str, str | None] = {f"new/{n}/made.txt": "made\n" for n in range(4)}
        for n in range(16):
            (root / f"file{n}.txt").write_bytes(f"caf\xe9 {n}\r\n".encode("cp1252"))
            changes[f"file{n}.txt"] = None if n < 4 else "changed\n"
        with quiet_app(root) as app:
            app.workspace.prepare(changes, "Twenty files")
        sweep(root, "apply")
        sweep(root, "undo")
        with quiet_app(root) as app:
            app.history.apply(app.workspace.prepare(changes, "The same again").id)
            with app.steps.recording("a command"):
                (root / "file4.txt").unlink()
                (root / "by a command.txt").write_text("made\n")
        sweep(root, "rewind")
        sweep(root, "redo")


if __name__ == "__main__":
    main()
