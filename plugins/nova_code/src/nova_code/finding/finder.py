"""The index gives a shortlist of files, whose pieces are ranked, linked and fitted to the room."""

import re
from collections.abc import Iterator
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

_FILES_READ = 24
_LINKED_FILES_READ = 4
_MOST_BYTES_READ = 1_500_000
_FILES_FOR_A_NAME = 100


class Finder(CodeFinder):
    name = "code"

    def __init__(self) -> None:
        self._worker = Worker()

    def likely(self, workspace: Workspace, task: str, characters: int) -> list[Excerpt]:
        index = Index(workspace)
        return choose(self._ranked(workspace, index, task), characters)

    def outline(self, path: str, text: str) -> list[Excerpt]:
        found = outline(self._worker, path, text)
        return [Excerpt(path, x.first, x.last, f"{x.kind} {x.name}") for x in found]

    def _ranked(self, workspace: Workspace, index: Index, task: str) -> list[File]:
        found = clues(task, list(index.sizes))
        shortlist = Shortlist(index, found)
        paths = shortlist.best(_FILES_READ)
        files = [self._read(workspace, path) for path in paths]
        gather(files, found, shortlist)
        seeds = ranking.seeds(files)
        further = [x for x in links.further_files(seeds, index, shortlist.main) if x not in paths]
        files += [self._read(workspace, path) for path in further[:_LINKED_FILES_READ]]
        gather(files, found, shortlist)
        links.follow(seeds, files)
        return files

    def _read(self, workspace: Workspace, path: str) -> File:
        text = text_of(workspace, path)
        return File(path, text, outline(self._worker, path, text) if is_code(path) else [])
