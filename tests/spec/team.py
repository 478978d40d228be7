"""People with a clone and a home of their own, who run the whole `nova` command in this process."""

from tests.core.driver import Nova, create, patch
from tests.spec.rig import ARCHITECTURE, FRAMING, REQUEST, SPECIFICATION

_WITH_MODEL = ("new", "run", "regenerate", "implement")


def module(number, *lines):
    lines = lines or (f"def step_{number}():", f"    value = {number}", "    return value")
    return patch(create(f"step_{number}.py", *lines))


class Member(Nova):
    def __init__(self, folder, name, monkeypatch):
        (folder / name).mkdir()
        super().__init__(folder / name / "project", monkeypatch)
        self.name, self.home = name, folder / name / "home"

    def run(self, *arguments, expect=0, **options):
        self._monkeypatch.chdir(self.root)
        self._monkeypatch.setenv("NOVA_HOME", str(self.home))
        self._monkeypatch.setenv("LOGNAME", self.name)
        result = super().run(*arguments, **options)
        assert result.status == expect, result.text
        return result

    def spec(self, command, *arguments, **options):
        provider = ("--provider", "scripted") if command in _WITH_MODEL else ()
        return self.run("spec", command, *arguments, *provider, **options)

    def json(self, *arguments):
        return self.spec(*arguments, "--json").json()

    def specify(self, request=REQUEST, framing=FRAMING):
        self.spec("new", request, replies=[framing], expect=3)
        self.spec("approve")
        self.spec("run", replies=[SPECIFICATION, ARCHITECTURE], expect=3)
        self.spec("approve")

    def build(self, name, *replies, **options):
        return self.spec("implement", name, "--approve", "all", replies=replies, **options)

    def states(self):
        return {each["id"]: each["state"] for each in self.json("status")["artifacts"]}

    def progress(self):
        return {each["requirement"]: each["status"] for each in self.json("tasks")}

    def pull(self, other, line_end="\n"):
        """What Git would bring: every file but Nova's own folder."""
        for path in (each for each in other.root.rglob("*") if each.is_file()):
            if ".nova_agents" not in path.parts:
                text = path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", line_end.encode())
                self.write({path.relative_to(other.root): text})

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write({name: self.read(name).replace(old, new)})
