"""Standing approvals. They come from the person alone, and last for one run of Nova."""

from collections.abc import Iterable

from nova_core.config.schema import Approval
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd

KINDS: tuple[Approval, ...] = ("read", "command", "write")


class Approvals:
    def __init__(self, settings: LayeredSettings, ui: FrontEnd) -> None:
        self._settings = settings
        self._ui = ui
        self._granted: set[Approval] = set()

    def permits(self, kind: Approval) -> bool:
        """Whether the team's policy lets this approval stand at all."""
        return kind in self._settings.config.policy.allowed_approvals

    def has(self, kind: Approval) -> bool:
        return kind in self._granted and self.permits(kind)

    def standing(self) -> list[Approval]:
        return [kind for kind in KINDS if self.has(kind)]

    def grant(self, wanted: Iterable[str]) -> None:
        names = set(wanted)
        for kind in (each for each in KINDS if each in names or "all" in names):
            if not self.permits(kind):
                self._ui.report(events.ApprovalForbidden(kind))
                continue
            if kind == "write" and not self.has(kind):
                self._warn_of_tests()
            self._granted.add(kind)

    def covers_writes(self) -> bool:
        """Whether a patch may land unasked. Turning confirmation off counts only in a terminal."""
        if self.has("write"):
            return True
        unasked = not self._settings.config.patches.require_confirmation
        if unasked and self._ui.interactive and self.permits("write"):
            self._warn_of_tests()
            return True
        return False

    def keep_only(self, kinds: Iterable[Approval]) -> None:
        self._granted.intersection_update(kinds)

    def _warn_of_tests(self) -> None:
        if self._settings.config.tests:
            self._ui.report(events.TestsRunUnreviewed())
