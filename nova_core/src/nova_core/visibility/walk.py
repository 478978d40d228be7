"""The walk over a project: names only, no link followed, no hidden folder opened."""

import os
import re
import sys
from collections.abc import Callable, Container
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from nova_core.system.files import is_link, long_path
from nova_core.visibility.globs import FOLDER
from nova_core.visibility.layers import MARKS, Hidden, Scope, Visibility
from nova_core.visibility.paths import MAX_PATH, name_fault, printable, surely_portable

_MARKED = re.compile(f"/(?:{'|'.join(re.escape(mark.lower()) for mark in MARKS)})/")


class Listing(NamedTuple):
    """The visible files, sorted, and the outermost hidden folders that may hold code."""

    paths: list[str]
    hidden_folders: dict[str, Hidden]
    with_links: tuple[str, ...] = ()
    """The folders that hold a visible file, and something that may be a link."""


def walk(
    root: Path,
    visibility: Visibility,
    warn: Callable[[str], None],
    only: Container[str] | None = None,
    visit: Callable[[str, list[str]], None] = lambda folder, names: None,
) -> Listing:
    """List a project. `only` holds the folders to enter, each ending with a slash.

    `visit` is given each folder that is entered, and the names of its visible files.
    """
    found: list[str] = []
    passed: dict[str, Hidden] = {}
    refused: list[str] = []
    with_links: list[str] = []
    pending: list[tuple[str, Scope, str, Hidden | None]] = [("", visibility.root_scope, "", None)]
    start = os.path.join(root, "")
    while pending:
        folder, scope, name, why = pending.pop()
        try:
            entries, more_there = _list(start + folder)
        except OSError as error:
            warn(f"Can't list {printable(folder or './')}: {error.strerror}. It is left out.")
            continue
        joined = f"/{'/'.join(entries)}/"
        has_folders = FOLDER in joined
        names = (joined.replace(FOLDER, "") if has_folders else joined).lower()
        if folder:
            marked = more_there or bool(_MARKED.search(names))
            outer, scope = scope, visibility.enter(scope, name, why, marked=marked)
            if scope.inherited and not outer.inherited:
                passed[folder] = scope.inherited
        if len(folder) > MAX_PATH - 256 or not surely_portable(names):
            entries = _guarded(folder, entries, refused)
        hidden = visibility.hidden(scope, entries) if entries else {}
        folders = [each for each in entries if each[-1] == FOLDER] if has_folders else []
        shown = [*filterfalse({*hidden, *folders}.__contains__, entries)]
        visit(folder, shown)
        with_links += [folder] if more_there and shown else []
        found += [folder + each for each in shown]
        for entry in folders:
            name, why = entry[:-1], hidden.get(entry)
            wanted = only is None or f"{folder}{name}/" in only
            if wanted and (why is None or visibility.leads_on(scope, name, why)):
                pending.append((f"{folder}{name}/", scope, name, why))
            elif why and not scope.inherited:
                passed[f"{folder}{name}/"] = why
    if refused:
        more = f" The same goes for {len(refused) - 1:,} more." if len(refused) > 1 else ""
        warn(min(refused) + more)
    found.sort()
    with_code = {folder: why for folder, why in passed.items() if why.may_hold_code}
    return Listing(found, with_code, tuple(with_links))


def _list(folder: str) -> tuple[list[str], bool]:
    """Regular files and real folders, and whether there is anything else, such as a link.

    A tab in a name becomes a NUL, which the guard refuses.
    """
    entries = []
    more_there = False
    with os.scandir(long_path(Path(folder)) if sys.platform == "win32" else folder) as listing:
        for entry in listing:
            name = entry.name
            if FOLDER in name:
                name = name.replace(FOLDER, "\0")
            if entry.is_file(follow_symlinks=False):
                entries.append(name)
            elif entry.is_dir(follow_symlinks=False) and not _is_junction(entry):
                entries.append(name + FOLDER)
            else:
                more_there = True
    return entries, more_there


def _is_junction(entry: os.DirEntry[str]) -> bool:
    return sys.platform == "win32" and is_link(entry.stat(follow_symlinks=False))


def _guarded(folder: str, entries: list[str], refused: list[str]) -> list[str]:
    passed = []
    for entry in entries:
        name = entry.removesuffix(FOLDER)
        fault = "its path is too long" if len(folder + name) > MAX_PATH else name_fault(name)
        if fault:
            refused.append(f"{printable(folder + name)} is left out: {fault}.")
        else:
            passed.append(entry)
    return passed
