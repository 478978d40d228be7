"""`context`: what a model can see."""

import click

from nova_core.agent.runtime import Runtime
from nova_core.api.options import pass_runtime
from nova_core.cli.reporting import json_option, show_json
from nova_core.project.tree import render_tree
from nova_core.system.display import counted
from nova_core.system.files import read_text

_LINES_AT_ONCE = 5000


@click.group()
def context() -> None:
    pass


@context.command()
@json_option
@pass_runtime()
def tree(runtime: Runtime, as_json: bool) -> None:
    """Show the tree, and store it if the project is set up."""
    set_up = runtime.state.path("project-tree.txt").exists()
    text = runtime.write_tree() if set_up else render_tree(runtime.files.paths())
    if as_json:
        show_json(runtime.ui, {"files": len(runtime.files.paths()), "tree": text})
    else:
        runtime.ui.show(text)


@context.command()
@json_option
@pass_runtime()
def show(runtime: Runtime, as_json: bool) -> None:
    """Show project-context.md."""
    path = runtime.state.path("project-context.md")
    text = read_text(path) if path.is_file() else None
    if as_json:
        show_json(runtime.ui, {"path": str(path), "text": text})
    elif text is None:
        runtime.ui.tell("There is no project-context.md yet. `nova init` makes one.")
    else:
        runtime.ui.show(text.removesuffix("\n"))


@context.command()
@json_option
@pass_runtime()
def refresh(runtime: Runtime, as_json: bool) -> None:
    """Scan the project again, and store its tree."""
    runtime.open()
    runtime.write_tree()
    paths = runtime.files.paths()
    folders = len({path.rpartition("/")[0] for path in paths})
    if as_json:
        show_json(runtime.ui, {"files": len(paths), "folders": folders})
    else:
        runtime.ui.show(f"{counted(len(paths), 'file')} in {counted(folders, 'folder')}.")


@context.command()
@json_option
@pass_runtime()
def files(runtime: Runtime, as_json: bool) -> None:
    """List every file that a model may ask for."""
    paths = runtime.files.paths()
    if as_json:
        show_json(runtime.ui, paths)
        return
    for start in range(0, len(paths), _LINES_AT_ONCE):
        runtime.ui.show("\n".join(paths[start : start + _LINES_AT_ONCE]))


@context.command()
@click.argument("path")
@json_option
@pass_runtime()
def why(runtime: Runtime, path: str, as_json: bool) -> None:
    """Name the rule that hides a path."""
    rule = runtime.files.why(path)
    if rule is None and not runtime.files.is_folder(path):
        known = runtime.files.resolve(path)
        if not runtime.files.protected(known).exists():
            rule = f"{known} does not exist. No rule would hide it."
        elif known not in runtime.files.paths():
            rule = f"{known} is left out by the scanner {runtime.config.scanner!r}."
    if as_json:
        show_json(runtime.ui, {"path": path, "visible": rule is None, "reason": rule})
    else:
        runtime.ui.show(rule or f"{path} is visible: no rule hides it.")
