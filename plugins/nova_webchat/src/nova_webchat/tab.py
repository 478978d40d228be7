"""One browser tab, driven from the caller's thread."""

import asyncio
from collections.abc import Awaitable
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

from playwright.async_api import ElementHandle, JSHandle, Page
from playwright.async_api import Error as PlaywrightError

from nova_core.api import ConfigError, ProviderBroken, ProviderError
from nova_webchat import worker
from nova_webchat.look import Look
from nova_webchat.site import Site

Result = TypeVar("Result")

_SCRIPTS = ("find", "compose", "markdown", "turn", "look")
_NAVIGATION_RETRIES = 20
_CLICK_SECONDS = 5


@cache
def _script() -> str:
    folder = files("nova_webchat") / "page"
    body = "\n".join((folder / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    return f"(site) => {{\n{body}\n}}"


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0].split(": ", 1)[-1].rstrip(". ") or "it timed out"


class Tab:
    site: Site
    timeout: float

    def __init__(self, page: Page) -> None:
        self.page = page
        self.chat = ""
        self.in_use = False
        self.only_copy = False
        """Whether leaving this page would lose a chat, or a reply on its way."""
        self._helpers: JSHandle | None = None
        self._lost = False
        page.on("crash", lambda page: setattr(self, "_lost", True))

    @property
    def closed(self) -> bool:
        return self._lost or self.page.is_closed()

    def assign(self, chat: str, site: Site, timeout: float) -> None:
        if chat != self.chat or site != self.site:
            self._helpers = None
        self.chat, self.site, self.timeout, self.in_use = chat, site, timeout, True

    def go(self, url: str) -> None:
        self._helpers = None
        self._run(self._go(url))

    def call(self, function: str, *arguments: object) -> Any:
        """Run one of the functions that page/look.js returns."""
        return self._run(self._call(function, arguments))

    def look(self, message_id: str | None = None) -> Look:
        return Look.model_validate(self.call("look", message_id))

    def bring_forward(self) -> None:
        self._run(self.page.bring_to_front())

    def can_click(self, name: str) -> bool:
        """Whether a click would reach the element. Nothing is clicked."""
        return self._run(self._can_click(name))

    def click(self, name: str) -> None:
        self._run(self._click(name))

    def press(self, *keys: str) -> None:
        """Press keys in the message box."""
        self._run(self._press(keys))

    def _run(self, step: Awaitable[Result]) -> Result:
        title = self.site.title
        try:
            return worker.run(step, max(self.timeout, 60) + 5)
        except (ProviderError, ConfigError):
            raise
        except Exception as error:  # Playwright reports a dead driver as a bare Exception
            self._lost |= "closed" in first_line(error)
            if self.closed:
                cause = f"The {title} window was closed"
            else:
                cause = f"The {title} page stopped working ({first_line(error)})"
            raise ProviderError(f"{cause}. `nova resume` returns to the chat.") from error

    async def _go(self, url: str) -> None:
        try:
            await self.page.goto(url, wait_until="domcontentloaded", timeout=self.timeout * 1000)
        except PlaywrightError as error:
            if self.closed:
                raise
            if "interrupted by another navigation" not in str(error):
                reason = first_line(error).partition(" at ")[0]
                raise ProviderError(
                    f"Can't open {url} ({reason}). Check the connection and the address, "
                    "then run `nova resume`."
                ) from error

    async def _installed(self) -> JSHandle:
        if self._helpers is None:
            site = self.site.model_dump(mode="json", by_alias=True)
            helpers = await self.page.evaluate_handle(_script(), site)
            for element, selector in await helpers.evaluate("page => page.invalidSelectors()"):
                raise ConfigError(
                    f"The `{element}` selector of {self.site.name} is not valid CSS: {selector}. "
                    "Correct it in your settings or the site file."
                )
            self._helpers = helpers
        return self._helpers

    async def _call(self, function: str, arguments: tuple[object, ...]) -> Any:
        """A page that navigates drops the helpers, so they are put back."""
        for _ in range(_NAVIGATION_RETRIES):
            try:
                helpers = await self._installed()
                call = "(page, [name, values]) => page[name](...values)"
                return await helpers.evaluate(call, [function, list(arguments)])
            except PlaywrightError as error:
                if self.closed or "closed" in first_line(error):
                    raise
                failure, self._helpers = error, None
                await asyncio.sleep(0.1)
        raise ProviderBroken(f"Nova can't read the {self.site.title} page: {first_line(failure)}.")

    async def _element(self, name: str) -> ElementHandle | None:
        helpers = await self._installed()
        found = await helpers.evaluate_handle("(page, name) => page.target(name)", name)
        return found.as_element()

    async def _can_click(self, name: str) -> bool:
        try:
            if element := await self._element(name):
                await element.click(trial=True, timeout=_CLICK_SECONDS * 1000)
        except PlaywrightError:
            if self.closed:
                raise
            return False
        return element is not None

    async def _click(self, name: str) -> None:
        if element := await self._element(name):
            await element.click(force=True, timeout=self.timeout * 1000)

    async def _press(self, keys: tuple[str, ...]) -> None:
        if element := await self._element("composer"):
            for key in keys:
                await element.press(key, timeout=self.timeout * 1000)
