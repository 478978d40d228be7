import io
import json
import sys
from dataclasses import dataclass

import pytest

from nova_core.cli.app import run
from nova_core.terminal.console import Terminal


@dataclass
class Result:
    status: int
    raw: bytes
    err: str
    prompts: list

    @property
    def out(self):
        return self.raw.decode().replace("\r\n", "\n")


class Nova:
    """The real command line, in this process. `typed` puts a person at the keyboard."""

    def __init__(self, folder, monkeypatch, capture):
        self.folder, self.project = folder, folder / "project"
        self._patch, self._capture = monkeypatch, capture
        self.provider = ("--provider", "mock")
        self.project.mkdir()
        monkeypatch.chdir(self.project)
        self.become("first")

    def become(self, user):
        self.user = self.folder / user
        self.home = self.user / "nova"
        self.user.mkdir(exist_ok=True)
        for name in ("HOME", "USERPROFILE"):
            self._patch.setenv(name, str(self.user))
        self._patch.setenv("NOVA_HOME", str(self.home))

    def write(self, name, content):
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.project / name).read_bytes().decode()

    def mark(self, name, body="Do the job.", front=""):
        self.write(f"docs/{name}.md", f"---\n{front}\n---\n{body}\n" if front else f"{body}\n")
        self.skill("mark", f"docs/{name}.md")

    def __call__(self, *arguments, replies=(), stdin=b"", typed=None, status=0):
        scenario, log = self.folder / "scenario.json", self.folder / "prompts.jsonl"
        scenario.write_text(json.dumps(list(replies)))
        log.write_text("")
        data = stdin if isinstance(stdin, bytes) else stdin.encode()
        with self._patch.context() as patch:
            patch.setenv("NOVA_MOCK_SCENARIO", str(scenario))
            patch.setenv("NOVA_MOCK_LOG", str(log))
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
            if typed is not None:
                patch.setattr(Terminal, "interactive", True)
                patch.setattr(Terminal, "ask", lambda _, question: typed.pop(0))
            found = run([*self.provider, *map(str, arguments)])
        out, err = self._capture.readouterr()
        prompts = [json.loads(line)["prompt"] for line in log.read_text().splitlines()]
        result = Result(found, out, err.decode(), prompts)
        assert found == status, result
        assert not typed
        return result

    def skill(self, *arguments, **options):
        return self("skill", *arguments, **options)

    def json(self, *arguments):
        return json.loads(self.skill(*arguments, "--json").out)

    def named(self, *arguments):
        return {each["name"]: each for each in self.json(*arguments)}


@pytest.fixture
def nova(tmp_path, monkeypatch, capsysbinary):
    return Nova(tmp_path.resolve(), monkeypatch, capsysbinary)
