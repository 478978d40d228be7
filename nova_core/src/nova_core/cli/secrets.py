"""`secrets scan`."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from nova_core.api.options import pass_project
from nova_core.app.project import Project
from nova_core.cli.reporting import json_option
from nova_core.contracts.events import Trouble
from nova_core.errors import NovaError
from nova_core.masking import allow_comments
from nova_core.project.files import MAX_FILE_BYTES
from nova_core.system.display import counted
from nova_core.system.files import is_link
from nova_core.visibility.built_in_rules import STORES
from nova_core.visibility.paths import read_regular


@click.group()
def secrets() -> None:
    pass


@secrets.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@json_option
@pass_project
def scan(app: Project, paths: Sequence[Path], as_json: bool) -> None:
    """Name each suspected secret's file, line and kind. Exit 1 if there is one.

    A named folder is scanned whole, but for the folders of version control and of Nova.
    With no PATH, the files that a model may ask for are.

    With --json it prints one object a line, with `file`, `line` and `kind`.
    """
    for path in paths:
        if not path.exists():
            raise NovaError(f"{path} does not exist. Name a file or a folder.")
    named = [file for path in paths for file in _files(app, path.resolve())]
    files = named if paths else [app.root / path for path in app.files.paths()]
    count = 0
    for file in dict.fromkeys(files):
        inside = file.is_relative_to(app.root)
        name = file.relative_to(app.root).as_posix() if inside else file.name
        hits = app.secrets.detect(text := _text(app, file, name), name)
        if hits and app.secrets.disregards_comments_in(text):
            app.ui.report(Trouble(allow_comments.UNTRUSTED))
        for line, kind in {hit.line: hit.kind for hit in hits}.items():
            row = {"file": _from_here(file), "line": line, "kind": kind}
            app.person.show(json.dumps(row) if as_json else "{file}:{line}: {kind}".format(**row))
            count += 1
    app.person.tell(f"{counted(count, 'suspected secret')} in {counted(len(files), 'file')}.")
    click.get_current_context().exit(1 if count else 0)


def _files(app: Project, path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    try:
        children = sorted(path.iterdir())
    except OSError as error:
        app.person.warn(f"Not scanned: {path} ({error.strerror}).")
        return
    for child in children:
        if child.name not in STORES and not is_link(child.lstat()):
            yield from _files(app, child)


def _text(app: Project, file: Path, name: str) -> str:
    try:
        return app.files.forms.to_scan(name, read_regular(file, MAX_FILE_BYTES, str(file)) or b"")
    except NovaError as error:
        app.person.warn(f"Not scanned: {error}")
        return ""


def _from_here(file: Path) -> str:
    try:
        return Path(os.path.relpath(file, Path().resolve())).as_posix()
    except ValueError:  # on another drive
        return file.as_posix()
