import json

import pytest

from nova_core.api import Image, Message
from nova_core.testing import chat_context
from nova_provider_mock.provider import MockProvider
from tests.core.driver import need


def test_it_plays_the_scenario_then_answers_done_and_logs_each_prompt(nova, monkeypatch, tmp_path):
    scenario, log = tmp_path / "scenario.json", tmp_path / "log.jsonl"
    scenario.write_text(json.dumps([need("app.py"), "plain text"]), encoding="utf-16")
    monkeypatch.setenv("NOVA_MOCK_SCENARIO", str(scenario))
    monkeypatch.setenv("NOVA_MOCK_LOG", str(log))
    assert nova.run("fix", "Fix it", "--provider", "mock").status == 0
    first, second, third = (json.loads(line)["prompt"] for line in log.read_text().splitlines())
    assert ("Fix it" in first, "return 41" in second, "could not use" in third) == (True,) * 3


@pytest.mark.parametrize("content", [None, "{}", "["])
def test_a_bad_scenario_is_named(nova, monkeypatch, tmp_path, content):
    if content:
        (tmp_path / "bad.json").write_text(content)
    monkeypatch.setenv("NOVA_MOCK_SCENARIO", str(tmp_path / "bad.json"))
    result = nova.run("fix", "x", "--provider", "mock")
    assert (result.status, "bad.json" in result.err) == (1, True)


def test_images_are_logged_by_name_only_when_there_are_some(monkeypatch, tmp_path):
    monkeypatch.setenv("NOVA_MOCK_LOG", str(log := tmp_path / "log.jsonl"))
    assert MockProvider.accepts_images
    chat = MockProvider().open(chat_context(tmp_path))
    chat.send(Message("m1", "a", images=(Image(tmp_path / "shot.png", "image/png", b"x"),)))
    chat.send(Message("m2", "b"))
    entries = [json.loads(line) for line in log.read_text().splitlines()]
    assert entries == [{"prompt": "a", "images": ["shot.png"]}, {"prompt": "b"}]
