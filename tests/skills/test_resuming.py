"""A paused run is listed, resumed, and logged as the one run that it is."""

import json
import re
import shutil

import pytest

from nova_core.terminal.console import Terminal
from tests.skills.scripted import block, done, fake_token, patch
from tests.skills.test_own_files import command, install, need

WRITE = ("--approve", "write")
CAP = ("--max-messages", "1")


def open_work(nova):
    return [row for row in json.loads(nova("sessions", "--json").out) if row["kind"] == "skill"]


def paste_reply(nova, text):
    message = max(nova.project.rglob("*-message.txt"), key=lambda path: path.stat().st_mtime_ns)
    nova.write(message.with_name(message.name.replace("message", "reply")), text)


@pytest.mark.parametrize("how", ["run", "task", "latest", "shell"])
def test_a_resumed_task_is_logged_as_one_finished_run(nova, how):
    install(nova)
    nova.write("a.txt", "one\n")
    paused = nova.skill("run", "pdf", "Fill it", *CAP, replies=[need("a.txt")], status=3)
    (run,), (work,) = nova.json("runs"), open_work(nova)
    task = re.search(r"nova resume (\S+)", paused.err)[1]
    assert (run["outcome"], run["session"], work["id"]) == ("paused", task, run["id"])
    assert work["messages"] == 1
    answers = [need("references/api.md:7-7"), patch("a.txt", "one", "two")]
    if how == "shell":
        result = nova(stdin="/approve-write\n/resume\n", replies=answers)
    else:
        named = {"run": [run["id"]], "task": [task], "latest": []}[how]
        result = nova("resume", *named, *WRITE, replies=answers)
    assert ("Rule 7 " in result.prompts[1], "now says" in result.prompts[0]) == (True, False)
    (after,) = nova.json("runs")
    assert (after["id"], after["outcome"], after["messages"]) == (run["id"], "applied", 3)
    assert (len(after["operations"]), nova.read("a.txt"), open_work(nova)) == (1, "two\n", [])


def test_the_same_words_twice_are_two_tasks_which_need_no_page_to_go_on(nova):
    nova.mark("job")
    for _ in range(2):
        nova.skill("run", "job", "Go", "--max-messages", "0", status=3)
    assert len({each["session"] for each in nova.json("runs")}) == len(open_work(nova)) == 2
    (nova.project / "docs/job.md").unlink()
    nova("resume", "--max-messages", "0", status=3)
    assert "The answer." in nova("resume", replies=[done("The answer.")]).out
    assert [each["outcome"] for each in nova.json("runs")] == ["paused", "answered"]


def test_a_task_that_got_stuck_is_resumed_with_its_scripts(nova):
    install(nova)
    nova.skill("run", "pdf", replies=["{"] * 4, status=1)
    assert nova.json("runs")[0]["outcome"] == "failed"
    answers = [command("python scripts/fill.py"), done()]
    assert "filled 1" in nova("resume", "--approve", "command", replies=answers).prompts[1]
    assert [each["outcome"] for each in nova.json("runs")] == ["answered"]


def test_a_task_whose_session_is_gone_starts_again(nova):
    nova.mark("job")
    nova.skill("run", "job", "Count the cats", "--max-messages", "0", status=3)
    shutil.rmtree(nova.project / ".nova_agents")
    assert "Count the cats" in nova("resume").prompts[0]
    assert open_work(nova) == []


@pytest.mark.parametrize("again", [False, True])
def test_a_paused_selection_collects_its_pasted_replies(nova, again):
    install(nova)
    nova.write("a.txt", "one\nteh\n")
    arguments = ("skill", "run", "pdf", "--on", "a.txt:2", "--provider", "paste")
    assert "nova resume" in nova(*arguments, status=3).err
    assert open_work(nova)[0]["title"] == "Skill pdf on a.txt:2-2"
    go_on = arguments if again else ("resume",)
    nova.provider = ()
    nova(*go_on, status=3)
    paste_reply(nova, json.dumps(need("references/api.md:7-7")))
    nova(*go_on, status=3)
    paste_reply(nova, block("the"))
    nova(*go_on, *WRITE)
    (run,) = nova.json("runs")
    assert (run["outcome"], run["messages"], run["provider"]) == ("applied", 2, "paste")
    assert (nova.read("a.txt"), open_work(nova)) == ("one\nthe\n", [])


def test_other_lines_are_not_taken_for_the_paused_selection(nova):
    nova.write("a.txt", "one\nteh\n")
    nova.skill("run", "proofread", "--on", "a.txt:2", "--max-messages", "0", status=3)
    nova.write("a.txt", "zero\none\nteh\n")
    result = nova("resume", *WRITE, status=1)
    assert ("has changed" in result.err, result.prompts, open_work(nova)) == (True, [], [])


def test_a_run_stopped_at_its_diff_needs_no_further_message(nova, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    nova.write("a.txt", "teh\n")
    with monkeypatch.context() as patched:
        patched.setattr(Terminal, "interactive", True)
        patched.setattr(Terminal, "ask", interrupt)
        with pytest.raises(KeyboardInterrupt):
            nova.skill("run", "proofread", "--on", "a.txt", replies=["the"])
    assert nova("resume", *WRITE).prompts == []
    assert (nova.read("a.txt"), nova.json("runs")[0]["outcome"]) == ("the\n", "applied")


def test_a_filters_input_is_kept_only_until_it_ends_and_a_secret_never(nova):
    def stored():
        return "".join(path.read_text() for path in nova.home.rglob("*.json*"))

    for text in ("teh cat\n", f'token = "{fake_token()}"\n'):
        nova.skill("run", "proofread", "-", "--max-messages", "0", stdin=text, status=3)
    assert (fake_token() in stored(), len(open_work(nova))) == (False, 1)
    assert nova("resume", replies=["the cat"]).out == "the cat\n"
    assert "teh cat" not in stored()
