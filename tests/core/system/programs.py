"""Small programs for tests to find and run."""

import shlex
import sys

import pytest

windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


def make_program(folder, name, code="print('ran')"):
    folder.mkdir(parents=True, exist_ok=True)
    script = folder / f"{name}-script.py"
    script.write_text(code, encoding="utf-8")
    if sys.platform == "win32":
        program = folder / f"{name}.cmd"
        program.write_text(f'@"{sys.executable}" "{script}" %*\n')
    else:
        program = folder / name
        program.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, str(script)])} "$@"\n')
        program.chmod(0o755)
    return program


def make_environment(project):
    """Return the folder for its programs."""
    (project / ".venv").mkdir(parents=True)
    (project / ".venv" / "pyvenv.cfg").write_text("")
    return project / ".venv" / ("Scripts" if sys.platform == "win32" else "bin")
