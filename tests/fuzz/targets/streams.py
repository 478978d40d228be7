"""What another program sends: a server's stream of events, and an editor's lines."""

import io
import json
import tempfile
from contextlib import suppress
from pathlib import Path

from acp import RequestError, schema
from pydantic import ValidationError

from nova_acp import markdown, wire
from nova_acp.attachments import Attached
from nova_provider_openai.responses import absorb_response
from nova_provider_openai.wire import Refusal, absorb_completion, read_answer

MESSAGE = {"type": "message", "content": [{"type": "output_text", "text": "Hi"}]}
EVENTS = [
    {"type": "response.output_text.delta", "delta": "Hi"},
    {"type": "response.output_item.added", "item": MESSAGE},
    {"type": "response.completed", "response": {"output": [MESSAGE], "usage": {"input_tokens": 1}}},
    {"type": "response.failed", "response": {"error": {"code": "usage_limit", "message": "No"}}},
    {"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}], "usage": {}},
    {"error": {"message": "the maximum context length is 4096"}},
]
BLOCKS = [
    {"type": "text", "text": "/plan ![a](b) <i> [c]: d"},
    {"type": "resource_link", "name": "a", "uri": "file://ROOT/a.py#L1-2"},
    {"type": "resource", "resource": {"uri": "file://ROOT/a.py", "text": "x = 1"}},
    {"type": "image", "mimeType": "image/png", "data": "iVBORw0KGgo="},
]
SEEDS = [
    *(f"event: e\ndata: {json.dumps(each)}\n\ndata: [DONE]\n\n" for each in EVENTS),
    *(json.dumps({"method": "p", "params": {"sessionId": "s", "prompt": [x]}}) for x in BLOCKS),
]
TOKENS = ["data: ", "\n\n", "null", "[]", "{}", "1e999", "\\ud800", "\\u0000", "%00", "#L", "../"]


def check(data, folder):
    for absorb in (absorb_response, absorb_completion):
        try:
            read_answer([data[:9], data[9:]], absorb, str.strip, stop_loops=True).text.encode()
        except Refusal as refusal:
            str((refusal.window, refusal.is_overflow, refusal.refuses_images))
    markdown.paragraph(data[:20_000].decode(errors="replace"), "markdown")
    (root := folder.resolve() / "project").joinpath("a.py").write_text("x = 1\ny = 2\n")
    for line in wire._lines(io.BytesIO(data.replace(b"ROOT", root.as_posix().encode()))):
        with suppress(RequestError, ValidationError), tempfile.TemporaryDirectory() as images:
            prompt = schema.PromptRequest.model_validate(wire._parsed(*line).get("params"))
            Attached(root, Path(images), lambda *_: None).line(prompt.prompt)
