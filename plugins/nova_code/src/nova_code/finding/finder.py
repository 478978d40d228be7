"""The index gives a shortlist of files, whose pieces are ranked, linked and fitted to the room."""

import re
from collections.abc import Iterable
from itertools import accumulate

from nova_code.finding import links, ranking
from nova_code.finding.choosing import HEADING, choose
from nova_code.finding.clues import clues
from nova_code.finding.evidence import gather
from nova_code.finding.index import Index, defining, text_of
from nova_code.finding.outlines import outline, with_comments
from nova_code.finding.pieces import File
from nova_code.finding.roles import is_code, is_main_code
from nova_code.finding.shortlist import Shortlist
from nova_code.finding.words import terms_of
from nova_code.worker import Worker
from nova_core.api import CodeFinder, Excerpt, Workspace

_FILES_READ, _BYTES_READ = 24, 1_200_000
_LINKED_FILES_READ, _LINKED_BYTES_READ = 4, 200_000
_BYTES_READ_FOR_A_NAME = 5_000_000


class Finder(CodeFinder):
    name = "code"

    def __init__(self) -> None:
        self._worker = Worker()

    def likely(self, workspace: Workspace, task: str, characters: int) -> list[Excerpt]:
        index = Index(workspace)
        files = self._ranked(workspace, index, task)
        chosen = choose(files, characters)
        code = [path for path in index.sizes if is_code(path)] or list(index.sizes)
        if sum(index.sizes[path] + HEADING + len(path) for path in code) > characters:
            return chosen
        # The other files may not all fit, so the likely parts of them come first.
        labels = {excerpt.path: excerpt.label for excerpt in reversed(chosen)}
        paths = [*(x.path for x in chosen if x.path in code), *code]
        rest = sorted(index.sizes.keys() - set(code), key=lambda x: (index.sizes[x], x))
        return [
            *_whole(workspace, paths, labels),
            *(excerpt for excerpt in chosen if excerpt.path not in code),
            *_whole(workspace, _within(rest, index, characters), labels),
        ]

    def outline(self, path: str, text: str) -> list[Excerpt]:
        found = outline(self._worker, path, text)
        return [Excerpt(path, x.first, x.last, f"{x.kind} {x.name}") for x in found]

    def definitions(self, workspace: Workspace, name: str) -> list[Excerpt]:
        parts = re.findall(r"[\w$]+[?!]?", name.partition("(")[0])
        if not parts:
            return []
        index, exact, loose = Index(workspace), list[Excerpt](), list[Excerpt]()
        for path in _within(_having(index, parts), index, _BYTES_READ_FOR_A_NAME):
            text = text_of(workspace, path)
            for each in outline(self._worker, path, text) if parts[-1] in text else ():
                names = each.name.split(".")
                if names[-1] == parts[-1] and {*parts} <= {*names, *re.split("[/.]", path)}:
                    first = with_comments(text.split("\n"), each.first)
                    found = loose if each.kind == "value" else exact
                    found.append(Excerpt(path, first, each.last, f"{each.kind} {each.name}"))
        return exact or loose

    def _ranked(self, workspace: Workspace, index: Index, task: str) -> list[File]:
        found = clues(task, list(index.sizes))
        shortlist = Shortlist(index, found)
        paths = _within(shortlist.best()[:_FILES_READ], index, _BYTES_READ)
        files = [self._read(workspace, path) for path in paths]
        gather(files, found, shortlist)
        seeds = ranking.seeds(files)
        linked = [x for x in links.further_files(seeds, index, shortlist.main) if x not in paths]
        for path in _within(linked[:_LINKED_FILES_READ], index, _LINKED_BYTES_READ):
            files.append(self._read(workspace, path))
        gather(files, found, shortlist)
        links.follow(seeds, files)
        return files

    def _read(self, workspace: Workspace, path: str) -> File:
        text = text_of(workspace, path)
        return File(path, text, outline(self._worker, path, text) if is_code(path) else [])


def _within(paths: list[str], index: Index, size: int) -> list[str]:
    """The first of these files, up to the one that reaches `size` bytes in all."""
    before = accumulate((index.sizes[path] for path in paths), initial=0)
    return [path for path, used in zip(paths, before, strict=False) if used < size]


def _whole(workspace: Workspace, paths: Iterable[str], labels: dict[str, str]) -> list[Excerpt]:
    return [
        Excerpt(path, 1, text.count("\n", 0, -1) + 1, labels.get(path, "the project is small"))
        for path in dict.fromkeys(paths)
        if (text := text_of(workspace, path))
    ]


def _having(index: Index, parts: list[str]) -> list[str]:
    """The files that may define a dotted name, likeliest first."""
    own, holder = terms_of(parts[-1])[-1:], terms_of("".join(parts[-2:-1]))[-1:]
    counts = index.counts([*own, *holder, defining(parts[-1])])
    return sorted(
        filter(is_code, counts[own[0]] | counts[defining(parts[-1])] if own else index.sizes),
        key=lambda path: (
            path not in counts[defining(parts[-1])],
            any(path not in counts[term] for term in holder),
            not is_main_code(path),
            path,
        ),
    )
