import json

import pytest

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
