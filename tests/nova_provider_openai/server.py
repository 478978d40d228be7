"""A scripted OpenAI-compatible server on loopback."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Response:
    """Each part is bytes to send, seconds to wait, or something to call."""

    parts: list
    status: int = 200
    headers: dict = field(default_factory=dict)


def event(content=None, finish=None, **delta):
    choice = {"delta": {"content": content, **delta}, "finish_reason": finish}
    return f"data: {json.dumps({'choices': [choice]}, ensure_ascii=False)}\n\n".encode()


def stream(text, finish="stop", tokens=None):
    usage = json.dumps({"choices": [], "usage": {"prompt_tokens": tokens}})
    ending = f"data: {usage}\n\ndata: [DONE]\n\n".encode()
    return Response([event(text[:2]), event(text[2:]), event(finish=finish), ending])


def whole(body, status=200, **headers):
    return Response([json.dumps(body).encode()], status, headers)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        key = self.headers.get("Authorization")
        self.server.requests.append({"path": self.path, "key": key, **json.loads(body or "{}")})
        response = self.server.script.pop(0) if self.server.script else stream("fine")
        self.send_response(response.status)
        for name, value in response.headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        with suppress(OSError):
            for part in response.parts:
                if isinstance(part, bytes):
                    self.wfile.write(part)
                else:
                    part() if callable(part) else time.sleep(part)

    def do_GET(self):
        """Only the list of models is scripted, and only before the first message."""
        if self.path == "/v1/models" and not any("model" in x for x in self.server.requests):
            return self.do_POST()
        self.send_response(200 if self.path in self.server.pages else 404)
        self.end_headers()
        return self.wfile.write(json.dumps(self.server.pages.get(self.path)).encode())

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.requests, self.pages = [], [], {}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()
