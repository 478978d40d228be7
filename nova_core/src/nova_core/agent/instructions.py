"""The `AGENTS.md` files that apply to a project."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from nova_core.config.outer import outer_folders
from nova_core.errors import NovaError
from nova_core.project.files import ProjectFiles

NAME = "AGENTS.md"


def instructions(
    files: ProjectFiles, limit: int, warn: Callable[[str], None]
) -> Iterator[tuple[str, str, str]]:
    """Each page's path, the path of the file that holds its text, and the text. Outermost first."""
    outer, given = outer_folders(files.root), set()
    whole = files.seen_from(outer[0]) if outer else files
    pages = [(whole, folder / NAME) for folder in outer if os.path.lexists(folder / NAME)]
    for view, page in [*pages, *((files, files.root / path) for path in _pages_in(files))]:
        try:
            if page.is_symlink() or not view.why(_relative(page, view.root)):
                source, text = _read(view, whole, page, limit)
                if text.strip() and source not in given:
                    given.add(source)
                    yield _relative(page, files.root), _relative(source, files.root), text
        except NovaError as error:
            warn(f"{_relative(page, files.root)} is not sent: {error}")


def _pages_in(files: ProjectFiles) -> list[str]:
    """The listing holds no links, so the folders that have some are asked."""
    paths = files.paths()
    listed = [path for path in paths if f"/{path[-10:]}".lower().endswith(f"/{NAME.lower()}")]
    folders = {"", *files.listing().with_links}
    links = [f + NAME for f in folders if os.path.islink(os.path.join(files.root, f, NAME))]
    return sorted(listed + links, key=lambda path: (path.count("/"), path))


def _read(view: ProjectFiles, whole: ProjectFiles, page: Path, limit: int) -> tuple[Path, str]:
    def text_of(file: Path) -> str:
        reader = view if file.is_relative_to(view.root) else whole
        if not file.is_relative_to(reader.root):
            raise NovaError("it links to a file outside the project.")
        if (data := reader.read(_relative(file, reader.root), limit)) is None:
            raise NovaError("it links to a file that does not exist.")
        return reader.forms.source_text(_relative(file, reader.root), data)

    text = text_of(source := Path(os.path.realpath(page)))
    # Where Git can't make links, as is usual on Windows, it writes the target's path instead.
    if text and not any(map(str.isspace, text)) and os.path.isfile(page.parent / text):
        text = text_of(source := Path(os.path.realpath(page.parent / text)))
    return source, text


def _relative(path: Path, start: Path) -> str:
    return Path(os.path.relpath(path, start)).as_posix()
