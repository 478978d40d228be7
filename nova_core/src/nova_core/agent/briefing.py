"""The start of a chat: the protocol, the project's own instructions and its tree."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from nova_core.agent.runtime import Runtime
from nova_core.errors import NovaError
from nova_core.outbound.gate import Cleared, Gate
from nova_core.project.tree import TREE_LEGEND, render_tree
from nova_core.protocol import prompts
from nova_core.protocol.segments import Segment
from nova_core.state.folder import CONTEXT_TEMPLATE, NAME
from nova_core.system.files import long_path, read_text
from nova_core.system.text import decode_text

CONTEXT = "project-context.md"
_TREE_HEADING = f"The project's files. {TREE_LEGEND}"
_LEAST_TREE = 300
_FRAME = 120  # room for a heading and a fence
_MOST_NAMED = 20
_MOST_MEASURED = 5000
_LARGE_BYTES = 45_000
_NOT_SOURCE = {
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".webp",
    ".ico",
    ".svg",
    ".pdf",
    ".zip",
    ".gz",
    ".ttf",
    ".woff2",
    ".lock",
}


def weight(parts: list[Cleared]) -> int:
    return sum(len(part.text) + 2 for part in parts)


def brief(runtime: Runtime, gate: Gate, states: Collection[str], budget: int) -> list[Cleared]:
    """The protocol always goes whole. The rest is cut to `budget` characters in all."""
    config = runtime.config
    opening = prompts.opening(
        states,
        max_files=config.protocol.max_files_per_request,
        shell=runtime.shell.describe(),
        tests=bool(config.tests),
    )
    parts = [gate.words(opening)]
    paths = runtime.files.paths()
    room = budget - weight(parts)
    for_tree = (
        min(len(render_tree(paths, max(room, _LEAST_TREE))), room * 2 // 5)
        + 2 * _FRAME
        + len(_TREE_HEADING)
    )
    parts += _instructions(runtime, gate, room - for_tree)
    if "NEED_FILES" in states:
        large = [gate.words(prompts.large_files(sizes))] if (sizes := _large(runtime)) else []
        budget -= weight(large)
        tree = render_tree(
            paths, max(budget - weight(parts) - _FRAME - len(_TREE_HEADING), _LEAST_TREE)
        )
        parts.append(gate.output("tree", tree).below(gate.words(_TREE_HEADING), fence=True))
        parts += large
    return parts


def _large(runtime: Runtime) -> list[tuple[int, str]]:
    """The biggest files that a model might ask for whole, unaware of the cost."""
    paths, sizes = runtime.files.paths(), []
    for path in paths if len(paths) <= _MOST_MEASURED else ():
        with suppress(OSError):
            size = long_path(runtime.root / path).lstat().st_size
            if size > _LARGE_BYTES and PurePosixPath(path).suffix.lower() not in _NOT_SOURCE:
                sizes.append((size, path))
    return sorted(sizes, reverse=True)[:_MOST_NAMED]


def _instructions(runtime: Runtime, gate: Gate, room: int) -> list[Cleared]:
    parts: list[Cleared] = []
    left_out = []
    pages = list(_pages(runtime))
    for index, (path, heading, text) in enumerate(pages):
        # A long page leaves the later ones up to half of the room.
        later = sum(len(page[2]) + _FRAME for page in pages[index + 1 :])
        free = room - weight(parts)
        share = free - min(later, free // 2) - _FRAME - len(path)
        if share < min(len(text), _FRAME):
            left_out.append(path)
        elif (cleared := gate.writing("context", text, path)) is not None:
            shown = cleared.excerpt(_beginning(cleared.text, share))
            note = "" if shown.text == cleared.text else " (cut to fit)"
            parts.append(shown.below(gate.words(f"{heading}{note}:"), fence=True))
    if left_out:
        runtime.ui.notice(f"Left out for lack of room: {', '.join(left_out)}")
    if named := [path for path in left_out if not path.startswith(NAME)][:_MOST_NAMED]:
        parts.append(gate.words(f"More instructions, to ask for if they apply: {', '.join(named)}"))
    return parts


def _beginning(text: str, size: int) -> Segment:
    end = len(text) if len(text) <= size else text.rfind("\n", 0, size) + 1 or size
    return Segment(0, end, 1, text.count("\n", 0, end - 1) + 1)


def _pages(runtime: Runtime) -> Iterator[tuple[str, str, str]]:
    """Each page's path, heading and text, the nearest to the root first."""
    context = runtime.state.path(CONTEXT)
    text = read_text(context) if context.is_file() else ""
    if text.strip() not in ("", CONTEXT_TEMPLATE.strip()):
        yield f"{NAME}/{CONTEXT}", f"{CONTEXT}, the user's notes on the project", text
    found = [path for path in runtime.files.paths() if path[-9:].lower() == "agents.md"]
    for path in sorted(found, key=lambda each: each.count("/")):
        if PurePosixPath(path).name.lower() != "agents.md":
            continue
        try:
            data = runtime.files.read(path, runtime.config.protocol.max_file_size_bytes)
            text = decode_text(data or b"")
        except NovaError as error:
            runtime.ui.notice(f"{path} is not sent: {error}")
            continue
        if text.strip():
            yield path, f"{path}, to follow in its folder unless the task says otherwise", text
