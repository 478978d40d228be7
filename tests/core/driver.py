"""Runs the real command line in this process, with a scripted model and a scripted person."""

import contextlib
import io
import json
import os
from dataclasses import dataclass
from pathlib import Path

from nova_core.app.parts import App
from nova_core.cli.app import run
from nova_core.cli.shell import InteractiveShell
from nova_core.plugins import Plugins
from nova_core.terminal.console import Terminal
from nova_core.terminal.dialogue import Dialogue
from nova_core.testing import ScriptedProvider


def reply(status, **fields):
    return {"protocol": "nova-agent/1", "status": status, **fields}


def need(*files, **fields):
    return reply("NEED_FILES", files=list(files), **fields)


def command(line):
    return reply("RUN_COMMAND", command=line, commandReason="to look")


def edit(path, old, new):
    return f"--- a/{path}\n+++ b/{path}\n@@\n-{old}\n+{new}\n"


def create(path, *lines):
    return f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{len(lines)} @@\n" + "".join(
        f"+{line}\n" for line in lines
    )


def patch(*diffs, summary="a change", **fields):
    return reply("PATCH_READY", summary=summary, patch="".join(diffs), **fields)


def token(seed="a"):
    """A fake GitHub token, built here so that no scanner finds one in the repository."""
    return "gh" + "p_" + (seed + "Zx81KqLm3Vb7TnR5yWd2HcF9sJe4Ug6Pa0QoXi")[:36]


def snapshot(root):
    """The user's files and folders."""
    return {
        path.relative_to(root).as_posix(): path.read_bytes() if path.is_file() else None
        for path in root.rglob("*")
        if not {".nova_agents", ".git", ".gitignore", ".novaignore"} & set(path.parts)
    }


def open_app(root):
    return App(root, Dialogue(terminal := Terminal()), terminal)


@dataclass
class Result:
    status: int
    out: str
    err: str
    sent: list

    @property
    def text(self):
        return self.out + self.err

    @property
    def all_sent(self):
        return "\n".join(self.sent)

    def json(self):
        return json.loads(self.out)


class Nova:
    def __init__(self, root, monkeypatch):
        self.root = root
        self.state = root / ".nova_agents"
        self.providers = {}
        self.finders = {}  # None for the installed ones, which add a question to every task
        self._monkeypatch = monkeypatch
        root.mkdir()
        monkeypatch.chdir(root)

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def app(self):
        return open_app(self.root)

    def configure(self, **settings):
        (Path(os.environ["NOVA_HOME"]) / "config.json").write_text(json.dumps(settings))

    def run(self, *arguments, replies=(), answers=None):
        """`answers` puts a person at the terminal. A callable answer is called when it is due."""
        model = ScriptedProvider(each() if callable(each) else each for each in replies)
        self.providers["scripted"] = model
        out, err = io.StringIO(), io.StringIO()
        installed = Plugins.providers
        with (
            self._monkeypatch.context() as patcher,
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            patcher.setattr(Plugins, "providers", lambda this: installed(this) | self.providers)
            if self.finders is not None:
                patcher.setattr(Plugins, "finders", lambda _: self.finders)
            patcher.setattr(Terminal, "interactive", answers is not None)
            if answers is not None:
                patcher.setattr(Terminal, "ask", _answering(answers))
            try:
                status = run([str(each) for each in arguments])
            except KeyboardInterrupt:
                status = 130
        return Result(status, out.getvalue(), err.getvalue(), model.sent)

    def fix(self, *replies, task="Fix it", flags=(), answers=None):
        arguments = ("fix", task, "--provider", "scripted", *flags)
        return self.run(*arguments, replies=replies, answers=answers)

    def shell(self, *lines, replies=(), answers=None):
        typed = iter([*lines, None])
        with self._monkeypatch.context() as patcher:
            patcher.setattr(InteractiveShell, "_reader", lambda _: lambda _: next(typed))
            return self.run("--provider", "scripted", replies=replies, answers=answers)

    def land(self, *diffs, flags=("--yes",), answers=None):
        file = self.root.parent / "change.patch"
        file.write_bytes("".join(diffs).encode())
        return self.run("apply", "--patch", file, *flags, answers=answers)

    def history(self):
        return self.run("history", "--json").json()

    def statuses(self):
        return [each["status"] for each in self.history()]

    def stored_text(self, *folders):
        roots = [self.state / folder for folder in folders] or [self.state]
        files = [p for root in roots for p in (root, *root.rglob("*")) if p.is_file()]
        return "\n".join(path.read_bytes().decode(errors="replace") for path in files)


def _answering(answers):
    remaining = iter(answers)

    def ask(terminal, question):
        terminal.tell(question)
        answer = next(remaining, None)
        return answer() if callable(answer) else answer

    return ask
