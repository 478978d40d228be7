"""Where a file is declared. In Rust a new one is no part of the program until it is listed too."""

import re
from collections.abc import Callable, Container
from posixpath import dirname

from nova_code.finding.pieces import File, Piece
from nova_code.finding.roles import module_name, module_path

_DECLARATION = re.compile(r"\bmod (\w+);")


def list_of_modules(path: str, paths: Container[str], read: Callable[[str], File]) -> list[Piece]:
    """The declarations of this file and of those beside it."""
    if not path.endswith(".rs"):
        return []
    folder = dirname(module_path(path))
    parents = (f"{folder}/mod.rs", f"{folder}.rs", f"{folder}/lib.rs", f"{folder}/main.rs")
    for parent in (read(x) for x in parents if x in paths):
        if module_name(path) in _DECLARATION.findall(parent.text):
            return [x for x in parent.pieces if _DECLARATION.search(x.code) and not x.is_test]
    return []
