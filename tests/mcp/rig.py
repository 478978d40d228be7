"""Clients for the tests: the SDK's own, and one that writes bytes."""

import json
import re
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass

from anyio.from_thread import start_blocking_portal
from mcp import Client

from nova_core.system.shell import Shell
from nova_mcp.calls import Calls
from nova_mcp.server import build
from tests.core.driver import edit

FIX = edit("app.py", "    return 41", "    return 42")
NOVA = [sys.executable, "-P", "-m", "nova_core"]


def python(nova, code, name="script.py"):
    """A command line that runs this code, which is kept outside the project."""
    (script := nova.root.parent / name).write_text(code)
    return Shell(None).join([sys.executable, str(script)])


def held_command(nova):
    """It notes its process id in ../runs, and ends once ../go exists."""
    code = (
        "import os, time\nwith open('../runs', 'a') as f: print(os.getpid(), file=f)\n"
        "while not os.path.exists('../go'): time.sleep(0.02)\nprint('all done')"
    )
    return python(nova, code, "held.py")


def runs(nova):
    path = nova.root.parent / "runs"
    return [int(each) for each in path.read_text().split()] if path.exists() else []


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def ledger(nova):
    return nova.run("sent", "--json").json()


@dataclass
class Answer:
    text: str
    failed: bool

    def __contains__(self, words):
        return words in self.text

    @property
    def ticket(self):
        return (found := re.search(r'"ticket": "(\w+)"', self.text)) and found[1]


class Session:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {each.name: each for each in self._portal.call(self._client.list_tools).tools}

    def raw(self, name, **arguments):
        result = self._portal.call(self._client.call_tool, name, arguments)
        return Answer("\n".join(each.text for each in result.content), result.is_error)

    def finish(self, answer):
        while "Not finished" in answer:
            answer = self.raw("get_result", ticket=answer.ticket)
        return answer

    def call(self, name, **arguments):
        return self.finish(self.raw(name, **arguments))

    def read(self, *files):
        return self.call("read_files", files=list(files))

    def search(self, *patterns):
        return self.call("search", patterns=list(patterns))

    def patch(self, *diffs):
        return self.call("propose_patch", summary="a change", patch="".join(diffs))

    def run(self, command):
        return self.call("run_command", command=command, reason="to look")


@contextmanager
def session_with(server, **options):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield Session(portal, client)


@contextmanager
def connected(nova, approve, wait):
    app = nova.app()
    app.approvals.grant(approve)
    tools = app.workspace.tools("mcp", to_attend="open `nova mcp watch`")
    with (
        closing(Calls(tools, app.root, wait)) as calls,
        session_with(build(calls, app.root)) as session,
    ):
        yield session


class Process(subprocess.Popen):
    def __init__(self, root, *flags, **options):
        self.log = root.parent / "server.log"
        with self.log.open("wb") as log:
            command = [*NOVA, "mcp", "serve", "--project", str(root), *flags]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            super().__init__(command, cwd=root.parent, **pipes, **options)
        client = {"name": "test", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self.greeting = self.write(request(0, "initialize", hello)).reply()["result"]
        self.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}')

    def write(self, line):
        self.stdin.write(line + b"\n")
        self.stdin.flush()
        return self

    def reply(self):
        return json.loads(self.stdout.readline())


def request(number, method, params):
    # The id comes last, as the TypeScript SDK writes it.
    return json.dumps({"jsonrpc": "2.0", "method": method, "params": params, "id": number}).encode()


def tool_call(number, name, **arguments):
    return request(number, "tools/call", {"name": name, "arguments": arguments})
