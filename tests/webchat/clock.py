"""Time that leaps ahead while the page has nothing more to do.

Nova keeps its real time-outs, a wait for what will never come is over in a few looks, and a slow
computer changes no outcome. A page that has work outstanding says so in `window.pending`.
"""

import time

from playwright.async_api import Error as PlaywrightError

from nova_webchat import worker
from nova_webchat.tab import Tab

LEAP = 10
AT_REST = "document.readyState === 'complete' && !window.pending"


class Clock:
    def __init__(self, monkeypatch):
        self.skipped = 0
        self.page = self._look = None
        self._condition, self._steps = None, []
        look = Tab.look

        def noting(tab, message_id=None):
            self.page, self._look = tab.page, look(tab, message_id)
            return self._look

        monkeypatch.setattr(Tab, "look", noting)
        monkeypatch.setattr("nova_webchat.timing.time", self)

    def when(self, condition, *steps):
        """Take one step in each pause that follows a look which meets the condition."""
        self._condition, self._steps = condition, list(steps)

    def skip(self, seconds):
        self.skipped += seconds

    def monotonic(self):
        return time.monotonic() + self.skipped

    def sleep(self, seconds):
        if self._steps and self._condition(self._look):
            self._steps.pop(0)()
        elif self._at_rest():
            self.skip(LEAP)
        else:
            time.sleep(seconds)

    def _at_rest(self):
        try:
            return worker.run(self.page.evaluate(AT_REST), 60)
        except PlaywrightError:  # it is navigating, or closed
            return False
