"""What the tests of steps share."""

import os
from contextlib import contextmanager

from tests.core.driver import command


def tree(root):
    """Every name, with its mode and its bytes or target."""
    found = {}
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name not in (".nova_agents", ".git")]
        for path in (root / folder / name for name in folders + files):
            content = (
                os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
            )
            found[path.relative_to(root).as_posix()] = path.lstat().st_mode, content
    return found


@contextmanager
def a_command(nova, name="a command"):
    """The block stands for what the command does."""
    with nova.app().steps.recording(name):
        yield


def python(nova, code):
    (nova.root.parent / "script.py").write_text(code, encoding="utf-8")
    return command("python ../script.py")


def shell(nova, line, **options):
    """A model runs the line, on a standing approval unless there are `answers`."""
    flags = [] if options else ["--approve", "command"]
    return nova.fix(command(line), flags=flags, **options)


def rewind(nova, *arguments):
    result = nova.run("rewind", *arguments, "--yes")
    assert result.status == 0, result.text
    return result
