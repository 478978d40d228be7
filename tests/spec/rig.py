"""The real `nova spec` commands and the real mock provider, run in this process for speed."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import click

from nova_core.api import NovaError, pass_workspace
from nova_spec.cli import spec
from nova_spec.registry.registry import Registry

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "budget"
REQUEST = EXAMPLE / "request.yaml"
[FRAMING] = json.loads((EXAMPLE / "framing.json").read_text())
SPECIFICATION, ARCHITECTURE = json.loads((EXAMPLE / "design.json").read_text())
TEXTS = dict(
    re.findall(r"(?s)BEGIN DOCUMENT (\S+)\n(.*?)END DOC", FRAMING + SPECIFICATION + ARCHITECTURE)
)
FRAMED, DESIGNED = list(TEXTS)[:4], list(TEXTS)[4:]
_WITH_MODEL = ("run", "regenerate", "implement")


def edited(artifact, old, new):
    assert old in TEXTS[artifact]
    return TEXTS[artifact].replace(old, new)


def block(artifact, old="", new=""):
    return f"BEGIN DOCUMENT {artifact}\n{edited(artifact, old, new)}END DOCUMENT {artifact}\n"


def unchanged(*artifacts):
    return "".join(f"UNCHANGED DOCUMENT {each}\n" for each in artifacts)


def asked_for(prompt):
    return re.search(r"Then give (.*?), each in", prompt)[1].split(", ")


@dataclass
class Result:
    status: int
    out: str
    err: str
    prompts: list[str]


class Project:
    def __init__(self, sandbox, monkeypatch, capsys):
        self.sandbox = sandbox
        self.root = sandbox.project
        self.folder = self.root / ".nova_agents" / "spec"
        self.log = self.root.parent / "log.jsonl"
        self._scenario = self.root.parent / "scenario.json"
        self._capsys = capsys
        monkeypatch.setenv("NOVA_HOME", str(sandbox.home))
        monkeypatch.setenv("NOVA_MOCK_SCENARIO", str(self._scenario))
        monkeypatch.setenv("NOVA_MOCK_LOG", str(self.log))
        monkeypatch.chdir(self.root)

    def __call__(self, *arguments, replies=(), expect=0):
        self._scenario.write_text(json.dumps(list(replies)))
        self.log.write_text("")
        words = [str(each) for each in arguments]
        if words[0] in _WITH_MODEL and "--provider" not in words:
            words += ["--provider", "mock"]
        self._capsys.readouterr()
        status, message = 0, ""
        try:
            spec.main(words, standalone_mode=False)
        except NovaError as error:
            status, message = error.exit_status, str(error)
        out, err = self._capsys.readouterr()
        assert status == expect, err + message
        prompts = [json.loads(line)["prompt"] for line in self.log.read_text().splitlines()]
        return Result(status, out, err + message, prompts)

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").out)

    def artifacts(self):
        return {each["id"]: each for each in self.json("status")["artifacts"]}

    def in_state(self, state):
        found = self.artifacts()
        return [name for name in TEXTS if name in found and found[name]["state"] == state]

    def file(self, artifact):
        return self.folder / "artifacts" / f"{artifact.replace('.', '/')}.md"

    def with_registry(self, action, person=None):
        """Call `action(registry)` as a command would, with `person` at the terminal."""

        @click.command()
        @pass_workspace(model=True)
        def command(workspace):
            workspace.person = person or workspace.person
            return action(Registry(workspace))

        return command.main(["--provider", "mock"], standalone_mode=False)
