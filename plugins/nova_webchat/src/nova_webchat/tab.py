"""One browser tab, driven from the caller's thread."""

import asyncio
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

from playwright.async_api import ElementHandle, FilePayload, Frame, JSHandle, Page
from playwright.async_api import Error as PlaywrightError

from nova_core.api import ConfigError, Image, ProviderBroken, ProviderError
from nova_webchat import frames, worker
from nova_webchat.look import Look
from nova_webchat.site import Site

Result = TypeVar("Result")

_SCRIPTS = (
    *("tree", "find", "controls", "compose", "markdown"),
    *("turn", "transcript", "images", "learning", "look"),
)
_NAVIGATION_RETRIES = 20
_CLICK_SECONDS = 5
_FRAME_SECONDS = 5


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
        self.retry = "`nova resume`"
        """What takes up again whatever a failure of this tab has interrupted."""
        self.only_copy = False
        """Whether leaving this page would lose a chat, or a reply on its way."""
        self.holds_files = False
        """Nova has put files into the message box that haven't gone out."""
        self._frame = page.main_frame
        """The frame with the chat in it."""
        self._helpers: dict[Frame, JSHandle] = {}
        self._lost = False
        page.on("crash", lambda page: setattr(self, "_lost", True))

    @property
    def closed(self) -> bool:
        return self._lost or self.page.is_closed()

    def assign(self, chat: str, site: Site, timeout: float) -> None:
        if chat != self.chat or site.model_copy(update={"learned": self.site.learned}) != self.site:
            self._helpers.clear()
        self.chat, self.site, self.timeout, self.in_use = chat, site, timeout, True

    def go(self, url: str) -> None:
        self._helpers.clear()
        self._frame, self.holds_files = self.page.main_frame, False
        self._run(self._go(url))

    def call(self, function: str, *arguments: object) -> Any:
        """Run one of the functions that page/look.js returns."""
        return self._run(self._call(function, arguments))

    def look(self, message_id: str | None = None) -> Look:
        return Look.model_validate(self._run(self._look(message_id)))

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

    def upload(self, images: Sequence[Image]) -> bool:
        """Give the files to the page's file input or file chooser. False if it has neither."""
        return self._run(self._upload(images))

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
            raise ProviderError(f"{cause}. Run {self.retry} to go on.") from error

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
                    f"then run {self.retry}."
                ) from error

    async def _look(self, message_id: str | None) -> Any:
        """The page's script can't see into a frame of another origin, so it is put there too."""
        main = self.page.main_frame
        look = await self._call("look", (message_id,))
        if look["composer"] == "missing" and not (look["asked"] or look["replied"]):
            self._frame = await self._frame_with_box() or main
        if self._frame is not main:
            outer = await self._call("look", (None,), main)
            look = await self._call("look", (message_id,))
            walls = {"signedOut", "challenge"} & {*outer["states"]}
            look |= {"url": outer["url"], "states": [*look["states"], *walls]}
        return look

    async def _frame_with_box(self) -> Frame | None:
        for frame in self.page.frames[1:]:
            with suppress(PlaywrightError, TimeoutError):  # frames come and go, or never load
                async with asyncio.timeout(_FRAME_SECONDS):
                    if await frames.may_hold_chat(frame, self.site):
                        self._helpers.pop(frame, None)
                        helpers = await self._installed(frame)
                        if await helpers.evaluate("page => page.hasBox()"):
                            return frame
        return None

    async def _installed(self, frame: Frame) -> JSHandle:
        if frame not in self._helpers:
            site = self.site.model_dump(mode="json", by_alias=True)
            helpers = await frame.evaluate_handle(_script(), site)
            for element, selector in await helpers.evaluate("page => page.invalidSelectors()"):
                raise ConfigError(
                    f"The `{element}` selector of {self.site.name} is not valid CSS: {selector}. "
                    "Correct it in your settings or the site file."
                )
            self._helpers[frame] = helpers
        return self._helpers[frame]

    async def _call(
        self, function: str, arguments: tuple[object, ...], frame: Frame | None = None
    ) -> Any:
        """A page that navigates drops the helpers, so they are put back."""
        for _ in range(_NAVIGATION_RETRIES):
            if self._frame.is_detached():
                self._frame = self.page.main_frame
            try:
                helpers = await self._installed(frame or self._frame)
                call = "(page, [name, values]) => page[name](...values)"
                return await helpers.evaluate(call, [function, list(arguments)])
            except PlaywrightError as error:
                if self.closed or "closed" in first_line(error):
                    raise
                failure = error
                self._helpers.pop(frame or self._frame, None)
                await asyncio.sleep(0.1)
        raise ProviderBroken(f"Nova can't read the {self.site.title} page: {first_line(failure)}.")

    async def _element(self, name: str) -> ElementHandle | None:
        helpers = await self._installed(self._frame)
        found = await helpers.evaluate_handle("(page, name) => page.target(name)", name)
        element = found.as_element()
        owner = await element.owner_frame() if element else None
        if owner and owner is not self._frame:  # a click is aimed from the element's own frame
            return (await owner.evaluate_handle("element => element", element)).as_element()
        return element

    async def _upload(self, images: Sequence[Image]) -> bool:
        files = [
            FilePayload(name=image.path.name, mimeType=image.media_type, buffer=image.data)
            for image in images
        ]
        if field := await self._element("upload"):
            several = await field.evaluate("field => field.multiple")
            for batch in [files] if several else [[file] for file in files]:
                await (await self._element("upload") or field).set_input_files(batch)
        elif opener := await self._element("chooser"):
            async with self.page.expect_file_chooser(timeout=self.timeout * 1000) as opened:
                await opener.evaluate("button => button.click()")  # sites keep it hidden
            await (await opened.value).set_files(files)
        return bool(field or opener)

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
