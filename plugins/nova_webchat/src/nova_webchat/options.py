"""The `browser` settings."""

from typing import Self

from pydantic import ConfigDict

from nova_core.api import ConfigError, Settings
from nova_webchat.site import Record

_REFUSED_ARGUMENTS = {
    "user-data-dir": "Nova uses only its own profiles; name one with browser.profile",
    "remote-debugging": "any local program could use your logins through a debugging port",
}


class BrowserOptions(Record):
    model_config = ConfigDict(extra="ignore")

    channel: str = "msedge"
    headless: bool = False
    persistent_profile: bool = True
    timeout_ms: int = 120_000
    executable_path: str | None = None
    extra_args: tuple[str, ...] = ()
    profile: str | None = None
    temporary_chat: bool = False
    assisted: bool = False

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
