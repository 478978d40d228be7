"""Random patches, commands, edits, kills and ways back: no version that Nova displaces is lost."""

import contextlib
import itertools
import os
import random
import shutil

import pytest

from tests.core.driver import create, edit, snapshot
from tests.core.history.faults import Faults

NAMES = ["a.txt", "b.txt", "src/c.txt", "src/deep/d.txt"]
HIDDEN = [".env", "build/out.txt"]


class Day:
    def __init__(self, nova, monkeypatch, seed):
        self.nova, self.monkeypatch, self.chance = nova, monkeypatch, random.Random(seed)
        self.words = (f"word {n}" for n in itertools.count())
        self.displaced = set()
        nova.configure(history={"enabled": False})
        nova.write({name: self.new_text() for name in NAMES + HIDDEN})

    def new_text(self):
        return "".join(f"{word}\n" for word in itertools.islice(self.words, 6))

    def versions(self):
        return {data for data in snapshot(self.nova.root).values() if data}

    def edit(self, name):
        if not os.path.isfile(name):
            return self.nova.write({name: self.new_text()})
        lines = self.nova.read(name).splitlines()
        lines[self.chance.randrange(len(lines))] = next(self.words)
        return self.nova.write({name: "\n".join(lines) + "\n"})

    def patch(self):
        diffs = []
        for name in self.chance.sample(NAMES, 2):
            if os.path.isfile(name):
                old = self.chance.choice(self.nova.read(name).splitlines())
                diffs.append(edit(name, old, next(self.words)))
            else:
                diffs.append(create(name, *self.new_text().splitlines()))
        self.nova.land(*diffs)

    def command(self):
        first, second = self.chance.sample(NAMES + HIDDEN, 2)
        deed = self.chance.choice(["edit", "edit", "remove", "move", "remove folder"])
        with self.nova.app().steps.recording(deed), contextlib.suppress(FileNotFoundError):
            if deed == "edit":
                self.edit(first)
            elif deed == "move":
                os.replace(first, second)
            else:
                os.remove(first) if deed == "remove" else shutil.rmtree("src")

    def go_back(self):
        ways = ["undo", "undo --merge", "rewind", "rewind 2", "rewind 3 --set-aside", "redo"]
        self.nova.run(*self.chance.choice([*ways, "redo --set-aside"]).split(), "--yes")

    def turn(self):
        if self.chance.random() < 0.25:
            self.edit(self.chance.choice(NAMES + HIDDEN))
        before = self.versions()
        action = self.chance.choice([self.patch, self.command, self.go_back, self.go_back])
        with self.monkeypatch.context() as patcher, contextlib.suppress(KeyboardInterrupt):
            if self.chance.random() < 0.3:
                Faults(patcher, self.chance.randrange(45), KeyboardInterrupt(), lasting=True)
            action()
        assert self.nova.run("history").status == 0
        assert not [*self.nova.root.rglob(".nova-*-*-*.tmp"), *self.nova.state.glob("journal-*")]
        self.displaced |= before - self.versions()

    def there_and_back(self):
        """Whatever the day has been, a redo gives back exactly what its rewind found."""
        before = snapshot(self.nova.root)
        if self.nova.run("rewind", self.chance.randint(1, 4), "--set-aside", "--yes").status == 0:
            assert self.nova.run("redo", "--yes").status == 0
        assert snapshot(self.nova.root) == before

    def had_back(self):
        """What is there, and what can be copied out."""
        found = self.versions()
        steps = [row.split() for row in self.nova.run("history").out.splitlines()]
        for step, *_ in steps:
            self.nova.run("rewind", step, "--copy")
        return found | {path.read_bytes() for path in self.nova.state.glob("backups/**/*.mine")}


@pytest.mark.parametrize("seed", range(int(os.environ.get("RANDOM_DAYS", "4"))))
def test_every_version_that_nova_displaced_can_be_had_back(nova, monkeypatch, seed):
    day = Day(nova, monkeypatch, seed)
    for _ in range(3):
        for _ in range(10):
            day.turn()
        day.there_and_back()
    assert len(day.displaced) > 5
    assert day.displaced <= day.had_back()
