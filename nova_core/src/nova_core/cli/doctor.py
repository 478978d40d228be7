"""`doctor` and `completion`: the installation."""

import platform
from collections.abc import Iterator
from pathlib import Path

import click
from click.shell_completion import get_completion_class

from nova_core.api.options import open_app, project_option
from nova_core.app.parts import App
from nova_core.app.project import project_root
from nova_core.cli.reporting import json_option, show_json
from nova_core.contracts.providers import Diagnosis
from nova_core.errors import NovaError
from nova_core.lazy import load
from nova_core.outbound.providers import NO_PROVIDER
from nova_core.plugins import describe
from nova_core.system.display import counted, some_of
from nova_core.system.process import find_program
from nova_core.terminal.console import Terminal

# Asks click's completion in the dialect that it speaks to bash. Only newer versions of click have
# a script for PowerShell, and that one ignores where the cursor is.
_POWERSHELL = """\
Register-ArgumentCompleter -Native -CommandName nova, nova-agent -ScriptBlock {
    param($word, $ast, $cursor)
    $words = @($ast.CommandElements | Where-Object { $_.Extent.StartOffset -lt $cursor })
    $env:COMP_WORDS = ($words -join ' ').Replace('\\', '/')
    $env:COMP_CWORD = if ($word) { $words.Count - 1 } else { $words.Count }
    $env:_NOVA_COMPLETE = 'bash_complete'
    try { nova | Where-Object { $_ -like 'plain,*' } | ForEach-Object { $_.Substring(6) } }
    finally { Remove-Item Env:COMP_WORDS, Env:COMP_CWORD, Env:_NOVA_COMPLETE }
}"""


@click.command()
@json_option
@project_option
@click.pass_context
def doctor(context: click.Context, as_json: bool, project: Path | None) -> None:
    """Check the installation and the project, contacting nothing. Exit 1 if Nova can't work."""
    terminal = context.ensure_object(Terminal)
    project_root(project or Path())
    git = find_program("git")
    without_git = "Install Git for its ignore settings, history.git and a second check of patches."
    advice = [
        Diagnosis("Python", platform.python_version()),
        Diagnosis("Git", git or "not found", "" if git else without_git),
    ]
    try:
        app = open_app({"project": project}, model=False)
        advice += _optional(app)
        essentials = [Diagnosis("Settings", "valid"), *_essentials(app, advice)]
    except NovaError as error:
        essentials = [Diagnosis("Settings", "can't be used", str(error))]
    found = list(dict.fromkeys([*advice[:2], *essentials, *advice[2:]]))
    if as_json:
        show_json(terminal, [_as_json(each) for each in found])
    first_with = {each.remedy: each for each in reversed(found)}
    for each in [] if as_json else found:
        mark = "ok  " if each.set_up else "-   "
        mark = mark if not each.remedy else "FAIL" if each in essentials else "note"
        first = first_with[each.remedy]
        remedy = f"\n     {each.remedy}" if first is each else f", as for {first.subject}"
        terminal.show(f"{mark} {each.subject}: {each.detail}{each.remedy and remedy}")
    context.exit(1 if any(each.remedy for each in essentials) else 0)


def _as_json(found: Diagnosis) -> dict[str, object]:
    facts = {"subject": found.subject, "detail": found.detail, "remedy": found.remedy}
    return facts | {"ok": not found.remedy, "setUp": found.set_up}


def _essentials(app: App, advice: list[Diagnosis]) -> Iterator[Diagnosis]:
    try:
        app.secrets.detect("a line to check")
        yield Diagnosis("Secret detectors", ", ".join(app.settings.config.secrets.detectors))
    except NovaError as error:
        yield Diagnosis("Secret detectors", "not working", str(error))
    # A plugin's command, such as a server, may be the only route that the team allows.
    allowed = app.settings.config.policy.allowed_providers
    if allowed and app.plugins.commands().keys() >= set(allowed):
        yield Diagnosis("Provider", f"none is needed, as the policy allows only {some_of(allowed)}")
        return
    try:
        provider = app.providers.active()
        if provider is None and not app.providers.usable():
            raise NovaError(NO_PROVIDER)
    except NovaError as error:
        yield Diagnosis("Provider", "none", str(error))
        return
    name = provider.name if provider else "asked for at first use"
    own = [each for each in advice if each.subject in (name, f"Provider {name}")]
    if any(each.remedy or not each.set_up for each in own):
        remedy = "See its line below, or choose another with `nova model use NAME`."
        yield Diagnosis("Provider", f"{name} can't be used", remedy)
    else:
        yield Diagnosis("Provider", name)


def _optional(app: App) -> Iterator[Diagnosis]:
    app.plugins.try_all()
    installed = app.plugins.installed
    yield Diagnosis("Plugins", f"{sum(not p.error and not p.disabled for p in installed)} loaded")
    for plugin in (each for each in installed if each.error):
        remedy = f"Upgrade or uninstall {plugin.distribution}, or add it to plugins.disabled."
        yield Diagnosis(f"Plugin {plugin.name}", str(plugin.error), remedy)
    waiting = len(app.trusting.waiting_claims()) + len(app.trusting.describe_foreign_state())
    if waiting:
        yield Diagnosis("Trust", f"{counted(waiting, 'item')} without effect", "See `nova trust`.")
    else:
        yield Diagnosis("Trust", "nothing waits for it")
    for provider in app.plugins.providers().values():
        try:
            yield from provider.diagnose(app.settings)
        except Exception as error:
            remedy = "Mend its settings, or reinstall it."
            yield Diagnosis(f"Provider {provider.name}", describe(error), remedy)
    for name, command in app.plugins.commands().items():
        try:
            yield from load(command.diagnose)(app.workspace) if command.diagnose else ()
        except Exception as error:
            yield Diagnosis(f"nova {name}", describe(error), "Mend its settings, or reinstall it.")


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish", "powershell"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print a shell's completion script, to load from that shell's start-up file."""
    script = None if shell == "powershell" else get_completion_class(shell)
    root = context.find_root().command
    source = script(root, {}, "nova", "_NOVA_COMPLETE").source() if script else _POWERSHELL
    context.ensure_object(Terminal).show(source)
