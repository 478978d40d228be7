"""`context`: what a model can see."""

from typing import TYPE_CHECKING

import click

from nova_core.api.options import pass_app, pass_project
from nova_core.app.project import Project
from nova_core.cli.reporting import json_option, show_json, show_table
from nova_core.project.tree import render_tree
from nova_core.system.display import counted
from nova_core.system.files import read_text

if TYPE_CHECKING:
    from nova_core.app.parts import App

_LINES_AT_ONCE = 5000


@click.group()
def context() -> None:
    pass


@context.command()
@json_option
@pass_project
def tree(app: Project, as_json: bool) -> None:
    """Show the tree, and store it if the project is set up."""
    set_up = app.state.path("project-tree.txt").exists()
    text = app.setup.write_tree() if set_up else render_tree(app.files.paths())
    if as_json:
        show_json(app.person, {"files": len(app.files.paths()), "tree": text})
    else:
        app.person.show(text)


@context.command()
@json_option
@pass_project
def show(app: Project, as_json: bool) -> None:
    """Show project-context.md."""
    path = app.state.path("project-context.md")
    text = read_text(path) if path.is_file() else None
    if as_json:
        show_json(app.person, {"path": str(path), "text": text})
    elif text is None:
        app.person.tell("There is no project-context.md yet. `nova init` makes one.")
    else:
        app.person.show(text.removesuffix("\n"))


@context.command()
@json_option
@pass_project
def refresh(app: Project, as_json: bool) -> None:
    """Scan the project again, and store its tree."""
    app.setup.ensure()
    app.setup.write_tree()
    paths = app.files.paths()
    folders = len({path.rpartition("/")[0] for path in paths})
    if as_json:
        show_json(app.person, {"files": len(paths), "folders": folders})
    else:
        app.person.show(f"{counted(len(paths), 'file')} in {counted(folders, 'folder')}.")


@context.command()
@json_option
@pass_project
def files(app: Project, as_json: bool) -> None:
    """List every file that a model may ask for."""
    paths = app.files.paths()
    if as_json:
        show_json(app.person, paths)
        return
    for start in range(0, len(paths), _LINES_AT_ONCE):
        app.person.show("\n".join(paths[start : start + _LINES_AT_ONCE]))


@context.command()
@click.argument("path")
@json_option
@pass_project
def why(app: Project, path: str, as_json: bool) -> None:
    """Name the rule that hides a path."""
    rule = app.files.why(path)
    if rule is None and not app.files.is_folder(path):
        known = app.files.resolve(path)
        if not app.files.protected(known).exists():
            rule = f"{known} does not exist. No rule would hide it."
        elif known not in app.files.paths():
            rule = f"{known} is left out by the scanner {app.settings.config.scanner!r}."
    if as_json:
        show_json(app.person, {"path": path, "visible": rule is None, "reason": rule})
    else:
        app.person.show(rule or f"{path} is visible: no rule hides it.")


@context.command()
@click.argument("task")
@json_option
@pass_app(model=True)
def likely(app: "App", task: str, as_json: bool) -> None:
    """Show the code that --auto-context would send, and why. Nothing is sent."""
    app.finders.require()
    started = app.tasks.start(app.providers.for_preview(), task)
    choice = app.likely_code.choose(started, started.session.chat.limit)
    if as_json:
        keys = ("path", "first", "last", "label")
        show_json(app.person, [{key: getattr(at, key) for key in keys} for at in choice.joined()])
    else:
        rows = ((f"{at.path}:{at.first}-{at.last}", at.label) for at in choice.joined())
        show_table(app.person, rows, "No code was found for this task.")
