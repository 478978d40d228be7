"""Settings that change while the shell is open bind the very next line."""

import io
import sys

import pytest

from tests.core.driver import need, reply


@pytest.fixture
def second_line(nova, monkeypatch):
    """Runs two lines in one shell. `policy` becomes nova.toml while the first is answered."""

    def run(policy, *replies):
        def first():
            nova.write({"nova.toml": policy, "notes.txt": "ticket ACME-123456\n"})
            return reply("DONE")

        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"one\ntwo\n")))
        return nova.run("--provider", "scripted", replies=[first, *replies])

    return run


def test_a_new_exclusion_hides_the_file(second_line):
    result = second_line('exclude = ["app.py"]', need("app.py"))
    assert "hidden by" in result.sent[2]
    assert "return 41" not in result.all_sent


def test_a_new_secret_pattern_is_looked_for(second_line):
    result = second_line('[secrets]\npatterns = ["ACME-[0-9]+"]', need("notes.txt"))
    assert "withheld" in result.sent[2]


def test_a_provider_that_is_now_forbidden_gets_nothing_more(second_line):
    result = second_line('[policy]\nallowedProviders = ["paste"]')
    assert (len(result.sent), "forbids" in result.err) == (1, True)
