"""Which selector matches for each element of a site's page. Nothing is sent."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from nova_core.api import NovaError
from nova_webchat import composer, states
from nova_webchat.look import Look
from nova_webchat.site import Site
from nova_webchat.tab import Tab
from nova_webchat.timing import APPEAR_SECONDS, CONTROL_SECONDS, poll

_SAMPLE = "Nova's check, never sent:\n\n```\n\tif __name__ ==  `a\\b` *c* <d> &amp;\n```\nend"
_IN_A_CHAT = {"turn", "user", "assistant", "body", "done", "copy"}


@dataclass(frozen=True)
class Match:
    element: str
    selector: str | None
    matches: int


@dataclass(frozen=True)
class Report:
    provider: str
    url: str
    elements: list[Match]
    problems: list[str]

    def lines(self) -> list[str]:
        lines = [f"{self.provider} at {self.url}"]
        for match in self.elements:
            if match.selector:
                found = f"{match.selector}  ({match.matches})"
            elif match.element in _IN_A_CHAT:
                found = "- (shows only in a chat with a reply; give one with --url)"
            else:
                found = "-"
            lines.append(f"  {match.element:<12} {found}")
        return lines


def check_page(tab: Tab, url: str) -> Report:
    site = tab.site
    tab.go(url)
    look = _wait(
        tab, APPEAR_SECONDS, lambda look: look.composer != "missing" or _signed_out(look, site)
    )
    in_chat = url != site.url
    if in_chat:
        look = _wait(tab, CONTROL_SECONDS, lambda look: look.has_answers)
    problems = [str(sign.outcome(site)) for sign in states.stoppers(look, site)]
    if need := states.handover(look, site, sending=True):
        problems.append(f"{need.situation}. {need.task} with `nova browser`.")
    elif look.composer == "missing":
        problems.append(_not_found("composer", site))
    elif not problems:
        return _try_composer(tab, look, in_chat)
    return Report(site.name, look.url, _survey(tab), problems)


def _try_composer(tab: Tab, look: Look, in_chat: bool) -> Report:
    """Send appears only beside text, so a sample goes in. The user's draft is put back."""
    site, draft, problems = tab.site, tab.call("draft") or "", []
    try:
        composer.fill(tab, _SAMPLE)
        if site.selectors.send:
            if tab.look().send != "ready":
                composer.wake_send(tab)
            look = _wait(tab, CONTROL_SECONDS, lambda look: look.send == "ready")
            if look.send in ("missing", "several"):
                problems.append(_not_found("send", site))
    except NovaError as error:
        problems.append(str(error))
    elements = _survey(tab)
    with suppress(NovaError):
        composer.fill(tab, composer.typable(draft))
    if in_chat and not look.has_answers:
        problems.append(_not_found("assistant", site))
    elif in_chat and site.selectors.done and not look.marks_ends:
        problems.append(_not_found("done", site))
    return Report(site.name, look.url, elements, problems)


def _signed_out(look: Look, site: Site) -> bool:
    need = states.handover(look, site, sending=True)
    return bool(need and need.state == "signedOut")


def _survey(tab: Tab) -> list[Match]:
    described = tab.site.selectors.model_dump(by_alias=True)
    return [Match(**match) for match in tab.call("survey") if described[match["element"]]]


def _not_found(element: str, site: Site) -> str:
    return f"No `{element}` was found. Set providers.{site.name}.selectors.{element}."


def _wait(tab: Tab, seconds: float, until: Callable[[Look], bool]) -> Look:
    return poll(tab.look, until, min(seconds, tab.timeout))
