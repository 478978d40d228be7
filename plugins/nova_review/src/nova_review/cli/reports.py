"""`nova reviews`."""

import click

from nova_core.api import Workspace, json_option, pass_workspace, show_json
from nova_review import lookup, memory, store
from nova_review.case import Case
from nova_review.cli import views
from nova_review.handoffs import clipped
from nova_review.roles.definitions import with_current_names


@click.command()
@click.argument("name", metavar="[ID]", required=False)
@click.option("--audit", is_flag=True, help="Show the log of calls and decisions.")
@click.option("--memory", "recall", is_flag=True, help="Show the project's memory, and its file.")
@json_option
@pass_workspace()
def reviews(
    workspace: Workspace, name: str | None, audit: bool, recall: bool, as_json: bool
) -> None:
    """List the review runs, or show one."""
    case = lookup.existing(workspace, name) if name else None
    data: object
    if recall:
        path, text = str(memory.path(workspace)), memory.recall(workspace)
        data, lines = {"path": path, "text": text}, [text or "Nothing yet.", f"File: {path}"]
    elif audit:
        entries = store.audit_entries(workspace)
        data = entries = [x for x in entries if not case or x.get("run") == case.run.id]
        lines = [with_current_names(_line(each)) for each in entries]
    elif case:
        data, lines = views.as_json(case), [views.describe(case)]
    else:
        cases = [Case(workspace, run) for run in store.all_runs(workspace, workspace.person.warn)]
        data = [views.as_json(each) for each in cases]
        lines = [f"{x.run.id}  {views.state(x):<12}  {clipped(x.run.task, 60)}" for x in cases]
    if as_json:
        show_json(workspace.person, data)
    else:
        workspace.person.show("\n".join(lines) or "No runs yet.")


def _line(entry: dict[str, object]) -> str:
    left_out = ("version", "time", "run", "event", "hash", "when", "concerns")
    facts = ", ".join(f"{key}: {value}" for key, value in entry.items() if key not in left_out)
    return f"{str(entry.get('time'))[:19]}Z  {entry.get('run')}  {entry.get('event')!s:<8}{facts}"
