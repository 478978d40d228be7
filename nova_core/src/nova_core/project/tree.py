"""Listings for a model: one line a folder, spelled from the root, so that paths come out exact.

./: README.md "my notes.txt" data/<1200>
src/app/: cli.py core.py <+310 more files>
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from nova_core.project.nearby import near_matches

__all__ = ["TREE_LEGEND", "near_matches", "render_tree"]

TREE_LEGEND = (
    "Each line is `folder/: names`; a path is the folder plus a name."
    " `name/<N>` is a folded folder of N files: ask for it to get its listing."
)
_TURN = 60  # entries that a folder lists before the folders one level down have their turn


@dataclass(eq=False)
class _Folder:
    path: str
    files: list[str] = field(default_factory=list)
    folders: list["_Folder"] = field(default_factory=list)
    total: int = 0
    listed: int = 0  # how many entries are listed so far, folders first
    covered: int = 0  # how many files the listed entries hold


def render_tree(paths: Sequence[str], budget: int | None = None, folder: str = "") -> str:
    """List the paths beneath `folder`, folding what does not fit into `budget` characters."""
    prefix = "".join(f"{n}/" for n in folder.replace("\\", "/").split("/") if n not in ("", "."))
    folders = _group(paths, prefix)
    whole = "\n".join(
        " ".join([_heading(folders[path]), *map(_quoted, folders[path].files)])
        for path in sorted(folders)
        if folders[path].files
    )
    if budget is None or len(whole) <= budget:
        return whole
    top = _link(folders, prefix)
    if len(_heading(top) + _rest(top.total)) > budget:
        count = f"<{top.total} files>"
        return count if len(count) <= budget else ""
    _unfold(top, budget)
    return "\n".join(line for _, line in sorted(_lines(top)))


def _group(paths: Sequence[str], prefix: str) -> dict[str, _Folder]:
    folders = {prefix: _Folder(prefix)}
    for path in sorted(paths):
        if path.startswith(prefix):
            cut = path.rfind("/") + 1
            parent = path[:cut]
            if parent not in folders:
                folders[parent] = _Folder(parent)
            folders[parent].files.append(path[cut:])
    return folders


def _link(folders: dict[str, _Folder], prefix: str) -> _Folder:
    """Join the folders into a tree, skipping any whose only entry is another folder."""
    for path in list(folders):
        while (path := _parent(path)) not in folders and len(path) > len(prefix):
            folders[path] = _Folder(path)
    for path in sorted(folders, reverse=True):
        folder = folders[path]
        folder.folders.reverse()
        folder.total += len(folder.files)
        if path != prefix:
            parent = folders[_parent(path)]
            parent.total += folder.total
            passing = not folder.files and len(folder.folders) == 1
            parent.folders.append(folder.folders[0] if passing else folder)
    return folders[prefix]


def _parent(path: str) -> str:
    return path[: path.rfind("/", 0, -1) + 1]


def _unfold(top: _Folder, budget: int) -> None:
    """List entries while they fit: shallow before deep, small before large."""
    spare = budget - len(_heading(top) + _rest(top.total))
    turns = [(0, top.total, top.path, top, 0)]
    while turns:
        level, _, _, folder, opening = heapq.heappop(turns)
        before = folder.listed
        cost = _extend(folder, spare - opening)
        if folder.listed == before:
            continue
        spare -= opening + cost
        for child in folder.folders[before : folder.listed]:
            line = f"\n{_heading(child)}{_rest(child.total)}"
            extra = len(line) - len(_folded(folder, child)) - 1
            later = 3 if child.path.startswith(".", len(folder.path)) else 1  # dot folders wait
            heapq.heappush(turns, (level + later, child.total, child.path, child, extra))
        if folder.covered < folder.total:
            heapq.heappush(turns, (level + 1, folder.total, folder.path, folder, 0))


def _extend(folder: _Folder, spare: int) -> int:
    """List up to `_TURN` more entries within `spare` characters, and return how many it used."""
    children = len(folder.folders)
    covered = folder.covered
    length = -len(_rest(folder.total - covered))
    cost = 0
    for at in range(folder.listed, min(folder.listed + _TURN, children + len(folder.files))):
        if at < children:
            length += 1 + len(_folded(folder, folder.folders[at]))
            covered += folder.folders[at].total
        else:
            length += 1 + len(_quoted(folder.files[at - children]))
            covered += 1
        if (needed := length + len(_rest(folder.total - covered))) <= spare:
            folder.listed, folder.covered, cost = at + 1, covered, needed
    return cost


def _lines(top: _Folder) -> Iterator[tuple[str, str]]:
    pending = [top]
    while pending:
        folder = pending.pop()
        children = folder.folders[: folder.listed]
        pending += [child for child in children if child.listed]
        words = [_quoted(name) for name in folder.files[: folder.listed - len(children)]]
        words += [_folded(folder, child) for child in children if not child.listed]
        rest = _rest(folder.total - folder.covered)
        if words or rest:
            yield folder.path, " ".join([_heading(folder), *words]) + rest


def _heading(folder: _Folder) -> str:
    return _quoted(folder.path or "./") + ":"


def _folded(parent: _Folder, child: _Folder) -> str:
    return f"{_quoted(child.path[len(parent.path) :])}<{child.total}>"


def _rest(count: int) -> str:
    return f" <+{count} more files>" if count else ""


def _quoted(name: str) -> str:
    # The guard keeps " < > and : out of names, so nothing needs escaping.
    return f'"{name}"' if " " in name or not name.isprintable() else name
