"""The `browser` settings. The core checks every settings file with this model, so keep it light."""

from typing import Annotated, Self

from pydantic import BaseModel, Field
from pydantic.alias_generators import to_camel

from nova_core.api import ConfigError, Settings

_WEEK_MS = 7 * 24 * 3600 * 1000
_REFUSED_ARGUMENTS = {
    "user-data-dir": "Nova uses only its own browser profiles; name one with browser.profile",
    "remote-debugging": "any local program could use your logins through a debugging port",
}


class BrowserOptions(
    BaseModel, alias_generator=to_camel, extra="forbid", frozen=True, defer_build=True
):
    """A project needs trust to change a key, unless it is marked harmless or the change safer."""

    channel: str = "msedge"
    """The browser to look for first: `msedge`, `chrome` or `chromium`."""
    headless: bool = False
    """No window. You then can't sign in or pass a challenge during a task."""
    persistent_profile: bool = True
    """With false, the browser starts signed out each time, and keeps nothing."""
    timeout_ms: Annotated[int, Field(gt=0, le=_WEEK_MS), "harmless"] = 120_000
    """The wait for a page to load, or for Send to become usable."""
    executable_path: str | None = None
    """The browser's program."""
    extra_args: list[str] = []
    """More arguments. `--user-data-dir` and `--remote-debugging-*` are refused."""
    profile: str | None = None
    """The name of a second browser profile, which has its own sign-in."""
    temporary_chat: Annotated[bool, "true is safer"] = False
    """Start each task in the site's temporary chat, which ends when Nova exits."""
    assisted: Annotated[bool, "true is safer"] = False
    """Nova only fills the message box. You press Send and Copy, and paste the reply."""

    @classmethod
    def read(cls, settings: Settings) -> Self:
        options = settings.parse("browser", cls)
        for argument in options.extra_args:
            for switch, reason in _REFUSED_ARGUMENTS.items():
                if argument.strip().lstrip("-/").lower().startswith(switch):
                    raise ConfigError(f"Remove {argument} from browser.extraArgs: {reason}.")
        return options

    @property
    def timeout(self) -> float:
        """Seconds to wait for a page to load or a control to become usable."""
        return self.timeout_ms / 1000
