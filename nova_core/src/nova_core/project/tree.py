"""Listings for a model: one line a folder, spelled from the root, so that paths come out exact.

./: README.md "my notes.txt" data/<1200>
src/app/: cli.py core.py <+310 more files>
"""

import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

TREE_LEGEND = (
    "Each line is `folder/: names`; a path is the folder plus a name."
    " `name/<N>` is a folded folder of N files: ask for it to get its listing."
)
_TURN = 60  # entries that a folder lists before the folders one level down have their turn
_HEAD_START = 3  # turns that a near folder has before any other
_MINOR_WAIT = 4  # levels by which a minor folder counts as deeper
_MINOR = re.compile(
    r"(?:^|/)(?:(?:\w+[_.-])?tests?|__\w+__|specs?|e2e|testdata|fixtures|locales?|i18n|l10n|lang"
    r"|translations|assets|static|images?|img|icons|fonts)/"
    r"|(?:^|/)test_[^/]*$|[._-](?:test|spec)\.\w+$|[.-]lock(?:\.\w+)?$"
    r"|\.(?:po|mo|pot|xlf|resx|png|jpe?g|gif|webp|ico|svg|ttf|otf|woff2?|mp[34]|snap|map|min\.\w+)$",
    re.IGNORECASE,
)


@dataclass(eq=False)
class _Folder:
    path: str
    files: list[str] = field(default_factory=list)
    folders: list["_Folder"] = field(default_factory=list)
    total: int = 0
    listed: int = 0  # how many entries are listed so far, folders first
    covered: int = 0  # how many files the listed entries hold


def is_minor(path: str) -> bool:
    """Whether a file or folder is a test, a translation or an asset, rather than the program."""
    return bool(_MINOR.search(path))


def render_tree(
    paths: Sequence[str], budget: int | None = None, folder: str = "", near: Sequence[str] = ()
) -> str:
    """List the paths beneath `folder`, folding what does not fit into `budget` characters.

    The folders of the `near` files open first, above all the first one's, and minor folders last.
    """
    prefix = "".join(f"{n}/" for n in folder.replace("\\", "/").split("/") if n not in ("", "."))
    folders = _group(paths, prefix)
    # Where the bare names are over budget, the whole listing need not be written out to know.
    if budget is None or sum(sum(map(len, each.files)) for each in folders.values()) <= budget:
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
    _unfold(top, budget, near)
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


def _unfold(top: _Folder, budget: int, near: Sequence[str]) -> None:
    """List entries while they fit: near before far, shallow before deep, small before large."""
    holding = {path[: path.rfind("/") + 1] for path in near}
    leading = {path[: at + 1] for path in holding for at, each in enumerate(path) if each == "/"}
    spare = budget - len(_heading(top) + _rest(top.total))
    nearest = near[0] if near else ""
    turns = [(False, 0, top.total, top.path, top, 0)]
    while turns:
        _, level, _, _, folder, opening = heapq.heappop(turns)
        if not (before := folder.listed):
            if spare < opening:
                continue
            folder.files.sort(key=lambda name: is_minor(name) or name.startswith("."))
            folder.folders.sort(key=lambda child: child.path not in leading)
        cost = _extend(folder, spare - opening)
        if folder.listed == before:
            continue
        spare -= opening + cost
        # A minor folder that opened early, for a near file, passes that on to no other child.
        own_level = level if level >= 0 else _MINOR_WAIT * is_minor(folder.path)
        for child in folder.folders[before : folder.listed]:
            line = f"\n{_heading(child)}{_rest(child.total)}"
            extra = len(line) - len(_folded(folder, child)) - 1
            turn = own_level + _wait(child.path[len(folder.path) :])
            if child.path in leading:
                turn = -_HEAD_START if child.path in holding else -1
            may_wait = not nearest.startswith(child.path)
            heapq.heappush(turns, (may_wait, turn, child.total, child.path, child, extra))
        if folder.covered < folder.total:
            later = 1 + _MINOR_WAIT * (level == -1 and is_minor(folder.path))
            heapq.heappush(turns, (True, level + later, folder.total, folder.path, folder, 0))


def _wait(name: str) -> int:
    """How many levels after its parent a folder has its turn."""
    return 1 + _MINOR_WAIT * is_minor(name) + 2 * name.startswith(".")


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
