"""`nova browser`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nova_core.api import NovaError, UsageError, json_option, pass_workspace, show_json
from nova_webchat.provider import WebProvider

if TYPE_CHECKING:
    from nova_core.api import Workspace
    from nova_webchat.options import BrowserOptions
    from nova_webchat.site import Site
    from nova_webchat.tab import Tab


@dataclass(frozen=True)
class Target:
    """The site that the command is about."""

    workspace: "Workspace"
    provider: WebProvider
    site: "Site"
    options: "BrowserOptions"

    @contextmanager
    def tab(self) -> Iterator["Tab"]:
        from nova_webchat.consent import require_consent

        require_consent(self.site, self.workspace.settings, self.workspace.person)
        try:
            tab = self.provider.browser(self.options).new_tab(self.workspace.person)
            tab.assign("check", self.site, self.options.timeout)
            tab.retry = "the command again"
            yield tab
        finally:
            self.provider.close()


@click.command()
@click.argument(
    "action",
    type=click.Choice(["add", "check", "teach"]),
    required=False,
    metavar="[add|check|teach]",
)
@click.argument("name", required=False)
@click.argument("address", required=False, metavar="[URL]")
@click.option("--provider", metavar="NAME", help="The chat site. Default: the project's provider.")
@click.option("--profile", metavar="NAME", help="A second browser profile.")
@click.option("--url", metavar="ADDRESS", help="With check: one of your chats, to check replies.")
@click.option(
    "--report",
    type=click.Path(dir_okay=False, path_type=Path),
    help="With check: save the page's structure, without its text, for a bug report.",
)
@json_option
@pass_workspace()
def browser(
    workspace: "Workspace",
    action: str | None,
    name: str | None,
    address: str | None,
    provider: str | None,
    profile: str | None,
    url: str | None,
    report: Path | None,
    as_json: bool,
) -> None:
    """Open Nova's browser so that you can sign in to a chat site.

    \b
    add NAME URL  Make a provider of any chat page.
    check [NAME]  Report what Nova finds on the page. Nothing is sent.
    teach [NAME]  Click the message box, Send and a reply, for Nova to remember.
    """
    if action != "check" and (url or report or as_json):
        raise UsageError("--url, --report and --json belong to `nova browser check`.")
    if (action == "add") != bool(address) or (name and provider):
        raise UsageError("Use `nova browser add NAME URL`, or `check` or `teach` with one site.")
    if name and address:
        _add(workspace, name.lower(), address)
    elif action == "check":
        _check(_target(workspace, name or provider, profile), url, report, as_json)
    else:
        (_teach if action else _sign_in)(_target(workspace, name or provider, profile))


def _target(workspace: "Workspace", name: str | None, profile: str | None) -> Target:
    from nova_webchat.options import BrowserOptions

    before_the_command = click.get_current_context().find_root().params.get("provider")
    sites = (each.name for each in workspace.providers() if isinstance(each, WebProvider))
    chosen = workspace.provider(name or before_the_command, until_chosen=next(sites, None))
    if not isinstance(chosen, WebProvider):
        raise UsageError(f"{chosen.name} uses no browser. Name a chat site with --provider.")
    site, options = chosen.site(workspace.settings), BrowserOptions.read(workspace.settings)
    if profile:
        options = options.model_copy(update={"profile": profile})
    return Target(workspace, chosen, site, options)


def _add(workspace: "Workspace", name: str, address: str) -> None:
    from nova_webchat.adding import add_site

    path = add_site(workspace, name, address)
    workspace.person.tell(
        f"Wrote {path}. Sign in with `nova browser --provider {name}` if the site needs it, "
        f"then give a task `--provider {name}`."
    )


def _sign_in(target: Target) -> None:
    from nova_webchat.check import check_page
    from nova_webchat.profiles import profile_folder
    from nova_webchat.signin import sign_in

    person, site, options = target.workspace.person, target.site, target.options
    usual = sign_in(site, options, person) == profile_folder(options.profile)
    if not (usual and site.accepted_terms and person.interactive):
        profile = f" --profile {options.profile}" if usual and options.profile else ""
        person.tell(f"`nova browser check --provider {site.name}{profile}` tests it.")
        return
    with target.tab() as tab:
        report = check_page(tab, site.url)
    if report.problems:
        raise NovaError("\n".join(report.problems))
    person.tell(f"You are signed in. {report.verdict(site.title)}")


def _check(target: Target, url: str | None, report_file: Path | None, as_json: bool) -> None:
    from nova_webchat.check import check_page, save_outline
    from nova_webchat.states import same_site

    person, site = target.workspace.person, target.site
    if url and not same_site(url, site):
        raise UsageError(f"--url must be a chat at {site.url}.")
    with target.tab() as tab:
        report = check_page(tab, url or site.url)
        if report_file:
            save_outline(tab, report_file)
            person.tell(f"The page's structure is in {report_file}. Read it before you share it.")
    if as_json:
        show_json(person, asdict(report))
    else:
        person.show("\n".join(report.lines()))
    if report.problems:
        raise NovaError("\n".join(report.problems))
    person.tell(f"{report.verdict(site.title)} Nothing was sent.")


def _teach(target: Target) -> None:
    from nova_webchat.memory import path_of
    from nova_webchat.teach import teach

    person = target.workspace.person
    if target.options.headless:
        person.warn("The browser is hidden, so you can't click in it. Unset browser.headless.")
    with target.tab() as tab:
        lessons = teach(tab, person)
    untold = {"send": "no button; Nova finds one or presses Enter"}
    for element, entry in lessons.items():
        fallback = untold.get(element, "nothing marks it; Nova goes by its own reading")
        person.show(f"  {element:<12} {entry['selector'] if entry else fallback}")
    person.tell(f"Nova keeps this in {path_of(target.site.name)} for as long as it matches.")
