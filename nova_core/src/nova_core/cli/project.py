"""`init` and `status`."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import click

from nova_core.agent import providers, trusting
from nova_core.agent.runtime import Runtime
from nova_core.api.options import open_runtime, pass_runtime, project_option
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
    runtime = open_runtime({"project": folder or project}, model=False)
    runtime.open()
    runtime.state.add_ignore_files()
    runtime.files.refresh()
    runtime.write_tree()
    if runtime.history.git and (obstacle := runtime.history.git.obstacle()):
        runtime.ui.warn(f"There will be no commits in history.git: {obstacle}.")
    visible = counted(len(runtime.files.paths()), "file")
    runtime.ui.show(f"Nova is set up in {runtime.root}. A model can ask for {visible}.")
    runtime.ui.tell(
        'Next: describe the project in .nova_agents/project-context.md, or: nova fix "TASK"'
    )


@click.command()
@json_option
@pass_runtime()
def status(runtime: Runtime, as_json: bool) -> None:
    show_status(runtime, as_json)


def provider_label(runtime: Runtime) -> str:
    try:
        provider = providers.active(runtime)
    except NovaError as error:
        return f"none ({error})"
    return provider.name if provider else "none (see `nova model list`)"


def show_status(runtime: Runtime, as_json: bool = False) -> None:
    facts = _facts(runtime)
    if as_json:
        show_json(runtime.ui, facts)
        return
    patches = ", ".join(f"{n} {name.lower()}" for name, n in facts["operations"].items())
    current = f", the latest {facts['currentSession']}" if facts["currentSession"] else ""
    rows = [
        ("Project", f"{runtime.root}{'' if facts['initialized'] else ' (not set up yet)'}"),
        ("Provider", facts["provider"]),
        ("Files", f"{facts['files']:,} that a model can ask for"),
        ("Sessions", f"{facts['sessions']}{current}"),
        ("Patches", patches or "none"),
        ("history.git", facts["historyGit"]),
        ("Approved", ", ".join(facts["approvals"]) or "nothing in advance"),
        *(("Untrusted", line) for line in facts["untrusted"]),
    ]
    show_table(runtime.ui, rows)
    runtime.ui.show("\nSettings in force, and where each comes from:")
    origins = {
        "user": "your config.json",
        "team": "nova.toml",
        "project": ".nova_agents/config.json",
    }
    show_table(
        runtime.ui,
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
        runtime.ui.tell("What is untrusted has no effect until you run `nova trust`.")


def _facts(runtime: Runtime) -> dict[str, Any]:
    settings, git = runtime.settings, runtime.history.git
    if git is None:
        git_state = "off"
    elif obstacle := git.obstacle():
        git_state = f"unused: {obstacle}"
    else:
        git_state = "ready" if git.path.exists() else "not made yet"
    claims = trusting.describe_claims(runtime, trusting.waiting_claims(runtime))
    return {
        "project": str(runtime.root),
        "initialized": runtime.state.path("config.json").exists(),
        "provider": provider_label(runtime),
        "files": len(runtime.files.paths()),
        "sessions": len(runtime.sessions.ids()),
        "currentSession": runtime.sessions.current_id(),
        "operations": Counter(each.status for each in runtime.history.operations.all()),
        "historyGit": git_state,
        "approvals": runtime.approvals.standing(),
        "untrusted": claims + trusting.describe_foreign_state(runtime),
        "settings": {
            ".".join(key): {"value": value, "origin": settings.origin(key)}
            for key, value in settings.effective().items()
            if key != ("version",)
        },
    }
