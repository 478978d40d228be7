"""A throwaway project and home, and Nova run in them without its output."""

import io
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

from nova_core.app.parts import App
from nova_core.terminal.console import Terminal
from nova_core.terminal.dialogue import Dialogue

NOVA = [sys.executable, "-P", "-m", "nova_core"]


@contextmanager
def project(**settings: object) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        home, root = Path(name, "home"), Path(name, "project")
        home.mkdir()
        root.mkdir()
        (home / "config.json").write_text(json.dumps(settings))
        os.environ["NOVA_HOME"] = str(home)
        yield root


@contextmanager
def quiet_app(root: Path) -> Iterator[App]:
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        app = App(root, Dialogue(terminal := Terminal()), terminal)
        app.approvals.grant(["all"])
        yield app
