"""A chat site on loopback, with scripted replies.

To run a real `nova` against it, in a test marked `browser`:

    require_browser()
    with StandIn("claude", [{"status": "DONE", "summary": "All is well."}]) as site:
        site.write_config(nova_home)
        ...  # nova fix TASK --provider claude-web
        assert len(site.received) == 1

A reply is Markdown, a protocol object (which gets `protocol` and a fence), an `Answer`, or a
function from the message to any of these. A layout is a key of LAYOUTS in pages/layouts.js.
"""

import json
import os
import threading
import time
from dataclasses import asdict, dataclass, field
from functools import cache, partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from nova_core.api import ProviderBroken
from nova_webchat.options import BrowserOptions
from nova_webchat.programs import find_browser
from tests.webchat.build import PAGES, Missing, bundle

LAYOUTS = [site + age for site in ("chatgpt", "claude", "gemini") for age in ("", "-previous")]
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
# Without the toolbar's own web pages and a new process for each load, a test costs much less.
LEAN = [
    "--process-per-site",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton,"
    "RenderDocument,ProactivelySwapBrowsingInstance,BackForwardCache,PaintHolding,Translate",
]
BROWSER = {"headless": True, "extraArgs": OFFLINE + LEAN}
_START = {"chatgpt": "/", "claude": "/new", "gemini": "/app"}


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require_browser():
    """Skip with what to install, or fail where CI is set."""
    try:
        find_browser(BrowserOptions())
        bundle()
    except (Missing, ProviderBroken) as error:
        unavailable(str(error))


@dataclass
class Answer:
    """A reply and how it arrives. Times are in seconds."""

    text: str | None
    think: float = 0.05
    stalls: tuple[float, ...] = (0.02, 0.02)
    """The text comes in pieces, with these waits between them."""
    false_finish: float = 0
    """After the first piece the turn looks complete for this long."""
    silent_stall: float = 0
    """After the first piece Stop goes away for this long, with no end mark."""
    held: bool = False
    """The last frame waits for `StandIn.release`."""
    end: dict = field(default_factory=dict)
    """Overrides for the last frame: done, busy, aside and toast (HTML), unrendered, chosen."""

    def frames(self):
        idle = {"busy": False, "done": False, "aside": "", "toast": ""}
        frames, at = [idle | {"at": 0, "text": None, "busy": True}], self.think
        for index, stall in enumerate(self.stalls if self.text else ()):
            piece = self.text[: len(self.text) * (index + 1) // (len(self.stalls) + 1)]
            if index == 0 and (lull := self.false_finish or self.silent_stall):
                frames.append(idle | {"at": at, "text": piece, "done": bool(self.false_finish)})
                at += lull
            frames.append(idle | {"at": at, "text": piece, "busy": True})
            at += stall
        return [*frames, idle | {"at": at, "text": self.text, "done": True} | self.end]


@dataclass
class Page:
    """How the page behaves. A change shows at the next load."""

    layout: str
    editor: str | None = None
    code: str | None = None
    sealed_code: bool = False
    draft: str = ""
    extra: str = ""
    """HTML above the chat: a banner, a dialog, a sign-in button."""
    renamed: dict = field(default_factory=dict)
    """Replacements in the markup, as after a redesign."""
    scrambled: bool = False
    """Every class, id and test id has another name."""
    tabs_as_spaces: bool = False
    uploads: str = ""
    """What becomes of a file: `kept`, `dropped` or `refused`. It waits for `StandIn.release`."""
    translated: bool = False
    addresses: bool = True
    mounted_rows: int = 11
    shown_length: int | None = None
    kept_length: int | None = None
    """The site drops the rest of a message without a word."""
    box_limit: int | None = None
    send_locked: bool = False
    deaf: bool = False
    """Send does nothing."""
    refusal: str = ""
    """HTML shown instead of sending."""
    wall: str = ""
    """A whole page served instead of the chat."""


class StandIn:
    def __init__(self, layout, replies=(), **page):
        self.page = Page(layout, **page)
        self.site = layout.removesuffix("-previous")
        self.provider = f"{self.site}-web"
        self.replies = list(replies)
        self.received = []
        self.images = []
        self.temporary = []
        self.finished = []
        """When each reply's last frame was drawn, as `time.time()`."""
        self.stray_presses = 0
        self.chats = {}
        self.cookie = None
        """What came with the latest page load."""
        self.trusted_types = self.site == "gemini"
        self._released = threading.Event()
        self._script = _script_address()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self._server.handle_error = lambda *_: None  # a closing browser drops its connections
        self.url = f"http://127.0.0.1:{self._server.server_port}{_START[self.site]}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.release()
        self._server.shutdown()
        self._server.server_close()

    def release(self):
        self._released.set()

    def config(self, browser=(), provider=(), **sections):
        """The user's settings that point this site's provider here."""
        own = {"url": self.url, "acceptedTerms": True, **dict(provider)}
        return {"browser": BROWSER | dict(browser), "providers": {self.provider: own}, **sections}

    def write_config(self, home, **changes):
        home.mkdir(parents=True, exist_ok=True)
        (home / "config.json").write_text(json.dumps({"version": 1, **self.config(**changes)}))

    def get(self, path):
        if self.page.wall:
            return "text/html", self.page.wall.encode()
        chat = path.partition("?")[0].rpartition("/")[2]
        turns = [_aged(turn) for turn in self.chats.get(chat, ())]
        data = {"page": asdict(self.page), "chat": chat if turns else None, "turns": turns}
        embedded = json.dumps(data).replace("<", "\\u003c")
        html = (
            f"<!doctype html><title>Stand-in</title><style>{(PAGES / 'style.css').read_text()}"
            f'</style><div id="app"></div><script id="data" type="application/json">{embedded}'
            f'</script><script src="{self._script}"></script>'
        )
        return "text/html", html.encode()

    def post(self, path, body):
        if path == "/api/send":
            return self._answer(body["chat"] or os.urandom(8).hex(), body)
        if path == "/api/finished":
            self.finished.append(body["at"])
        elif path == "/api/released":
            self._released.wait()
        else:
            self.stray_presses += 1
        return {}

    def _answer(self, chat, body):
        question = body["text"][: self.page.kept_length]
        self.received.append(question)
        self.temporary.append(body["temporary"])
        reply = self.replies.pop(0) if self.replies else "The script has run out."
        reply = reply(question) if callable(reply) else reply
        reply = fenced(reply) if isinstance(reply, dict) else reply
        answer = reply if isinstance(reply, Answer) else Answer(reply)
        turn = {"key": os.urandom(8).hex(), "question": question, "images": body.get("images", [])}
        self.images += turn["images"]
        turn |= {"frames": answer.frames(), "held": answer.held}
        self.chats.setdefault(chat, []).append(turn | {"started": time.monotonic()})
        return {"chat": chat, "turn": turn | {"age": 0}}


def fenced(reply):
    return f"```json\n{json.dumps({'protocol': 'nova-agent/1', **reply}, indent=2)}\n```"


def _aged(turn):
    return turn | {"age": time.monotonic() - turn["started"]}


@cache
def _script_address():
    """One address for all the stand-ins, so that the browser compiles their script once."""
    script = bundle()
    handler = partial(_ScriptHandler, directory=script.parent)
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    server.handle_error = lambda *_: None
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/{script.name}"


class _ScriptHandler(SimpleHTTPRequestHandler):
    def guess_type(self, path):
        return "text/javascript; charset=utf-8"

    def end_headers(self):
        self.send_header("Cache-Control", "max-age=86400, immutable")
        super().end_headers()

    def log_message(self, *_):
        pass


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.stand_in
        if self.headers["Sec-Fetch-Dest"] == "document":
            site.cookie = self.headers["Cookie"]
        self._respond(*site.get(self.path))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = self.server.stand_in.post(self.path, body)
        self._respond("application/json", json.dumps(answer).encode())

    def _respond(self, kind, body):
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        if self.server.stand_in.trusted_types:
            policy = "require-trusted-types-for 'script'; script-src http://127.0.0.1:*"
            self.send_header("Content-Security-Policy", policy)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
