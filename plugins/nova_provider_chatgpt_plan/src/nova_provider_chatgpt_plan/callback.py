"""The page on this computer to which the browser returns after a sign-in."""

import sys
import threading
from hmac import compare_digest
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qsl, urlsplit

USUAL_PORT = 1455
_PATH = "/auth/callback"


class Callback(ThreadingTCPServer):
    """Once `arrived` is set, `answer` holds the query of the first address with the right state."""

    allow_reuse_address = sys.platform != "win32"  # where it would share a port that is in use
    daemon_threads = True

    def __init__(self, port: int) -> None:
        self._state = b""
        super().__init__(("127.0.0.1", port), _Page)
        self.port: int = self.server_address[1]
        self.address = f"http://127.0.0.1:{self.port}{_PATH}"
        self.arrived = threading.Event()
        self.answer: dict[str, str] = {}

    def listen_for(self, state: str) -> None:
        self._state = state.encode()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def take(self, address: str) -> bool:
        """A stray request, or one from an earlier attempt, doesn't end this one."""
        try:
            parts = urlsplit(address)
        except ValueError:
            return False
        query = dict(parse_qsl(parts.query))
        state = query.get("state", "").encode(errors="replace")
        is_ours = parts.path == _PATH and compare_digest(state, self._state)
        if is_ours and not self.arrived.is_set():
            self.answer = query
            self.arrived.set()
        return is_ours

    def server_close(self) -> None:
        if self._state:
            self.shutdown()
        super().server_close()

    def handle_error(self, request: object, client_address: object) -> None:
        """A browser that hangs up is no fault."""


class _Page(BaseHTTPRequestHandler):
    server: Callback
    timeout = 10

    def do_GET(self) -> None:
        is_ours = self.server.take(self.path)
        words = "This is not the sign-in that Nova is waiting for."
        body = b"You can close this tab, and go back to Nova." if is_ours else words.encode()
        self.send_response(200 if is_ours else 400)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """The address holds the sign-in's code."""
