"""One log for each run that changes something. It holds names and outcomes, never content."""

import json
from contextlib import suppress

from nova_core.state.folder import StateFolder
from nova_core.system.records import FORMAT, new_id, now


class RunLog:
    def __init__(self, state: StateFolder) -> None:
        self._state = state
        self._name = f"{new_id()}.log"

    def write(self, event: str, detail: str) -> None:
        line = {"version": FORMAT, "time": now().isoformat(), "event": event, "detail": detail}
        path = self._state.path("logs", self._name)
        with suppress(OSError):  # a log is never worth a task
            first = not path.exists()
            with path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(line) + "\n")
            if first:
                self._state.prune("logs", "*.log")
