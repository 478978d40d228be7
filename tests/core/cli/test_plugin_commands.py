"""What a plugin's `Command` adds to the help, the shell, `sessions`, `resume` and `doctor`."""

from datetime import UTC, datetime
from functools import partial

import click
import pytest

from nova_core.api import Command, Diagnosis, Paused, QuotaReached, Work, pass_workspace
from nova_core.plugins import Plugins
from tests.core.driver import edit, patch, reply

FIX = patch(edit("app.py", "    return 41", "    return 42"))
QUOTA = QuotaReached("None left.", delivered=False)


@click.command()
@click.argument("words", nargs=-1)
@pass_workspace(model=True)
def chore(workspace, words):
    do(workspace, "|".join(words))


def do(workspace, text):
    workspace.save("chore", "open", {"text": text, "time": datetime.now(UTC).isoformat()})
    if text == "wait":
        raise Paused("Waiting.")
    workspace.run_task(text, key=text)
    workspace.save("chore", "open", {})
    workspace.person.show(f"Chore done: {text}")


def unfinished(workspace):
    if stored := workspace.load("chore", "open"):
        text, time = stored["text"], datetime.fromisoformat(stored["time"])
        yield Work("chore-1", text, time, partial(do, workspace, text), "a yes", task_keys=[text])


def diagnose(workspace):
    yield Diagnosis("Chores", f"kept in {workspace.root.name}")


@pytest.fixture(autouse=True)
def commands(monkeypatch):
    targets = {name: f"{__name__}:{name}" for name in ("unfinished", "diagnose")}
    offered = {"chore": Command("chore", "Do it.", f"{__name__}:chore", "Home", "dust", **targets)}
    monkeypatch.setattr(Plugins, "commands", lambda _: offered)
    return offered


def test_the_help_is_grouped_with_the_everyday_commands_first(nova, commands):
    commands["odd"] = Command("odd", "No group.", "x:y")
    lines = nova.run("--help").out.splitlines()
    headings = [line for line in lines if line.endswith(":") and line[0] != " "]
    assert headings[:4] == ["Every day:", "Going back:", "Home:", "From other plugins:"]
    assert lines[lines.index("Every day:") + 1].split()[0] == "fix"
    assert lines[lines.index("Home:") + 1].split() == ["chore", "Do", "it."]


@pytest.mark.parametrize("named_by", ["nothing", "its id", "its task"])
def test_a_plugins_work_is_listed_and_resumed(nova, named_by):
    paused = nova.run("chore", "sweep", "--provider", "scripted", replies=[QUOTA])
    assert paused.status == 3
    (line,) = nova.run("sessions").out.splitlines()
    assert all(each in line for each in ("chore-1", "OPEN", "sweep (waits for a yes)"))
    task, work = nova.run("sessions", "--json").json()
    assert (work["kind"], task.keys() <= work.keys()) == ("chore", True)
    wanted = {"nothing": [], "its id": ["chore-1"], "its task": [task["id"]]}[named_by]
    done = nova.run("resume", *wanted, replies=[reply("DONE")])
    assert (done.status, done.out) == (0, "Chore done: sweep\n")
    assert "OPEN" not in nova.run("sessions").out


def test_resume_prefers_a_task_to_later_work_that_waits_for_a_person(nova):
    nova.fix(QUOTA)
    nova.run("chore", "wait")
    assert nova.run("resume", replies=[reply("DONE", summary="Fixed")]).out == "Fixed\n"
    assert nova.run("resume").status == 3


def test_a_plugin_that_cant_list_its_work_hides_no_task(nova, commands):
    commands["bad"] = Command("bad", "", "x:y", unfinished="no_such_module:f", diagnose="no:f")
    nova.fix(QUOTA)
    listed = nova.run("sessions")
    assert ("Fix it" in listed.out, "`nova bad` can't be listed" in listed.err) == (True, True)
    checked = nova.run("doctor").out
    assert ("Chores: kept in my" in checked, "note nova bad" in checked) == (True, True)


def test_the_shell_runs_the_command_with_its_own_approvals(nova):
    lines = ("/chore", '/chore it\'s a\\b "c d"', "/chore --wrong", "/approve-write", "/chore fix")
    done = nova.shell(*lines, replies=[reply("DONE"), reply("DONE"), FIX])
    assert "Chore done: dust\nChore done: it's|a\\b|c d\n" in done.out
    assert "No such option" in done.err
    assert "42" in nova.read("app.py")


def test_an_option_in_the_shell_ends_with_its_command(nova):
    lines = ("/chore a --approve write --max-messages 0", "/resume", "/chore --help")
    done = nova.shell(*lines, replies=[FIX])
    assert ("allows 0 messages" in done.err, "Chore done: a" in done.out) == (True, True)
    assert nova.statuses() == ["PREPARED"]


@pytest.mark.parametrize(("allowed", "status"), [("chore", 0), ("nothing", 1)])
def test_a_policy_may_allow_only_a_plugins_own_route(nova, allowed, status):
    nova.write({"nova.toml": f'policy.allowedProviders = ["{allowed}"]'})
    assert nova.run("doctor").status == status
