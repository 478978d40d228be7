"""An editor that speaks the protocol in raw JSON, to an agent on a thread or in a process."""

import json
import threading
from itertools import count
from pathlib import Path
from queue import SimpleQueue

from tests.core.driver import edit

FIX = edit("app.py", "    return 41", "    return 42")
_PATIENCE = 90


class Refused(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


class Editor:
    """`answers` go to the requests for permission: an option's id, or a function of the request.

    With `buffers`, the texts of its open files by name, it offers to read files.
    """

    def __init__(self, root, to_agent, from_agent, buffers=None):
        self.buffers, offers = buffers, {"fs": {"readTextFile": buffers is not None}}
        self.root, self.to_agent, self.session = root, to_agent, None
        self.updates, self.asked, self.answers, self.others = [], [], [], []
        self._ids, self._incoming = count(1), SimpleQueue()
        threading.Thread(target=self._listen, args=(from_agent,), daemon=True).start()
        self.greeting = self.call("initialize", protocolVersion=1, clientCapabilities=offers)

    def _listen(self, stream):
        with stream:
            for line in stream:
                self._incoming.put(line)
        self._incoming.put(b"the agent has gone")

    def write(self, line):
        self.to_agent.write(line + b"\n")
        self.to_agent.flush()

    def send(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def begin(self, method, **params):
        self.send(id=(number := f"r{next(self._ids)}"), method=method, params=params)
        return number

    def call(self, method, **params):
        return self.result(self.begin(method, **params))

    def result(self, number):
        def answer():
            return next((each for each in self.others if each.get("id", "") == number), None)

        self.until(answer)
        self.others.remove(message := answer())
        if "error" in message:
            raise Refused(message["error"])
        return message["result"]

    def until(self, condition):
        while not condition():
            message = json.loads(self._incoming.get(timeout=_PATIENCE))
            if message.get("method") == "session/update":
                self.updates.append(message["params"]["update"])
            elif message.get("method") == "session/request_permission":
                self._answer(message)
            elif message.get("method") == "fs/read_text_file":
                self._read(message)
            else:
                self.others.append(message)

    def _read(self, request):
        name = Path(request["params"]["path"]).relative_to(self.root).as_posix()
        if name in self.buffers:
            self.send(id=request["id"], result={"content": self.buffers[name]})
        else:
            self.send(id=request["id"], error={"code": -32002, "message": "Not open"})

    def _answer(self, request):
        self.asked.append(request["params"])
        assert self.answers, f"Unexpected: {request['params']['toolCall']['title']}"
        answer = self.answers.pop(0)
        if (answer := answer(request) if callable(answer) else answer) is not None:
            outcome = {"outcome": "selected", "optionId": answer}
            self.send(id=request["id"], result={"outcome": outcome})

    def new(self, servers=()):
        opened = self.call("session/new", cwd=str(self.root), mcpServers=[*servers])
        self.session = opened["sessionId"]
        return opened

    def load(self, session):
        self.session = session
        return self.call("session/load", cwd=str(self.root), sessionId=session, mcpServers=[])

    def start(self, *blocks, answers=()):
        self.session or self.new()
        self.updates, self.asked, self.answers = [], [], [*answers]
        prompt = [{"type": "text", "text": x} if isinstance(x, str) else x for x in blocks]
        return self.begin("session/prompt", sessionId=self.session, prompt=prompt)

    def prompt(self, *blocks, answers=()):
        reason = self.result(self.start(*blocks, answers=answers))["stopReason"]
        assert not self.answers, self.text
        return reason

    def cancel(self, request=None):
        self.send(method="session/cancel", params={"sessionId": self.session})
        if request:
            self.send(id=request["id"], result={"outcome": {"outcome": "cancelled"}})

    def of(self, kind):
        return [each for each in self.updates if each["sessionUpdate"] == kind]

    @property
    def text(self):
        return "".join(each["content"]["text"] for each in self.of("agent_message_chunk"))

    @property
    def calls(self):
        """Each tool call as it stands in the end."""
        calls = {}
        for each in self.updates:
            if "toolCallId" in each:
                calls.setdefault(each["toolCallId"], {}).update(each)
        return [*calls.values()]
