"""A path on the first line, and an ignore file after it. The guard and the walk must agree."""

import ntpath
import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from nova_core.errors import PathRefused
from nova_core.project.files import ProjectFiles, governs_nova
from nova_core.project.nearby import near_matches
from nova_core.visibility.paths import normalize

OPEN = ["app.py", "src/a.py", "src/deep/b c.txt", "build/out.js", "\xe9/B.c", "log/keep"]
CLOSED = [".env", "src/id_rsa", "src/.git/config", "node_modules/x.js", ".nova_agents/log"]
RULES = (
    "*.py\n!src/a.py\n/log/*\n!log/keep\n**/deep/\n[a-c][[:alpha:]]*\n\\#x\\ \n# note\n!build/\n"
)
SEEDS = [
    *OPEN,
    *CLOSED,
    *(f"{path}\n{RULES}" for path in OPEN[:3]),
    *(f"{path}\n!*\n!**/.env\n" for path in ("src\\new.py", "./src//a.py", "../x", "way-out/x")),
]
TOKENS = [
    *("..", "../", "./", "~/", "C:", "::$DATA", "GIT~1", ".GIT", ".g\u200cit", ".env", "way-out/"),
    *("nul", "COM\xb9", "conin$", "src/", "e\u0301", "\u212a", "\u017f", "\uff0e", "\uff0f"),
    *("**", "**/", "/**", "*a", "?", "[!", "[^", "[a-", "[:digit:]", "[z-a]", "!", "\\ "),
]


def check(data, folder):
    root = folder / "project"
    first, _, rules = data.partition(b"\n")
    raw = first.decode(errors="surrogateescape")
    files = _project(root, rules)
    listed = files.paths()
    governs_nova(raw)
    files.is_folder(raw)
    with suppress(PathRefused):
        _assert_inside(root, files.protected(raw))
    path = files.resolve(raw)
    _assert_inside(root, root / path)
    assert normalize(path) == files.resolve(path) == path
    assert ntpath.normpath(f"C:\\root\\{path}") == "C:\\root\\" + path.replace("/", "\\")
    near_matches(listed, path)
    assert files.read(path, 1_000_000) is None or path in listed


@lru_cache(16)  # a walk costs as much as fifty paths
def _project(root, rules):
    if not (root / "app.py").exists():
        _build(root)
    (root / ".gitignore").write_bytes(rules)
    (root / ".novaignore").write_bytes(rules[len(rules) // 2 :])
    exclude = rules.decode(errors="replace").split("\n")[:1]
    files = ProjectFiles(root, exclude=[(root, exclude)], warn=lambda _: None)
    listed = files.paths()
    assert not set(listed) & set(CLOSED)
    assert [path for path in OPEN if path in listed] == [p for p in OPEN if not files.why(p)]
    return files


def _build(root):
    for name in (*OPEN, *CLOSED):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"x\n")
    if os.name != "nt":
        (root / "way-out").symlink_to(root.parent)


def _assert_inside(root, path):
    real = Path(os.path.realpath(path).removeprefix("\\\\?\\"))
    assert root.resolve() in real.parents
    assert not {".git", ".env", ".nova_agents"} & {step.lower() for step in real.parts}
