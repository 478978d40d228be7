"""A provider for one site description. The heavy libraries load only when a chat opens."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nova_core.api import (
    Account,
    Chat,
    ChatContext,
    ConfigError,
    Diagnosis,
    NovaError,
    Provider,
    Route,
    Settings,
    read_text,
)

if TYPE_CHECKING:
    from nova_webchat.browser import Browser
    from nova_webchat.options import BrowserOptions
    from nova_webchat.site import Site


class WebProvider(Provider):
    """A faulty description still gives a provider, which names the fault when it is used."""

    accepts_images = True

    def __init__(self, path: Path) -> None:
        self._path = path
        self._browsers: set[Browser] = set()
        try:
            data = self._read()
        except NovaError:
            data = {}
        aliases = data.get("aliases")
        self.name = re.sub(r"[^\w-]+", "-", path.stem.lower())
        self.aliases = tuple(map(str, aliases)) if isinstance(aliases, list) else ()
        self.description = f"{data.get('title', path.stem)} in a browser"

    def _read(self) -> dict[str, Any]:
        try:
            return tomllib.loads(read_text(self._path))
        except tomllib.TOMLDecodeError as error:
            raise ConfigError(f"{self._path} is not valid TOML: {error}. Correct it.") from error

    def site(self, settings: Settings) -> "Site":
        """The description, with the user's overrides and what Nova remembers of the page."""
        from nova_webchat.memory import recall
        from nova_webchat.site import load_site

        site = load_site(self.name, self._read(), self._path, settings)
        return site.model_copy(update={"learned": recall(site)})

    def expected_limit(self, settings: Settings) -> int:
        return self.site(settings).message_limit

    def route(self, account: Account) -> Route | None:
        if (site := account.removeprefix("free-")) not in self.aliases:
            return None
        return Route(
            f"{self.description} that Nova drives: `nova model use {site}`. The site's terms"
            " forbid or restrict that, and you could lose your account.",
            risks_account=True,
        )

    def browser(self, options: "BrowserOptions") -> "Browser":
        """The shared browser, which this provider holds open until it is closed."""
        from nova_webchat.browser import Browser

        browser = Browser.shared(options, self)
        self._browsers.add(browser)
        return browser

    def open(self, context: ChatContext) -> Chat:
        from nova_webchat.assisted import AssistedChat
        from nova_webchat.chat import WebChat
        from nova_webchat.consent import require_consent
        from nova_webchat.options import BrowserOptions
        from nova_webchat.visit import Visit

        site, options = self.site(context.settings), BrowserOptions.read(context.settings)
        require_consent(site, context.settings, context.person)
        visit = Visit(site, options, self.browser(options), context)
        try:
            visit.enter()
        except BaseException:
            visit.leave()
            raise
        return AssistedChat(visit) if options.assisted else WebChat(visit)

    def diagnose(self, settings: Settings) -> Iterator[Diagnosis]:
        from nova_webchat.options import BrowserOptions
        from nova_webchat.programs import find_browser

        try:
            site = self.site(settings)
            program = find_browser(BrowserOptions.read(settings))
        except NovaError as error:
            yield Diagnosis(self.name, "can't be used", str(error))
        else:
            yield Diagnosis(self.name, f"{site.url} in {program}")

    def close(self) -> None:
        while self._browsers:
            self._browsers.pop().release(self)
