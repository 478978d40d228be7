"""`nova browser`."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from nova_core.api import NovaError, UsageError, json_option, pass_workspace, show_json
from nova_webchat.provider import WebProvider

if TYPE_CHECKING:
    from nova_core.api import Workspace
    from nova_webchat.check import Report
    from nova_webchat.options import BrowserOptions
    from nova_webchat.site import Site


@click.command()
@click.argument("action", type=click.Choice(["check"]), required=False, metavar="[check]")
@click.option("--provider", metavar="NAME", help="The chat site. Default: the project's provider.")
@click.option("--profile", metavar="NAME", help="A second browser profile.")
@click.option("--url", metavar="ADDRESS", help="With check: one of your chats, to check replies.")
@json_option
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
    nothing, and takes --json.
    """
    from nova_webchat.options import BrowserOptions

    if not action and (url or as_json):
        raise UsageError("--url and --json belong to `nova browser check`.")
    before_the_command = click.get_current_context().find_root().params.get("provider")
    chosen = workspace.provider(provider or before_the_command)
    if not isinstance(chosen, WebProvider):
        raise UsageError(f"{chosen.name} uses no browser. Name a chat site with --provider.")
    site, options = chosen.site(workspace.settings), BrowserOptions.read(workspace.settings)
    if profile:
        options = options.model_copy(update={"profile": profile})
    if not action:
        _sign_in(workspace, chosen, site, options)
        return
    report = _check(workspace, chosen, site, options, url)
    if as_json:
        show_json(workspace.person, asdict(report))
    else:
        workspace.person.show("\n".join(report.lines()))
    if report.problems:
        raise NovaError("\n".join(report.problems))
    workspace.person.tell(f"{site.title} is ready. Nothing was sent.")


def _sign_in(
    workspace: "Workspace", provider: WebProvider, site: "Site", options: "BrowserOptions"
) -> None:
    from nova_webchat.profiles import profile_folder
    from nova_webchat.signin import sign_in

    person = workspace.person
    usual = sign_in(site, options, person) == profile_folder(options.profile)
    if not (usual and site.accepted_terms and person.interactive):
        profile = f" --profile {options.profile}" if usual and options.profile else ""
        person.tell(f"`nova browser check --provider {site.name}{profile}` tests it.")
    elif problems := _check(workspace, provider, site, options, None).problems:
        raise NovaError("\n".join(problems))
    else:
        person.tell(f"You are signed in, and {site.title} is ready.")


def _check(
    workspace: "Workspace",
    provider: WebProvider,
    site: "Site",
    options: "BrowserOptions",
    url: str | None,
) -> "Report":
    from nova_webchat.check import check_page
    from nova_webchat.consent import require_consent
    from nova_webchat.states import same_site

    if url and not same_site(url, site):
        raise UsageError(f"--url must be a chat at {site.url}.")
    require_consent(site, workspace.settings, workspace.person)
    try:
        tab = provider.browser(options).new_tab(workspace.person)
        tab.assign("check", site, options.timeout)
        return check_page(tab, url or site.url)
    finally:
        provider.close()
