"""A patch file: planned against a real project, then applied and undone by the real commands."""

import contextlib
import io
import os
import shutil
import stat

from nova_core.cli.app import run
from nova_core.patching.decoding import decode_patch
from nova_core.patching.plan import named_paths, plan_patch
from nova_core.patching.render import render_diff
from nova_core.project.files import ProjectFiles
from nova_core.system.files import long_path
from nova_core.tools.table import patch_in_reply
from tests.core.driver import create, edit, snapshot

FILES = {
    "app.py": b"import os\n\n\ndef answer():\n    x = 1\n    return 41\n\n\ndef f():\n    x = 1\n",
    "src/dos.txt": "caf\xe9\r\ntwo\r\nlast".encode("cp1252"),
    "src/wide.ps1": "one\r\ntwo\r\n".encode("utf-16"),
    "a b.md": b"# Title\n\n```\ncode\n```\n",
    "empty": b"",
    "image.png": b"\x89PNG\0\0\1",
    ".env": b"one\n",
}
HUNK = "@@ -4,3 +4,3 @@ import os\n def answer():\n     x = 1\n-    return 41\n+    return 42\n"
SEEDS = [
    f"--- a/app.py\n+++ b/app.py\n{HUNK}",
    f"Here:\n\n````diff\ndiff --git a/app.py b/app.py\nindex 12..34 100644\n{HUNK}````\nDone.",
    edit("src/dos.txt", "last", "end") + "\\ No newline at end of file\n",
    edit("src/wide.ps1", "two", "tw\xf6") + edit("a b.md", "code", "more"),
    create("new/deep/file.py", "x = 1", "", "y = 2"),
    "--- a/a b.md\n+++ /dev/null\n@@ -1,5 +0,0 @@\n-# Title\n-\n-```\n-code\n-```\n",
    "diff --git a/app.py b/src/app.py\nsimilarity index 90%\nrename from app.py\n"
    f"rename to src/app.py\n{HUNK}",
    'diff --git "a/\\303\\251" "b/\\303\\251"\nnew file mode 100755\n',
    "diff --git a/empty b/empty\nold mode 100644\nnew mode 100755\n",
    "app.py\n```python\n<<<<<<< SEARCH\nreturn 41\n=======\nreturn 42\n>>>>>>> REPLACE\n```\n",
    "*** Begin Patch\n*** Update File: app.py\n*** Move to: lib/app.py\n@@ def f():\n-    x = 1\n"
    "+    x = 2\n*** End of File\n*** Add File: n.txt\n+n\n*** Delete File: empty\n*** End Patch\n",
    "*** Begin Patch\n*** Replace File: src/dos.txt\n+all\n+new\n*** End Patch\n",
    create("../outside/new.txt", "x") + create(".git/config", "x") + edit(".env", "one", "two"),
    create("way-out/new.txt", "x"),
]
TOKENS = [
    *FILES,
    *("../", "./", "a/", "b/", "src/", ".git/", ".nova_agents/", "way-out/", "/dev/null", "nul"),
    *("--- ", "+++ ", "@@\n", "@@ -1 +1 @@\n", "-0,0", "+x\n", " x\n", "-x\n", "\\056", "\\377"),
    *("+# ... existing code ...\n", "...\n", "new file mode 120000\n", "GIT binary patch\n"),
    *("copy from app.py\n", "copy to c.py\n", "deleted file mode 100644\n", "=======\n", "````\n"),
]
_applied = set()


class Files(ProjectFiles):
    def read(self, path):
        return super().read(path, 1_000_000)

    def read_in_full(self, path):
        return True


def check(data, folder):
    root = folder / "project"
    if not (root / "app.py").exists():
        _build(root)
    files = Files(root, warn=lambda _: None)
    text, *_ = patch_in_reply(decode_patch(data, files.encoding))
    named_paths(text)
    changes = plan_patch(text, files, 1_000_000).changes
    render_diff(changes)
    # The commands cost a thousand plans, and what they do depends on the paths, not the lines.
    shape = (folder, *((c.path, c.before is None, c.after is None, c.executable) for c in changes))
    if shape not in _applied:
        _applied.add(shape)
        try:
            _apply_and_undo(data, changes, root, folder / "temp" / "change.patch")
        finally:
            shutil.rmtree(long_path(root), onerror=_unlock)


def _build(root):
    for name, content in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    if os.name != "nt":
        (root / "way-out").symlink_to(root.parent)


def _unlock(action, path, _):
    os.chmod(path, stat.S_IRWXU)  # Git's objects are read-only, which stops Windows
    action(path)


def _apply_and_undo(data, changes, root, file):
    file.write_bytes(data)
    before = snapshot(root)
    if _nova(root, "apply", "--patch", file) == 0:
        for change in changes:
            path = long_path(root / change.path)
            assert (path.read_bytes() if path.is_file() else None) == change.after, change.path
        assert _nova(root, "undo") == 0
    assert snapshot(root) == before


def _nova(root, *words):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        return run([*map(str, words), "--yes", "--project", str(root)])
