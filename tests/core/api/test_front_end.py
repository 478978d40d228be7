"""A front end written on `nova_core.api` alone, whose work another thread can cancel."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from queue import SimpleQueue

import psutil
import pytest

from nova_core.api import (
    Cancelled,
    Chat,
    NovaError,
    Provider,
    Reply,
    answer_from_json,
    events,
    from_json,
    open_workspace,
    questions,
    to_json,
)
from tests.core.driver import command, edit, need, patch, reply
from tests.mcp.rig import held_command, python, runs, until

FIX = edit("app.py", "    return 41", "    return 42")


class Editor:
    """Both the front end and the person. All that Nova tells or asks it travels as JSON."""

    interactive = True

    def __init__(self, *answers):
        self.seen, self.answers = [], SimpleQueue()
        self.give(*answers)

    def give(self, *answers):
        for answer in answers:
            self.answers.put(json.dumps(answer))

    def report(self, event):
        self.seen.append(from_json(to_json(event)))

    def ask(self, question):
        answers = self.answers
        self.report(question)
        return answer_from_json(question, answers.get())

    def waiting(self, event, steer):
        self.report(event)
        return nullcontext()

    def tell(self, text):
        self.seen.append(text)

    warn = tell

    def saw(self, kind):
        return [each for each in self.seen if isinstance(each, kind)]


class Model(Provider, Chat):
    """Answers once it has been given a reply."""

    name = "model"

    def __init__(self, *replies):
        self.sent, self.threads, self.replies = [], set(), SimpleQueue()
        self.give(*replies)

    def give(self, *replies):
        for each in replies:
            self.replies.put(json.dumps(each))

    def open(self, context):
        self.threads.add(threading.get_ident())
        return self

    def send(self, message):
        self.threads.add(threading.get_ident())
        self.sent.append(message.text)
        return Reply(self.replies.get())


@pytest.fixture
def cancel():
    return threading.Event()


def cancelled_once(condition, cancel, work):
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(work)
        until(lambda: running.done() or condition())
        cancel.set()
        stopped = running.exception()
    cancel.clear()
    assert isinstance(stopped, Cancelled)
    assert not isinstance(stopped, KeyboardInterrupt)
    return stopped


def test_a_whole_task_goes_through_it_and_nothing_is_printed(nova, capfd):
    editor = Editor("once", {"action": "apply"})
    model = Model(need("app.py", command="echo hello"), patch(FIX))
    with open_workspace(nova.root, editor, editor, provider=model) as workspace:
        (operation,) = workspace.run_task("Fix it").operations
    assert (operation.status, capfd.readouterr()) == ("APPLIED", ("", ""))
    assert [each.command for each in editor.saw(events.CommandProposed)] == ["echo hello"]
    assert [each.path for each in editor.saw(events.FileRead)] == ["app.py"]
    assert "+    return 42" in editor.saw(events.PatchShown)[0].diff


def test_a_reply_that_comes_after_a_cancel_is_not_asked_for_again(nova, cancel):
    editor, model = Editor(), Model()
    with open_workspace(nova.root, editor, editor, provider=model, cancel=cancel) as workspace:
        cancelled_once(lambda: model.sent, cancel, lambda: workspace.run_task("Fix it", key="k"))
        model.give(need("app.py"), reply("DONE", summary="It is 41."))
        assert workspace.run_task("", key="k").answer == "It is 41."
    assert (len(model.sent), len(model.threads)) == (2, 1)


def test_a_workspace_closes_with_a_reply_outstanding_and_the_command_line_resumes(nova, cancel):
    editor, model = Editor(), Model()
    with open_workspace(nova.root, editor, editor, provider=model, cancel=cancel) as workspace:
        stopped = cancelled_once(lambda: model.sent, cancel, lambda: workspace.run_task("Mend it"))
    assert "Mend it" in nova.run("resume", stopped.saved_task, "--provider", "scripted").sent[0]


def test_a_cancel_at_a_question_is_neither_a_yes_nor_a_no(nova, cancel):
    editor, model = Editor(), Model(patch(FIX))
    with open_workspace(nova.root, editor, editor, provider=model, cancel=cancel) as workspace:
        cancelled_once(
            lambda: editor.saw(questions.ApplyPatch),
            cancel,
            lambda: workspace.run_task("Fix it", key="k"),
        )
        editor.give({"action": "reject"})  # too late
        assert nova.statuses() == ["PREPARED"]
    editor = Editor({"action": "apply"})
    with open_workspace(nova.root, editor, editor, provider=model) as workspace:
        assert workspace.run_task("", key="k").operations[0].status == "APPLIED"
    assert len(model.sent) == 1


def test_a_cancel_stops_a_command_and_keeps_what_came_before(nova, cancel):
    first = command(python(nova, "open('made.txt', 'a').write('x'); print(6000 + 421)"))
    editor = Editor(False)
    model = Model([first, command(held_command(nova))], reply("DONE"))
    options = {"provider": model, "cancel": cancel, "approve": ["command"]}
    with open_workspace(nova.root, editor, editor, **options) as workspace:
        cancelled_once(lambda: runs(nova), cancel, lambda: workspace.run_task("Fix it", key="k"))
        until(lambda: not any(map(_is_running, runs(nova))))
        workspace.run_task("", key="k")
    assert (len(editor.saw(questions.RunAgain)), nova.read("made.txt")) == (1, "x")
    assert all(text in model.sent[1] for text in ("6421", "was interrupted"))


def _is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_nothing_is_sent_once_it_is_cancelled(nova, cancel):
    editor, model = Editor(), Model()
    cancel.set()
    with open_workspace(nova.root, editor, editor, provider=model, cancel=cancel) as workspace:
        with pytest.raises(Cancelled):
            workspace.run_task("Fix it")
        with pytest.raises(Cancelled), workspace.chat("asking") as chat:
            chat.ask("Why?")
    assert (model.sent, nova.run("sent", "--json").json()) == ([], [])


def test_an_open_workspace_takes_up_new_files(nova):
    with open_workspace(nova.root, Editor(), Editor()) as workspace:
        assert workspace.files() == ["app.py"]
        nova.write({"new.py": ""})
        workspace.refresh()
        assert workspace.files() == ["app.py", "new.py"]


def test_it_loads_neither_click_nor_the_terminal(nova):
    code = (
        "import pathlib, sys; from unittest.mock import MagicMock as Mock\n"
        "from nova_core.api import open_workspace\n"
        "with open_workspace(pathlib.Path(), Mock(), Mock(), provider='mock') as workspace:\n"
        "    assert workspace.run_task('Fix it').messages == 1\n"
        "print([x for x in sys.modules if x.startswith(('click', 'nova_core.terminal'))])"
    )
    assert subprocess.check_output([sys.executable, "-P", "-c", code], text=True) == "[]\n"


def test_json_keeps_types_and_names_that_are_not_utf8():
    read = events.FileRead("caf\udce9.py", [(1, 2)], whole=False)
    assert from_json(to_json(read)) == read
    verdict = questions.Verdict("apply", frozenset({"caf\udce9.py"}))
    question = questions.ApplyPatch({"a.py": None}, takes_feedback=True, has_faults=False)
    assert answer_from_json(question, to_json(verdict)) == verdict
    assert answer_from_json(question, "null") is None


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        '{"type": "Path", "fields": {}}',
        '{"type": "TaskEnded", "fields": {"messages": []}}',
    ],
)
def test_json_of_anything_else_is_refused(text):
    with pytest.raises(NovaError, match="not an event or a question"):
        from_json(text)


@pytest.mark.parametrize(
    ("question", "text"),
    [(questions.RunAgain(), '"no"'), (questions.RunCommand(["once", "no"]), "true")],
)
def test_an_answer_of_another_type_is_refused(question, text):
    with pytest.raises(NovaError, match="not an answer"):
        answer_from_json(question, text)
