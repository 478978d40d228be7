"""`nova spec`."""

from pathlib import Path

import click

from nova_core.api import Workspace, json_option, pass_workspace, show_json
from nova_spec import briefing, checkpoints, decisions, delivery, reports, workflow
from nova_spec.matrix import FORMATS
from nova_spec.registry.registry import Registry
from nova_spec.trace import Trace

_PATH = click.Path(path_type=Path)
_comment = click.option("--comment", default="", metavar="TEXT", help="Logged with who and when.")
_optional_id = click.argument("name", metavar="[ID]", required=False)
_checkpoint = click.argument("checkpoint", required=False)


@click.group()
def spec() -> None:
    """Turn a request into approved requirements, specifications and architecture.

    An ID is a document, such as `requirements` or `spec.technical`, or an entry, such as REQ-001.
    """


@spec.command()
@click.argument("request", type=_PATH, required=False)
@pass_workspace(model=True)
def run(workspace: Workspace, request: Path | None) -> None:
    """Run the agents up to the next checkpoint.

    REQUEST is a YAML or JSON file, needed the first time. Exits 3 when a person must decide.
    """
    if request and not request.exists() and (workspace.root / request).exists():
        request = workspace.root / request
    workflow.run(Registry(workspace), request)


@spec.command()
@pass_workspace(model=True)
def regenerate(workspace: Workspace) -> None:
    """Redo only what was amended, impacted, rejected or escalated."""
    workflow.regenerate(Registry(workspace))


@spec.command()
@_checkpoint
@_comment
@pass_workspace()
def approve(workspace: Workspace, checkpoint: str | None, comment: str) -> None:
    """Validate the documents at the open checkpoint."""
    decisions.decide(registry := Registry(workspace), checkpoints.APPROVE, checkpoint, comment)
    workspace.person.tell(briefing.next_step(registry))


@spec.command()
@_checkpoint
@_comment
@pass_workspace()
def reject(workspace: Workspace, checkpoint: str | None, comment: str) -> None:
    """Turn down the documents at the open checkpoint."""
    decisions.decide(registry := Registry(workspace), checkpoints.REJECT, checkpoint, comment)
    workspace.person.tell(briefing.next_step(registry))


@spec.command()
@_optional_id
@_comment
@click.option("--file", type=_PATH, help="Your own text for the document.")
@pass_workspace()
def amend(workspace: Workspace, name: str | None, comment: str, file: Path | None) -> None:
    """Return a document, and all that depends on it, to draft.

    The comment tells the model what to change. If you have edited the document's file, or give
    --file, your text becomes the new version instead. Without ID: the open checkpoint.
    """
    decisions.amend(registry := Registry(workspace), name, comment, file)
    workspace.person.tell(briefing.next_step(registry))


@spec.command()
@_optional_id
@pass_workspace()
def restore(workspace: Workspace, name: str | None) -> None:
    """Set aside an edit that was made outside Nova."""
    decisions.restore(Registry(workspace), name)


@spec.command()
@json_option
@pass_workspace()
def status(workspace: Workspace, as_json: bool) -> None:
    """List the documents, the checkpoints and the next step."""
    _print(workspace, reports.status(Registry(workspace)), as_json)


@spec.command()
@_optional_id
@click.option("--version", type=click.IntRange(min=1), metavar="N", help="An earlier version.")
@click.option("--diff", is_flag=True, help="Show the last change, or an edit made outside Nova.")
@json_option
@pass_workspace()
def show(
    workspace: Workspace, name: str | None, version: int | None, diff: bool, as_json: bool
) -> None:
    """Show a document, an entry, or the open checkpoint."""
    _print(workspace, reports.show(_registry_to_read(workspace), name, version, diff=diff), as_json)


@spec.command()
@_optional_id
@json_option
@pass_workspace()
def log(workspace: Workspace, name: str | None, as_json: bool) -> None:
    """List who decided what, or a document's transitions."""
    _print(workspace, reports.log(_registry_to_read(workspace), name), as_json)


@spec.command()
@click.argument("name", metavar="ID")
@json_option
@pass_workspace()
def impact(workspace: Workspace, name: str, as_json: bool) -> None:
    """List all that depends on a document or an entry."""
    _print(workspace, reports.impact(_registry_to_read(workspace), name), as_json)


@spec.command()
@click.option("--format", "form", type=click.Choice(list(FORMATS)), default="markdown")
@json_option
@pass_workspace()
def matrix(workspace: Workspace, form: str, as_json: bool) -> None:
    """Trace each requirement to its specification, architecture and patch."""
    text = FORMATS["json" if as_json else form](Trace(_registry_to_read(workspace)))
    workspace.person.show(text.removesuffix("\n"))


@spec.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@click.option("--yes", is_flag=True, help="Apply the patch without being asked.")
@pass_workspace()
def export(workspace: Workspace, folder: Path, yes: bool) -> None:
    """Put the validated documents into the project, as a patch."""
    delivery.export(Registry(workspace), folder, confirmed=yes)


@spec.command()
@click.argument("requirement", metavar="REQ")
@click.option("--no-apply", is_flag=True, help="Leave the patch PREPARED.")
@pass_workspace(model=True)
def implement(workspace: Workspace, requirement: str, no_apply: bool) -> None:
    """Start a task from a requirement's validated chain."""
    delivery.implement(Registry(workspace), requirement, apply=not no_apply)


def _registry_to_read(workspace: Workspace) -> Registry:
    registry = Registry(workspace)
    registry.require_started()
    if not registry.store.trusted or registry.store.edits():
        workspace.person.warn(briefing.next_step(registry))
    return registry


def _print(workspace: Workspace, report: reports.Report, as_json: bool) -> None:
    if as_json:
        show_json(workspace.person, report.data)
    else:
        workspace.person.show(report.text, markdown=report.markdown)
