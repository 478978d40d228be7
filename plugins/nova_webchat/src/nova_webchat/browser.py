"""The one browser that all the chats of a Nova run share."""

import asyncio
import atexit
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from playwright.async_api import BrowserContext, Playwright, async_playwright
from playwright.async_api import Error as PlaywrightError

from nova_core.api import Person, ProviderBroken, ProviderError
from nova_webchat import profiles, worker
from nova_webchat.options import BrowserOptions
from nova_webchat.programs import find_browser, runs_as_root
from nova_webchat.tab import Tab, first_line

MAX_IDLE_TABS = 4
_START_SECONDS = 90
_CLOSE_SECONDS = 15
# With these two, Playwright couldn't read the logins made in `nova browser`.
_OTHER_COOKIE_STORE = ["--password-store=basic", "--use-mock-keychain"]
_LOCKED = re.compile("ProcessSingleton|existing browser session|exitCode=21|profile .* in use")
_START_FAULTS = {
    "Missing X server|headed browser|platform failed to initialize": (
        "there is no screen. Run Nova on a desktop, or set browser.headless to true"
    ),
    "No usable sandbox|sandboxing failed": (
        "this system denies it a sandbox. Install Edge or Chrome from its maker's package"
    ),
    "remote debugging is disallowed": "a policy of your organisation forbids automating it",
}


class Browser:
    """Starts at the first tab, again after its window was closed, and ends with its last user."""

    _running: ClassVar[dict[tuple[object, ...], "Browser"]] = {}

    def __init__(self, options: BrowserOptions) -> None:
        self._options = options
        self._users: set[object] = set()
        self._tabs: list[Tab] = []
        self._driver: Playwright | None = None
        self._context: BrowserContext | None = None
        self._scratch: Path | None = None
        self._changing = asyncio.Lock()

    @classmethod
    def shared(cls, options: BrowserOptions, user: object) -> "Browser":
        key = (profiles.profile_folder(options.profile), options.persistent_profile)
        browser = cls._running.setdefault(key, cls(options))
        if not browser._users:
            atexit.register(browser._close)
        browser._options = options
        browser._users.add(user)
        return browser

    def release(self, user: object) -> None:
        self._users.discard(user)
        if not self._users:
            atexit.unregister(self._close)
            self._close()

    def tab_of(self, chat: str) -> Tab | None:
        """The tab that still shows a chat."""
        return next((tab for tab in self._tabs if tab.chat == chat and not tab.closed), None)

    def new_tab(self, person: Person) -> Tab:
        """A tab for another chat. One that holds a chat's only copy is the last to be reused."""
        self._tabs = [tab for tab in self._tabs if not tab.closed]
        idle = [tab for tab in self._tabs if not tab.in_use]
        spare = [tab for tab in idle if not tab.only_copy]
        if spare or len(idle) >= MAX_IDLE_TABS:
            tab = (spare or idle)[0]
            self._tabs.remove(tab)
        else:
            tab = self._open_tab(person)
        self._tabs.append(tab)
        return tab

    def _open_tab(self, person: Person) -> Tab:
        worker.run(self._settled(), _START_SECONDS)
        if self._context:
            with suppress(PlaywrightError, TimeoutError):
                return worker.run(self._page(self._context), _START_SECONDS)
        self._close()
        program, folder = find_browser(self._options), self._folder(person)
        try:
            context = worker.run(self._start(program, folder), _START_SECONDS)
            return worker.run(self._page(context), _START_SECONDS)
        except Exception as error:  # Playwright reports a dead driver as a bare Exception
            raise _start_failure(error, program, folder) from error

    def _folder(self, person: Person) -> Path:
        if self._options.persistent_profile:
            return profiles.free_profile(self._options.profile, person)
        self._scratch = Path(tempfile.mkdtemp(prefix="nova-profile-"))
        return self._scratch

    async def _settled(self) -> None:
        """Wait for a start that Ctrl+C left running."""
        async with self._changing:
            return

    async def _start(self, program: Path, folder: Path) -> BrowserContext:
        async with self._changing:
            self._driver = await async_playwright().start()
            self._context = await self._driver.chromium.launch_persistent_context(
                folder,
                executable_path=program,
                headless=self._options.headless,
                args=self._options.extra_args,
                ignore_default_args=_OTHER_COOKIE_STORE,
                chromium_sandbox=not runs_as_root(),
                no_viewport=not self._options.headless,
                handle_sigint=False,  # Ctrl+C stops a step, not the browser
                timeout=(_START_SECONDS - 10) * 1000,
            )
            return self._context

    async def _page(self, context: BrowserContext) -> Tab:
        taken = [tab.page for tab in self._tabs]
        blank = [page for page in context.pages if page.url == "about:blank" and page not in taken]
        return Tab(blank[0] if blank else await context.new_page())

    def _close(self) -> None:
        with suppress(Exception):  # it may be gone already, in any of several ways
            worker.run(self._stop(), _CLOSE_SECONDS)
        self._tabs.clear()
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)
            self._scratch = None

    async def _stop(self) -> None:
        async with self._changing:
            context, driver = self._context, self._driver
            self._context = self._driver = None
            try:
                if context:
                    await context.close()
            finally:
                if driver:
                    await driver.stop()


def _start_failure(error: Exception, program: Path, folder: Path) -> ProviderError:
    if _LOCKED.search(str(error)):
        return profiles.in_use(folder)
    known = (reason for sign, reason in _START_FAULTS.items() if re.search(sign, str(error)))
    unknown = f"{first_line(error)}. Check browser.executablePath and browser.extraArgs"
    return ProviderBroken(f"{program} didn't start: {next(known, unknown)}.", delivered=False)
