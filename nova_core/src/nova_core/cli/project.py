"""`init` and `status`."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import click

from nova_core.api.options import open_app, pass_app, project_option
from nova_core.app.parts import App
from nova_core.cli.reporting import json_option, show_json, show_table
from nova_core.errors import NovaError, UsageError
from nova_core.system.display import counted

_POLICY = ("secrets", "policy", "scanner", "runners", "exclude", "tests")


@click.command()
@click.argument("folder", required=False, type=click.Path(path_type=Path))
@project_option
def init(folder: Path | None, project: Path | None) -> None:
    if folder and project:
        raise UsageError("Name the folder once: as an argument, or with --project.")
    app = open_app({"project": folder or project}, model=False)
    app.setup.ensure()
    app.setup.add_ignore_files()
    app.files.refresh()
    app.setup.write_tree()
    if app.history.views.git and (obstacle := app.history.views.git.obstacle()):
        app.person.warn(f"There will be no commits in history.git: {obstacle}.")
    visible = counted(len(app.files.paths()), "file")
    app.person.show(f"Nova is set up in {app.root}. A model can ask for {visible}.")
    app.person.tell(
        'Next: describe the project in .nova_agents/project-context.md, or: nova fix "TASK"'
    )


@click.command()
@json_option
@pass_app()
def status(app: App, as_json: bool) -> None:
    show_status(app, as_json)


def provider_label(app: App) -> str:
    try:
        provider = app.providers.active()
    except NovaError as error:
        return f"none ({error})"
    return provider.name if provider else "not chosen yet"


def show_status(app: App, as_json: bool = False) -> None:
    facts = _facts(app)
    if as_json:
        show_json(app.person, facts)
        return
    patches = ", ".join(f"{n} {name.lower()}" for name, n in facts["operations"].items())
    current = f", the latest {facts['currentSession']}" if facts["currentSession"] else ""
    rows = [
        ("Project", f"{app.root}{'' if facts['initialized'] else ' (not set up yet)'}"),
        ("Provider", facts["provider"]),
        ("Files", f"{facts['files']:,} that a model can ask for"),
        ("Tasks", f"{facts['sessions']}{current}"),
        ("Patches", patches or "none"),
        ("history.git", facts["historyGit"]),
        ("Approved", ", ".join(facts["approvals"]) or "nothing in advance"),
        *(("Untrusted", line) for line in facts["untrusted"]),
    ]
    show_table(app.person, rows)
    app.person.show("\nSettings in force, and where each comes from:")
    origins = {
        "user": "your config.json",
        "team": "nova.toml",
        "project": ".nova_agents/config.json",
    }
    show_table(
        app.person,
        (
            (
                key,
                " + ".join(origins.get(o, o) for o in each["origin"].split(" + ")),
                json.dumps(each["value"], ensure_ascii=False),
            )
            for key, each in facts["settings"].items()
            if each["origin"] != "default" or key.startswith(_POLICY)
        ),
    )
    if facts["untrusted"]:
        app.person.tell("What is untrusted has no effect until you run `nova trust`.")


def _facts(app: App) -> dict[str, Any]:
    settings, git = app.settings, app.history.views.git
    if git is None:
        git_state = "off"
    elif obstacle := git.obstacle():
        git_state = f"unused: {obstacle}"
    else:
        git_state = "ready" if git.path.exists() else "not made yet"
    claims = app.trusting.describe_claims(app.trusting.waiting_claims())
    return {
        "project": str(app.root),
        "initialized": app.state.path("config.json").exists(),
        "provider": provider_label(app),
        "files": len(app.files.paths()),
        "sessions": len(app.sessions.ids()),
        "currentSession": app.sessions.current_id(),
        "operations": Counter(each.status for each in app.history.timeline.all("patch")),
        "historyGit": git_state,
        "approvals": app.approvals.standing(),
        "untrusted": claims + app.trusting.describe_foreign_state(),
        "settings": {
            ".".join(key): {"value": value, "origin": settings.origin(key)}
            for key, value in settings.effective().items()
            if key != ("version",)
        },
    }
