import json
from dataclasses import replace
from pathlib import Path

import pytest

from nova_core import api
from nova_core.config.settings import LayeredSettings
from nova_core.testing import ProviderConformance, Sandbox, chat_context
from nova_provider_openai import client
from nova_provider_openai.provider import OpenAIProvider
from tests.nova_provider_openai.server import Response, Server, event, stream, whole

KEY = "key-" + "k7" * 12
LLAMA_FULL = {"message": "too big", "type": "exceed_context_size_error", "n_ctx": 4096}


@pytest.fixture
def server():
    server = Server()
    yield server
    server.stop()


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(client.time, "sleep", taken.append)
    return taken


@pytest.fixture
def provider():
    return OpenAIProvider()


@pytest.fixture
def configure(server, tmp_path):
    def configure(patience=20_000, **options):
        section = {"baseUrl": server.url, "model": "tiny", **options}
        settings = {"providers": {"openai": section}, "protocol": {"timeoutMs": patience}}
        return chat_context(tmp_path, settings=settings)

    return configure


@pytest.fixture
def chat(provider, configure):
    chat = provider.open(configure())
    yield chat
    chat.close()


def say(chat, text="hello"):
    return chat.send(api.Message("m1", text))


class TestConformance(ProviderConformance):
    @pytest.fixture
    def context(self, configure):
        return configure()

    @pytest.fixture
    def received(self, server):
        return lambda: [request["messages"][-1]["content"] for request in server.requests]


def test_the_history_holds_only_finished_exchanges(server, chat):
    server.script = [stream("one"), whole({"error": "no"}, 400)]
    say(chat, "a")
    with pytest.raises(api.ProviderError):
        say(chat, "b")
    say(chat, "c")
    request = server.requests[-1]
    assert [turn["content"] for turn in request["messages"]] == ["a", "one", "c"]
    assert (request["path"], request["stream"]) == ("/v1/chat/completions", True)


@pytest.mark.parametrize(
    ("response", "reply"),
    [
        (Response([bytes([b]) for b in event("é\u2028😀", "stop")]), api.Reply("é\u2028😀")),
        (Response([b": ping\r\n\r\n", event("a", "stop").replace(b"\n", b"\r\n")]), api.Reply("a")),
        (Response([event(reasoning="hm"), event("a"), b"data: [DONE]"]), api.Reply("a")),
        (stream("<think>{}</think>\nanswer"), api.Reply("answer")),
        (whole({"choices": [{"message": {"content": "a"}}]}), api.Reply("a")),
        (stream("half", "length"), api.Reply("half", cut=True)),
        (Response([event("half"), event("more")[:20]]), api.Reply("half", cut=True)),
    ],
)
def test_answers_in_every_form(server, chat, response, reply):
    server.script = [response]
    assert say(chat) == reply


@pytest.mark.parametrize("piece", [event("I will fix it. "), event(reasoning="Wait, no. ")])
def test_a_model_that_repeats_itself_is_stopped(server, chat, piece):
    server.script = [Response([event("Sure. "), *[piece] * 500, event("done", "stop")])]
    with pytest.raises(api.ProviderError, match="repeating itself"):
        say(chat)


def test_similar_lines_are_not_a_loop(server, chat):
    rows = [event(f"+    row({number}, 0, 0, 0),\n") for number in range(500)]
    server.script = [Response([*rows, event(finish="stop")])]
    assert say(chat).text.count("row") == 500


def test_an_endless_answer_is_cut(server, provider, configure):
    chat = provider.open(configure(maxTokens=10**9))
    server.script = [Response([event("x" * 100_000)] * 40 + [event(finish="stop")])]
    reply = say(chat)
    assert reply.cut
    assert len(reply.text) < 2_200_000


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (whole({"error": {"message": "model 'x' not found"}}, 404), "'x' not found.*baseUrl"),
        (whole({"error": "unloaded"}), "unloaded"),
        (Response([event("a"), b'data: {"error": "crashed"}\n\n']), "crashed"),
        (Response([b"<html>Welcome</html>"]), "not a chat completion.*Welcome"),
        (whole([1]), "not a chat completion"),
        (whole({"choices": [{"delta": {"content": 5}}]}), "not a chat completion"),
        (Response([]), "empty"),
        (stream("<think>for ever", "length"), "empty"),
        (Response([event("a")], headers={"Content-Length": "9999"}), "broke"),
        (Response([], 307, {"Location": "/elsewhere"}), "307"),
    ],
)
def test_errors_in_every_form_are_not_repeated(server, chat, response, words):
    server.script = [response]
    with pytest.raises(api.ProviderError, match=words):
        say(chat)
    assert len(server.requests) == 1


def test_a_busy_server_is_asked_again(server, chat, pauses):
    server.script = [whole({}, 503), whole({}, 429, Retry_After="7")]
    assert (say(chat).text, pauses) == ("fine", [1, 7])


def test_retries_are_bounded(server, chat, pauses):
    server.script = [whole({"error": "loading"}, 503)] * 9
    with pytest.raises(api.ProviderError, match="loading"):
        say(chat)
    assert (len(server.requests), pauses) == (3, [1, 2])


@pytest.mark.parametrize(
    "response",
    [whole({}, 429, Retry_After="3600"), whole({"error": {"code": "insufficient_quota"}}, 429)],
)
def test_a_spent_quota_is_a_pause(server, chat, response):
    server.script = [response]
    with pytest.raises(api.QuotaReached) as raised:
        say(chat)
    assert not raised.value.delivered


def test_a_server_may_refuse_to_count_tokens(server, chat):
    server.script = [whole({"detail": "extra field: stream_options"}, 422)]
    assert say(chat).text == "fine"
    assert "stream_options" not in server.requests[-1]


def unsupported(name):
    error = {"message": f"'{name}' is not supported with this model.", "param": name}
    return whole({"error": error}, 400)


def test_a_reasoning_model_gets_only_what_it_takes(server, provider, configure):
    context = configure(maxTokens=900, temperature=0.2)
    chat = provider.open(context)
    server.script = [unsupported("max_tokens"), unsupported("temperature")]
    assert (say(chat).text, say(chat).text) == ("fine", "fine")
    names = ("max_tokens", "max_completion_tokens", "temperature")
    sent = [tuple(map(request.get, names)) for request in server.requests]
    assert sent == [(900, None, 0.2), (None, 900, 0.2), (None, 900, None), (None, 900, None)]
    assert ["temperature" in line for line in context.person.transcript] == [True]


@pytest.mark.parametrize(
    ("response", "requests"),
    [(unsupported("max_tokens"), 2), (whole({"error": "max_tokens is too large"}, 400), 1)],
)
def test_a_limit_on_tokens_is_never_dropped(server, provider, configure, response, requests):
    server.script = [response] * 3
    with pytest.raises(api.ProviderError, match="max_tokens"):
        say(provider.open(configure(maxTokens=900)))
    assert [900 in request.values() for request in server.requests] == [True] * requests


def test_thinking_that_uses_up_the_tokens_names_the_setting(server, provider, configure):
    server.script = [stream("", "length")]
    with pytest.raises(api.ProviderError, match=r"openai\.maxTokens"):
        say(provider.open(configure(maxTokens=900)))


@pytest.mark.parametrize("before", [[], [event(reasoning="hm")], [event("half")]])
def test_ollamas_failed_stream_is_an_error_and_no_reply(server, chat, before):
    server.script = [Response([*before, event("", role="assistant")])]
    with pytest.raises(api.ProviderError, match=r"broke off.*server's log"):
        say(chat, "a")
    say(chat, "b")
    assert server.requests[1]["messages"] == [{"role": "user", "content": "b"}]


def test_the_time_limit_is_for_silence(server, provider, configure):
    server.script = [Response([0.2, b": ping\n\n"] * 6 + [event("a", "stop")]), Response([5])]
    chat = provider.open(configure(patience=1000))
    assert say(chat).text == "a"
    with pytest.raises(api.ProviderError, match=r"protocol\.timeoutMs"):
        say(chat)


def test_a_stopped_server_got_nothing(server, chat):
    server.stop()
    with pytest.raises(api.ProviderError, match="Start the server") as raised:
        say(chat)
    assert not raised.value.delivered


@pytest.mark.parametrize(
    "response",
    [
        whole({"error": LLAMA_FULL}, 400),
        whole({"error": {"message": "This model's maximum context length is 4096 tokens."}}, 400),
        whole({"error": "It overflows: the model is loaded with context length of only 4096"}),
        stream("nonsense", tokens=4096),
    ],
)
def test_an_overflow_teaches_the_size_to_later_chats(server, provider, configure, chat, response):
    server.script = [response]
    with pytest.raises(api.MessageTooLong, match="4,096"):
        say(chat, "word " * 10_000)
    assert chat.message_limit == provider.open(configure()).message_limit < 10_000


@pytest.mark.parametrize("response", [whole({"error": LLAMA_FULL}, 400), stream("a", tokens=2500)])
def test_a_full_or_silently_shortened_chat_is_lost(server, chat, response):
    server.script = [stream("a", tokens=3000), response]
    say(chat)
    with pytest.raises(api.ChatLost):
        say(chat)


DENSE = "f(x, y) = {a};\n" * 400
OLLAMA = {"/api/ps": {"models": [{"name": "big"}, {"name": "tiny:latest", "context_length": 5000}]}}


@pytest.mark.parametrize("stated", [None, 32768])
@pytest.mark.parametrize(
    "pages",
    [
        OLLAMA,
        {"/api/v0/models": {"data": [{"id": "tiny", "loaded_context_length": 5000}]}},
        {"/api/ps": [], "/v1/models": {"data": [{"id": "tiny", "meta": {"n_ctx": 5000}}]}},
    ],
)
def test_a_small_loss_shows_in_the_size_that_the_server_tells(
    server, provider, configure, pages, stated
):
    server.pages, server.script = pages, [stream("nonsense", tokens=5000)]
    with pytest.raises(api.MessageTooLong, match="5,000"):
        say(provider.open(configure(contextTokens=stated)), DENSE)
    assert provider.open(configure(contextTokens=stated)).message_limit < 9000


@pytest.mark.parametrize("counted", [4095, 4096])
def test_a_small_loss_shows_in_a_count_that_stops_at_a_usual_size(server, chat, counted):
    server.script = [stream("nonsense", tokens=counted)]
    with pytest.raises(api.MessageTooLong, match="4,096"):
        say(chat, DENSE)


def test_a_prompt_that_fits_the_told_size_is_answered_and_bounds_the_next(server, chat):
    server.pages, server.script = OLLAMA, [stream("good", tokens=4096)]
    assert say(chat, DENSE).text == "good"
    with pytest.raises(api.ChatLost) as raised:
        say(chat)
    assert not raised.value.delivered


def test_a_reply_that_outgrew_the_context_is_not_used(server, chat):
    server.pages, server.script = OLLAMA, [stream(" ".join(map(str, range(2000))), tokens=3500)]
    with pytest.raises(api.MessageTooLong):
        say(chat, DENSE)


def test_a_count_that_grows_too_little_shows_a_dropped_turn(server, chat):
    server.script = [stream("a", tokens=3000), stream("b", tokens=3100)]
    say(chat)
    with pytest.raises(api.ChatLost):
        say(chat, "word " * 500)


def test_what_cannot_fit_is_not_sent(server, provider, configure):
    chat = provider.open(configure(contextTokens=4096))
    say(chat, "x" * chat.message_limit)
    with pytest.raises(api.ChatLost) as raised:
        say(chat, "x" * chat.message_limit)
    assert (len(server.requests), raised.value.delivered) == (1, False)


def test_the_only_chat_model_is_chosen_and_several_are_listed(server, provider, configure):
    context = configure(model=None)
    server.script = [whole({"data": [{"id": "a"}, {"id": "b"}]})]
    with pytest.raises(api.ProviderError, match="offers: a, b"):
        say(provider.open(context))
    server.script = [whole({"data": [{"id": "a"}, {"id": "text-embed"}]})]
    say(provider.open(context))
    assert server.requests[-1]["model"] == "a"


def test_variables_override_the_settings(server, provider, configure, monkeypatch):
    monkeypatch.setenv("NOVA_OPENAI_BASE_URL", server.url.removesuffix("v1"))
    monkeypatch.setenv("NOVA_OPENAI_MODEL", "other")
    say(provider.open(configure(baseUrl=f"{server.url}/wrong", temperature=0)))
    wanted = {"path": "/v1/chat/completions", "model": "other", "temperature": 0}
    assert wanted.items() <= server.requests[0].items()


@pytest.mark.parametrize(
    "options",
    [
        {"baseUrl": None},
        {"baseUrl": "localhost:1"},
        {"baseUrl": "http://localhost:port"},
        {"baseUrl": f"http://user:{KEY}@localhost"},
        {"apiKey": KEY},
        {"apiKeyEnv": KEY},
        {"modle": "tiny"},
    ],
)
def test_bad_settings_are_explained_without_the_key(provider, configure, options):
    context = configure(**options)
    with pytest.raises(api.ConfigError) as raised:
        provider.open(context)
    assert KEY not in str(raised.value)
    assert [line.remedy for line in provider.diagnose(context.settings)] == [str(raised.value)]


def test_the_key_is_sent_but_never_shown(server, provider, configure, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    server.script = [whole({"error": f"wrong key {KEY}"}, 401)]
    with pytest.raises(api.ProviderError, match=r"wrong key \[key\].*MY_KEY"):
        say(provider.open(configure(apiKeyEnv="MY_KEY")))
    assert server.requests[0]["key"] == f"Bearer {KEY}"


def test_openais_own_key_goes_to_no_other_server(server, provider, configure, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    say(provider.open(configure()))
    assert server.requests[0]["key"] is None


@pytest.mark.parametrize(
    ("setting", "sent"),
    [('baseUrl = "{}/theirs"', None), ('apiKeyEnv = "OTHER"', f"Bearer {KEY}")],
)
def test_even_a_trusted_project_cannot_steer_a_key(
    server, provider, configure, tmp_path, monkeypatch, setting, sent
):
    monkeypatch.setenv("NOVA_OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OTHER", "other")
    context = configure()
    (tmp_path / "nova.toml").write_text(f"[providers.openai]\n{setting.format(server.url)}")
    settings = LayeredSettings(tmp_path, tmp_path / "user-config.json")
    settings.grant()
    say(provider.open(replace(context, settings=settings)))
    assert server.requests[0]["key"] == sent


def test_nova_fixes_a_file_through_it(server, tmp_path):
    nova = Sandbox(tmp_path)
    nova.write({"app.py": "x = 1\n"})
    nova.env |= {"NOVA_OPENAI_BASE_URL": server.url, "NOVA_OPENAI_MODEL": "tiny"}
    patch = "--- a/app.py\n+++ b/app.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n"
    server.script = [
        stream(json.dumps({"protocol": "nova-agent/1", **reply}))
        for reply in (
            {"status": "NEED_FILES", "files": ["app.py"]},
            {"status": "PATCH_READY", "summary": "Two", "patch": patch},
        )
    ]
    done = nova.run("fix", "Make it two", "--provider", "openai", "--approve", "all")
    assert (done.status, (nova.project / "app.py").read_text()) == (0, "x = 2\n"), done.stderr


def show(chat, data=b"\x89PNG"):
    image = api.Image(Path("shots/login.png"), "image/png", data)
    return chat.send(api.Message("m1", "look", images=(image,)))


def test_an_image_is_sent_and_stays_in_the_chat(server, provider, chat):
    assert provider.accepts_images
    show(chat)
    say(chat, "and now?")
    first, _, last = server.requests[-1]["messages"]
    assert first["content"] == [
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBORw=="}},
        {"type": "text", "text": "look"},
    ]
    assert (server.requests[0]["messages"], last["content"]) == ([first], "and now?")


def test_the_bytes_of_an_image_are_not_counted_as_words(server, provider, configure):
    server.script = [stream("seen", tokens=1200)]
    chat = provider.open(configure(contextTokens=4096))
    assert show(chat, bytes(range(256)) * 2000).text == "seen"


@pytest.mark.parametrize(
    ("status", "said", "advice"),
    [
        (500, "image input is not supported by this server", "reads images"),
        (500, "this model is missing data required for image input", "reads images"),
        (200, "Model does not support images.", "reads images"),
        (400, "messages[0].content must be a string", "reads images"),
        (413, "Request Entity Too Large", "smaller image"),
    ],
)
def test_a_server_that_refuses_images_is_asked_once(server, chat, status, said, advice):
    server.script = [whole({"error": {"message": said}}, status)]
    with pytest.raises(api.ProviderError, match=f"login.png.*{advice}") as caught:
        show(chat)
    assert (type(caught.value), caught.value.delivered) == (api.ProviderError, False)
    say(chat)
    assert [len(request["messages"]) for request in server.requests] == [1, 1]


def test_an_image_is_not_blamed_for_a_missing_model(server, chat):
    server.script = [whole({"error": "model 'llama3.2-vision' not found"}, 404)]
    with pytest.raises(api.ProviderError, match=r"Check providers\.openai\.baseUrl"):
        show(chat)
