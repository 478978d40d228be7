"""What Nova finds on a site's page, by selectors and by its own reading. Nothing is sent."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from nova_core.api import NovaError, write_atomic
from nova_webchat import composer, states
from nova_webchat.look import Look
from nova_webchat.site import Site
from nova_webchat.tab import Tab
from nova_webchat.timing import APPEAR_SECONDS, CONTROL_SECONDS, poll
from nova_webchat.visit import LOADING_SECONDS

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
    seen: list[str]
    """Which of the message box, Send and a reply were on the page."""
    proposed: dict[str, str]
    """Selectors for what Nova found by its own reading."""

    def lines(self) -> list[str]:
        lines = [f"{self.provider} at {self.url}"]
        for match in self.elements:
            if match.selector:
                found = f"{match.selector}  ({match.matches})"
            elif match.element in self.seen:
                found = "found by Nova's own reading"
            elif match.element in _IN_A_CHAT and "assistant" not in self.seen:
                found = "- (shows only in a chat with a reply; give one with --url)"
            else:
                found = "-"
            lines.append(f"  {match.element:<12} {found}")
        if self.proposed:
            lines += ["Proposed for the site file, though Nova needs none:", "  [selectors]"]
            lines += [f"  {name} = {json.dumps(css)}" for name, css in self.proposed.items()]
        return lines

    def verdict(self, title: str) -> str:
        unseen = [name for name in states.TEACHABLE if name not in self.seen]
        if not unseen:
            return f"{title} is ready."
        found = " and ".join(states.ELEMENTS[name] for name in self.seen)
        gaps = {
            "send": " It saw no Send button, and would press Enter.",
            "assistant": " It saw no reply, so reading one is untested.",
        }
        return f"On {title}, Nova found {found}.{''.join(gaps[name] for name in unseen)}"


def check_page(tab: Tab, url: str) -> Report:
    site = tab.site
    tab.go(url)
    look = _wait(
        tab, APPEAR_SECONDS, lambda look: look.composer != "missing" or _signed_out(look, site)
    )
    if look.composer != "missing":
        look = _wait(tab, LOADING_SECONDS, lambda look: look.familiar)
    in_chat = url != site.url
    if in_chat:
        look = _wait(tab, CONTROL_SECONDS, lambda look: bool(tab.call("lastReply")))
    problems = [str(sign.outcome(site)) for sign in states.stoppers(look, site)]
    if need := states.handover(look, site, sending=True):
        problems.append(f"{need.situation}. {need.task} with `nova browser`.")
    elif look.composer == "missing":
        problems.append(_not_found("composer", site))
    elif not problems:
        return _try_composer(tab, in_chat)
    return _report(tab, problems)


def save_outline(tab: Tab, path: Path) -> None:
    """Only the host is named, since a chat's address may be enough to open it."""
    heading = f"{tab.site.name} at {urlsplit(tab.page.url).hostname}"
    try:
        write_atomic(path, f"{heading}\n{tab.call('outline')}\n")
    except OSError as error:
        raise NovaError(f"Can't write {path}: {error.strerror}.") from error


def _try_composer(tab: Tab, in_chat: bool) -> Report:
    """Send appears only beside text, so a sample goes in. The user's draft is put back."""
    site, draft, problems = tab.site, tab.call("draft") or "", []
    try:
        composer.fill(tab, _SAMPLE)
        if tab.look().send != "ready":
            composer.wake_send(tab)
        send = _wait(tab, CONTROL_SECONDS, lambda look: look.send == "ready").send
        if send == "several" or (send == "missing" and site.selectors.send):
            problems.append(_not_found("send", site))
    except NovaError as error:
        problems.append(str(error))
    if in_chat and not tab.call("lastReply"):
        problems.append(_not_found("assistant", site))
    elif in_chat and site.selectors.done and not tab.look().marks_ends:
        problems.append(_not_found("done", site))
    report = _report(tab, problems)
    with suppress(NovaError):
        composer.fill(tab, composer.typable(draft))
    return report


def _report(tab: Tab, problems: list[str]) -> Report:
    look, site = tab.look(), tab.site
    there = (look.composer != "missing", look.send in ("ready", "disabled"), tab.call("lastReply"))
    seen = [name for name, found in zip(states.TEACHABLE, there, strict=True) if found]
    findings = tab.call("findings", None)
    proposed = {name: entry["selector"] for name, entry in findings.items() if entry}
    return Report(site.name, look.url, _survey(tab), problems, seen, proposed)


def _signed_out(look: Look, site: Site) -> bool:
    need = states.handover(look, site, sending=True)
    return bool(need and need.state == "signedOut")


def _survey(tab: Tab) -> list[Match]:
    described = tab.site.selectors.model_dump(by_alias=True)
    matches = [Match(**match) for match in tab.call("survey")]
    return [each for each in matches if described[each.element] or each.element in states.TEACHABLE]


def _not_found(element: str, site: Site) -> str:
    advice = f"No `{element}` was found. Set providers.{site.name}.selectors.{element}."
    teach = f" Or point it out with `nova browser teach {site.name}`."
    return advice + teach if element in states.TEACHABLE else advice


def _wait(tab: Tab, seconds: float, until: Callable[[Look], bool]) -> Look:
    return poll(tab.look, until, min(seconds, tab.timeout))
