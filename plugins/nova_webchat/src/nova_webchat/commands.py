"""`nova browser`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from nova_core.api import NovaError, UsageError, pass_workspace
from nova_webchat.provider import WebProvider

if TYPE_CHECKING:
    from nova_core.api import Workspace
    from nova_webchat.options import BrowserOptions


@click.command()
@click.argument("action", type=click.Choice(["check"]), required=False, metavar="[check]")
@click.option("--provider", metavar="NAME", help="The chat site. Default: the project's provider.")
@click.option("--profile", metavar="NAME", help="A second browser profile.")
@click.option("--url", metavar="ADDRESS", help="With check: one of your chats, to check replies.")
@click.option("--json", "as_json", is_flag=True, help="With check: report as JSON.")
@pass_workspace()
def browser(
    workspace: "Workspace",
    action: str | None,
    provider: str | None,
    profile: str | None,
    url: str | None,
    as_json: bool,
) -> None:
    """Open Nova's browser so that you can sign in to a chat site.

    `nova browser check` reports which selector matches for each element of the page. It sends
    nothing.
    """
    from nova_webchat.options import BrowserOptions
    from nova_webchat.signin import sign_in

    if not action and (url or as_json):
        raise UsageError("--url and --json belong to `nova browser check`.")
    chosen = workspace.provider(provider)
    if not isinstance(chosen, WebProvider):
        raise UsageError(f"{chosen.name} uses no browser. Name a chat site with --provider.")
    options = BrowserOptions.read(workspace.settings)
    if profile:
        options = options.model_copy(update={"profile": profile})
    if action:
        _check(workspace, chosen, options, url, as_json)
    else:
        sign_in(chosen.site(workspace.settings), options, workspace.person)
        workspace.person.tell(f"`nova browser check --provider {chosen.name}` tests it.")


def _check(
    workspace: "Workspace",
    provider: WebProvider,
    options: "BrowserOptions",
    url: str | None,
    as_json: bool,
) -> None:
    from nova_webchat.check import check_page
    from nova_webchat.consent import require_consent
    from nova_webchat.states import same_site

    person, site = workspace.person, provider.site(workspace.settings)
    if url and not same_site(url, site):
        raise UsageError(f"--url must be a chat at {site.url}.")
    require_consent(site, workspace.settings, person)
    try:
        tab = provider.browser(options).new_tab(person)
        tab.assign("check", site, options.timeout)
        report = check_page(tab, url or site.url)
    finally:
        provider.close()
    person.show(json.dumps(asdict(report), indent=2) if as_json else "\n".join(report.lines()))
    if report.problems:
        raise NovaError("\n".join(report.problems))
    person.tell(f"{site.title} is ready. Nothing was sent.")
