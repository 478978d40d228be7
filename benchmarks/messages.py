"""Messages for a task on real code: packed, against one segment a message.

The scripted model asks for the same three modules either way, acknowledges what it must, and
then patches the first. The modules are drawn at random from installed packages, among those of
100 to 1,500 lines.
"""

import json
import random
import shutil
from importlib.util import find_spec
from pathlib import Path

from benchmarks._project import project, quiet_app
from nova_core.api import Message, Reply
from nova_core.testing import ScriptedProvider

PACKAGES = ("click", "rich", "pydantic", "prompt_toolkit", "git", "_pytest", "httpx", "psutil")
TASKS_EACH = 3


class Reader(ScriptedProvider):
    def send(self, message: Message) -> Reply:
        if "More follows." in message.text[-400:]:
            self.sent.append(message.text)
            return Reply(json.dumps({"status": "FILE_RECEIVED"}))
        return super().send(message)


def cost(package: Path, seed: int, segments: int | None) -> int:
    with project(protocol={"segmentsPerMessage": segments}) as root:
        shutil.copytree(package, root / package.name, ignore=shutil.ignore_patterns("__pycache__"))
        modules = [
            path.relative_to(root).as_posix()
            for path in sorted(root.rglob("*.py"))
            if 100 <= path.read_bytes().count(b"\n") <= 1500
        ]
        files = random.Random(seed).sample(modules, 3)
        head = (root / files[0]).read_text(encoding="utf-8").splitlines()[:6]
        patch = f"--- a/{files[0]}\n+++ b/{files[0]}\n@@ -1,6 +1,7 @@\n+# reviewed\n"
        patch += "".join(f" {line}\n" for line in head)
        model = Reader(
            [{"status": "NEED_FILES", "files": files}, {"status": "PATCH_READY", "patch": patch}]
        )
        with quiet_app(root) as app:
            app.tasks.run(app.tasks.start(model, "Mark the module as reviewed."))
            app.undoer.last_applied()
        return len(model.sent)


def main() -> None:
    specs = (find_spec(name) for name in PACKAGES)
    folders = [Path(spec.origin).parent for spec in specs if spec and spec.origin]
    tasks = [(folder, seed) for folder in folders for seed in range(TASKS_EACH)]
    packed, single = (sum(cost(*task, segments) for task in tasks) for segments in (None, 1))
    print(
        f"{len(tasks)} tasks on {len(folders)} packages: {packed} messages packed, {single} with"
        f" one segment a message, ratio {packed / single:.2f} (target 0.33)"
    )


if __name__ == "__main__":
    main()
