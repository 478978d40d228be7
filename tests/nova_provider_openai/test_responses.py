"""The `openai` provider on a server that speaks the Responses API."""

import json
from pathlib import Path

import pytest

from nova_core import api
from nova_core.testing import chat_context
from nova_provider_openai.provider import OpenAIProvider
from tests.chatgpt_plan.stand_in import COMPLETED, delta, event
from tests.core.driver import need
from tests.nova_provider_openai.server import Response, Server, stream, whole


@pytest.fixture
def server():
    server = Server()
    yield server
    server.stop()


@pytest.fixture
def chat(server, tmp_path):
    options = {"baseUrl": server.url, "model": "m", "api": "responses", "maxTokens": 99}
    chat = OpenAIProvider().open(
        chat_context(tmp_path, settings={"providers": {"openai": options}})
    )
    yield chat
    chat.close()


def test_a_conversation_streams_and_carries_its_history(server, chat):
    another = event("response.output_item.added", item={"type": "message"})
    output = [{"type": "reasoning"}, {"type": "message", "content": [{"text": "At once"}]}]
    server.script += [
        Response([another, delta("Looking."), another, delta("Seen"), COMPLETED]),
        whole({"object": "response", "status": "completed", "output": output, "error": None}),
    ]
    pieces, image = [], api.Image(Path("a.png"), "image/png", b"x")
    first = chat.send(api.Message("1", "Look", images=(image,), on_text=pieces.append))
    assert first.text == "".join(pieces) == "Looking.\n\nSeen"
    assert chat.send(api.Message("2", "More")) == api.Reply("At once")
    last = server.requests[1]
    assert (last["path"], last["store"], last["max_output_tokens"]) == ("/v1/responses", False, 99)
    assert last["input"][0]["content"][0]["image_url"] == "data:image/png;base64,eA=="
    assert last["input"][1] == {"role": "assistant", "content": first.text}


@pytest.mark.parametrize("end", [b"", b"data: [DONE]\n\n", event("response.incomplete")])
def test_only_a_completed_response_is_whole(server, chat, end):
    server.script.append(Response([delta("Half"), end]))
    assert chat.send(api.Message("1", "Go")).cut


def test_a_quota_that_ends_in_mid_stream_pauses(server, chat):
    failed = event("response.failed", response={"error": {"code": "insufficient_quota"}})
    server.script.append(Response([delta("Half"), failed]))
    with pytest.raises(api.QuotaReached):
        chat.send(api.Message("1", "Go"))


def test_a_file_that_has_become_private_leaves_this_providers_history_too(nova, server):
    nova.configure(providers={"openai": {"baseUrl": server.url, "model": "m"}})
    hiding = stream(json.dumps(need("other.py")))
    hiding.parts.insert(0, lambda: nova.write({".novaignore": "app.py"}))
    server.script += [hiding, stream('{"status": "DONE"}')]
    assert nova.run("fix", "Look", "--provider", "openai", "--file", "app.py").status == 0
    assert ["return 41" in str(each) for each in server.requests] == [True, False]
