"""Failing each write of a command in turn."""

import itertools
import os
import pathlib
import shutil

MKDIR = os.mkdir
WRITES = [(os, name) for name in ("replace", "fsync", "unlink", "mkdir", "rmdir")]
WRITES.append((pathlib.Path, "touch"))


class Faults:
    """Fails the write with a given number: once, or with every later one, as after a kill."""

    def __init__(self, patcher, step, error, lasting):
        self.reached = False
        count = itertools.count()

        def guarded(original):
            def call(*arguments, **options):
                if original is MKDIR and os.path.isdir(arguments[0]):  # it would write nothing
                    return original(*arguments, **options)
                number = next(count)
                if number == step or (lasting and number > step):
                    self.reached = True
                    raise error
                return original(*arguments, **options)

            return call

        for owner, name in WRITES:
            patcher.setattr(owner, name, guarded(getattr(owner, name)))


def from_the_same_start(nova):
    """Counts the steps, and puts the project and its history back before each."""
    start = shutil.copytree(nova.root, nova.root.with_name("start"))
    for step in itertools.count():
        yield step
        for each in nova.root.iterdir():
            shutil.rmtree(each) if each.is_dir() else each.unlink()
        shutil.copytree(start, nova.root, dirs_exist_ok=True)
