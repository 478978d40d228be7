"""Several features in one project, and their place in `sessions`, `resume` and the shell."""

import pytest

from nova_core.api import QuotaReached
from nova_spec.names import name_for
from nova_spec.request import file_meant
from tests.core.driver import token
from tests.spec.rig import ARCHITECTURE, FRAMING, REQUEST, SPECIFICATION

SENTENCE = "Add a yearly report to the budget"
GOALLESS = "\n".join(line for line in FRAMING.split("\n") if "GOAL-" not in line)


def listed(member):
    return [(each["name"], each["chosen"]) for each in member.json("list")]


def test_a_second_feature_starts_from_a_sentence_and_leaves_the_first_alone(specified):
    before = specified.json("status")
    [prompt] = specified.spec("new", SENTENCE, replies=[GOALLESS], expect=3).sent
    assert f"> {SENTENCE}" in prompt
    assert listed(specified) == [("personal-budget", False), ("yearly-report-budget", True)]
    assert "PC1 of yearly-report-budget" in specified.spec("approve").out
    assert specified.json("status", "--feature", "pers")["artifacts"] == before["artifacts"]
    specified.spec("use", "personal-budget")
    assert specified.json("status") == before


def test_the_same_request_again_goes_on_with_its_feature(specified):
    specified.spec("run", *SENTENCE.split(), replies=[GOALLESS], expect=3)
    assert not specified.spec("run", REQUEST).sent
    assert listed(specified) == [("personal-budget", True), ("yearly-report-budget", False)]
    assert not specified.spec("new", SENTENCE, expect=3).sent
    assert listed(specified) == [("personal-budget", False), ("yearly-report-budget", True)]


def test_another_file_is_still_an_amendment_for_run_and_a_feature_for_new(specified):
    specified.write({"other.yaml": REQUEST.read_text().replace("6 weeks", "7 weeks")})
    assert "nova spec new" in specified.spec("run", "other.yaml", expect=3).err
    specified.spec("new", "other.yaml", replies=[FRAMING], expect=3)
    assert listed(specified) == [("personal-budget", False), ("personal-budget-2", True)]


def test_advice_names_a_feature_that_is_not_the_chosen_one(specified):
    specified.spec("new", SENTENCE, "--name", "Year", replies=[GOALLESS], expect=3)
    specified.spec("use", "personal")
    advice = "nova spec approve --feature year`"
    assert advice in specified.spec("run", "--feature", "year", expect=3).err
    assert advice in specified.spec("status", "--feature", "year").out
    assert advice in specified.run("resume", expect=3).err


def test_wrong_names_and_requests_are_refused(specified):
    for arguments, status, words in [
        (["use", "nothing"], 2, "Use: personal-budget"),
        (["new", SENTENCE, "--name", "../x"], 2, "can't name"),
        (["new", SENTENCE, "--name", "personal-budget"], 2, "already"),
        (["new", " "], 2, "is empty"),
        (["new", "missing.yaml"], 1, "missing.yaml"),
    ]:
        assert words in specified.spec(*arguments, expect=status).err
    assert len(listed(specified)) == 1


def test_a_page_of_prose_is_a_request_and_no_secret_names_a_feature(ann):
    page = f"# Use {token()} to sign in\r\n\r\nIt replaces the password.\r\n"
    ann.write({"idea.md": page.encode("utf-16")})
    [prompt] = ann.spec("new", "idea.md", replies=[GOALLESS], expect=3).sent
    assert ("> It replaces the password." in prompt, token() in prompt) == (True, False)
    assert token().lower()[4:20] not in listed(ann)[0][0]


@pytest.mark.parametrize(
    ("words", "is_file"),
    [
        ("request.yml", True),
        ("my request.yaml", True),
        (r"C:\My own files\request.json", True),
        ("Read the limits from config.yaml", False),
        ("Support TCP/IP " + "very " * 200 + "well", False),
        ("\u6dfb\u52a0\u5e74\u5ea6\u62a5\u544a", False),
    ],
)
def test_a_missing_file_is_not_taken_for_a_sentence(tmp_path, words, is_file):
    assert bool(file_meant(words, tmp_path)) is is_file


def test_any_title_gives_a_name():
    titles = ("Caf\u00e9's men\u00fc", "\u62a5\u544a", "Add it", "x" * 99)
    assert [name_for(each) for each in titles] == ["cafes-menu", "feature", "add-it", "x" * 32]


def test_resume_goes_on_with_the_provider_that_the_feature_had(ann):
    assert ann.run("sessions", "--json").json() == []
    assert not ann.state.exists()
    ann.spec("new", REQUEST, replies=[QuotaReached("None left.", delivered=False)], expect=3)
    assert len(ann.run("resume", replies=[FRAMING], expect=3).sent) == 1
    [work] = ann.run("sessions", "--json").json()
    assert (work["id"], work["waitsFor"]) == ("spec-personal-budget", "nova spec approve")
    ann.spec("approve")
    assert not ann.run("resume", "--provider", "mock", "--max-messages", 0, expect=3).sent
    ann.run("resume", "--provider", "scripted", replies=[SPECIFICATION, ARCHITECTURE], expect=3)
    ann.spec("approve")
    assert ann.run("sessions", "--json").json() == []


def test_the_shell_has_spec(ann):
    done = ann.shell(f"/spec new {SENTENCE}", "/spec approve", "/spec", replies=[GOALLESS])
    assert f"yearly-report-budget: {SENTENCE}" in done.out
    assert "PC1 approved" in done.out
