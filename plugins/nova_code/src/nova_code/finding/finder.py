"""The code finder: likely code for a task, a file's outline, and a name's definitions."""

import re
from collections.abc import Iterable
from functools import partial

from nova_code.finding.choosing import HEADING
from nova_code.finding.index import Index, defining, text_of
from nova_code.finding.inquiry import Inquiry
from nova_code.finding.outlines import CASE, SUITE, outline, with_comments
from nova_code.finding.pieces import File
from nova_code.finding.roles import is_code, is_main_code, is_test
from nova_code.finding.words import terms_of
from nova_code.worker import Worker
from nova_core.api import CodeFinder, Excerpt, Workspace

_BYTES_READ_FOR_A_NAME = 5_000_000
_SMALL_PROJECT = 20_000


class Finder(CodeFinder):
    name = "code"

    def __init__(self) -> None:
        self._worker = Worker()

    def likely(self, workspace: Workspace, task: str, characters: int) -> list[Excerpt]:
        index = Index(workspace)
        index.add_named(workspace, task)
        chosen = Inquiry(index, task, partial(self._read, workspace)).excerpts(characters)
        code = [path for path in index.sizes if is_code(path)] or list(index.sizes)
        spare = min(characters, _SMALL_PROJECT)
        if (spare := spare - sum(index.sizes[path] + HEADING + len(path) for path in code)) < 0:
            return chosen
        rest = sorted(index.sizes.keys() - set(code), key=lambda x: (index.sizes[x], x))
        rest = [path for path in index.within(rest, spare) if index.sizes[path] <= spare]
        return [*chosen, *_whole(workspace, [*code, *rest])]

    def likely_in(self, workspace: Workspace, task: str, path: str) -> list[Excerpt]:
        index = Index(workspace)
        if path not in index.sizes:
            return []
        return Inquiry(index, task, partial(self._read, workspace), [path]).parts(path)

    def outline(self, path: str, text: str) -> list[Excerpt]:
        found = outline(self._worker, path, text)
        return [Excerpt(path, x.first, x.last, f"{x.kind} {x.name}") for x in found]

    def definitions(self, workspace: Workspace, name: str) -> list[Excerpt]:
        parts = re.findall(r"[\w$]+[?!]?", name.partition("(")[0])
        if not parts:
            return []
        index, exact, loose = Index(workspace), list[Excerpt](), list[Excerpt]()
        for path in index.within(_having(index, parts), _BYTES_READ_FOR_A_NAME):
            text = text_of(workspace, path)
            for each in outline(self._worker, path, text) if parts[-1] in text else ():
                names = each.name.split(".")
                if each.kind == SUITE or (each.kind == CASE and "_" not in names[-1]):
                    continue  # It only bears the name of what it tests.
                if names[-1] == parts[-1] and {*parts} <= {*names, *re.split("[/.]", path)}:
                    first = with_comments(text.split("\n"), each.first)
                    found = loose if each.kind == "value" else exact
                    found.append(Excerpt(path, first, each.last, f"{each.kind} {each.name}"))
        return exact or loose

    def _read(self, workspace: Workspace, path: str, is_aside: bool) -> File:
        text = text_of(workspace, path)
        definitions = outline(self._worker, path, text) if is_code(path) else []
        return File(path, text, definitions, is_aside and is_test(path))


def _whole(workspace: Workspace, paths: Iterable[str]) -> list[Excerpt]:
    return [
        Excerpt(path, 1, text.count("\n", 0, -1) + 1, "the project is small")
        for path in paths
        if (text := text_of(workspace, path))
    ]


def _having(index: Index, parts: list[str]) -> list[str]:
    """The files that may define a dotted name, likeliest first."""
    own, definers = terms_of(parts[-1])[-1:], index.having(defining(parts[-1]))
    holders = [index.having(term) for term in terms_of("".join(parts[-2:-1]))[-1:]]
    return sorted(
        filter(is_code, index.having(own[0]) | definers if own else index.sizes),
        key=lambda path: (
            path not in definers,
            any(path not in files for files in holders),
            not is_main_code(path),
            path,
        ),
    )
