"""`history`."""

from typing import Any

import click

from nova_core.api.options import pass_project
from nova_core.app.project import Project
from nova_core.cli.reporting import hinted, json_option, show_json, show_table
from nova_core.history.step import Step
from nova_core.system.display import counted, one_line


@click.command()
@json_option
@pass_project
def history(app: Project, as_json: bool) -> None:
    """List the patches, and the commands that changed files.

    With --json it lists only the patches, each with its `id`, `status` and `filesChanged`.
    """
    show_history(app, as_json)


def show_history(app: Project, as_json: bool = False) -> None:
    operations, commands = app.timeline.all("patch"), app.timeline.all("command")
    if as_json:
        show_json(app.person, [summary_of(app, each) for each in operations])
        if commands:
            app.person.tell("These are patches only. `nova rewind` also covers commands.")
        return
    steps = sorted(
        [*operations, *commands], key=lambda each: (each.applied_at or each.created_at, each.order)
    )
    rows = (_patch_row(each) if each.kind == "patch" else _command_row(each) for each in steps)
    show_table(app.person, rows, "No patches yet.")
    if operations:
        app.person.tell(f"Reports: {app.settings.config.history.reports_directory}/ID.md")
    if commands:
        app.person.tell(hinted(app.person, "`nova rewind ID` goes back to before a step."))


def _patch_row(patch: Step) -> tuple[str, ...]:
    outcomes = "/".join(sorted({test.status for test in patch.tests}))
    return (
        patch.id,
        patch.status,
        counted(len(patch.files), "file"),
        outcomes and f"tests {outcomes}",
        (patch.commit or "")[:7],
        one_line(patch.summary, 60),
    )


def _command_row(step: Step) -> tuple[str, ...]:
    files, command = counted(step.file_count, "file"), one_line(f"$ {step.summary}", 60)
    status = "REWOUND" if step.status == "UNDONE" else "PRUNED" if step.pruned else "RAN"
    return step.id, status, files, "", "", command


def summary_of(app: Project, operation: Step) -> dict[str, Any]:
    shown = {"id", "status", "created_at", "summary", "session", "provider", "commit", "error"}
    report = app.history.views.report_path(operation)
    return operation.model_dump(mode="json", by_alias=True, include=shown) | {
        "filesChanged": operation.paths,
        "tests": [{"command": test.command, "status": test.status} for test in operation.tests],
        "objections": {check: why for check, why in operation.verdicts.items() if why},
        "report": str(report) if report.exists() else None,
    }
