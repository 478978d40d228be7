"""A clone's files of rules: an ignore file, and an `.editorconfig`."""

from nova_core.project.files import ProjectFiles

FILES = ("a.py", "src/b c.txt", "src/deep/[x].md", "build/out.js", "n7.cs", ".env")
SEEDS = [
    "build/\n*.txt\n!src/*.txt\n/a.py\n**/deep/**\n\\#x\n[[:alpha:]]?.[a-z]s\n",
    "src\\deep\\\n.\\build\n!.env\n*.{py,md}  \n# why\n",
    "root = true\n[*]\ncharset = utf-8\n[*.{py,txt}]\ncharset = latin1 ; old\n",
    "[src/**.md]\ncharset: utf-16le\n[n{1..9}.cs]\ncharset = utf-8-bom\n[[!a]?]\ncharset=unset\n",
]
TOKENS = ["**", "*", "?", "[", "[!", "[^", "[:", ":]", "{", "..", "}", "!", "../", "\ncharset = "]


def check(data, folder):
    root = folder / "project"
    for name in FILES:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"x\n")
    for name in (".gitignore", ".editorconfig"):
        (root / name).write_bytes(data)
    files = ProjectFiles(root, warn=lambda _: None)
    listed = files.paths()
    assert ".env" not in listed
    for name in FILES:
        assert (files.why(name) is None) == (name in listed), name
        files.forms.encodings.of(name, b"")
