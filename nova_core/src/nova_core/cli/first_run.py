"""Starting out: which folder is the project, and which chat the person has."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nova_core.errors import NovaError
from nova_core.state.folder import NAME
from nova_core.terminal.console import Terminal
from nova_core.visibility.repository import find_top

if TYPE_CHECKING:
    from nova_core.app.parts import App

_STARTS_WORK = (None, "fix")
_RETURNS_TO_WORK = "apply diff history model redo resume rewind sessions steer undo".split()  # noqa: SIM905
_STARTED_IN = "nova.started-in"


def project_folder(context: click.Context) -> Path:
    """The working folder, or its repository's root if the person prefers that."""
    terminal, command = context.ensure_object(Terminal), context.find_root().invoked_subcommand
    if not terminal.interactive or command not in (*_STARTS_WORK, *_RETURNS_TO_WORK):
        return Path()
    here = Path.cwd()
    top = find_top(here)
    # A repository in the home folder holds settings files, and is no project.
    if top is None or top in (here, Path.home()) or (here / NAME).exists():
        return here
    if command not in _STARTS_WORK and not (top / NAME).exists():
        return here
    question = f"This folder is part of the repository {top}. Work in the whole repository?"
    if terminal.choose(question, ("yes", "no"), [""]) not in ("yes", ""):
        return here
    context.meta[_STARTED_IN] = here.relative_to(top)
    return top


def from_root(files: Sequence[str]) -> list[str]:
    """Paths that were typed before the root was offered start at the working folder."""
    below: Path = click.get_current_context().meta.get(_STARTED_IN, Path())
    if not below.parts:
        return list(files)
    return [os.path.normpath(below / os.path.expanduser(name)) for name in files]


def ask_before_the_banner(app: "App") -> None:
    with suppress(NovaError):  # the banner says what is wrong with the provider
        app.providers.meet_new_user()
