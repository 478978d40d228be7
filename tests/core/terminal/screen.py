"""The real `nova` in a real pseudo-terminal, with an emulator to read the screen."""

import json
import os
import signal
import sys
import time

import pexpect
import pyte

# A model that answers only once a file appears, so that a test can type while Nova waits.
SLOW_MOCK = """
import os, time
from nova_provider_mock.provider import MockChat
send = MockChat.send
def slow(chat, message):
    reply = send(chat, message)
    while os.path.exists(os.environ["HOLD"]):
        time.sleep(0.02)
    return reply
MockChat.send = slow
if "LIKELY_CODE" not in os.environ:  # it would add a question to every task
    from nova_core.plugins import Plugins
    Plugins.finders = lambda plugins: {}
from nova_core.cli.main import main
main()
"""


class Screen:
    def __init__(self, folder, *arguments, replies=(), columns=80, rows=200, env=None):
        self.hold, self._log = folder / "hold", folder / "log.jsonl"
        (folder / "scenario.json").write_text(json.dumps(list(replies)))
        inherited = {
            k: v for k, v in os.environ.items() if k not in ("NO_COLOR", "DISPLAY", "COLUMNS")
        }
        variables = inherited | {
            "TERM": "xterm-256color",
            "HOLD": str(self.hold),
            "NOVA_MOCK_SCENARIO": str(folder / "scenario.json"),
            "NOVA_MOCK_LOG": str(self._log),
        }
        self.raw = ""
        self._seen = 0
        self._screen = pyte.Screen(columns, 200)
        self._stream = pyte.Stream(self._screen)
        self.process = pexpect.spawn(
            sys.executable,
            ["-P", "-c", SLOW_MOCK, *arguments],
            env=variables | (env or {}),
            dimensions=(rows, columns),
            encoding="utf-8",
            # A suite that was started in the background inherits an ignored Ctrl+C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self._screen.display).rstrip()

    @property
    def sent(self):
        return [json.loads(line)["prompt"] for line in self._log.read_text().splitlines()]

    def wait(self, text):
        """Until `text` is on the line where the last wait ended, or below."""
        deadline = time.monotonic() + 90
        while True:
            below = "\n".join(self._screen.display[self._seen :])
            if text in below:
                self._seen += below.count("\n", 0, below.index(text))
                return self
            assert time.monotonic() < deadline, f"{text!r} never came:\n{self.text}"
            assert self._read(), f"Nova ended without {text!r}:\n{self.text}"

    def prompt(self):
        """Until a prompt is waiting for keys: it has switched bracketed paste on."""
        while self.raw.rfind("\x1b[?2004h") <= self.raw.rfind("\x1b[?2004l"):
            assert self._read(), f"Nova ended without a prompt:\n{self.text}"
        return self

    def type(self, keys):
        self.prompt()
        # In pieces, since a full terminal blocks until its echo has been read.
        for start in range(0, len(keys), 500):
            self.process.send(keys[start : start + 500])
            self._read()
        return self

    def enter(self, line):
        ended = self.prompt().raw.count("\x1b[?2004l")
        self.type(line + "\r")
        while self.raw.count("\x1b[?2004l") == ended and self._read():
            pass
        return self

    def end(self):
        while self._read():
            pass
        self.process.close()
        assert "Traceback" not in self.raw, self.raw
        return self.process.exitstatus

    def _read(self):
        try:
            chunk = self.process.read_nonblocking(1 << 16, timeout=0.05)
        except pexpect.TIMEOUT:
            return True
        except pexpect.EOF:
            return False
        self.raw += chunk
        self._stream.feed(chunk)
        return True
