import os
import subprocess
import sys

from nova_core.system.console import is_terminal
from tests.core.driver import edit


def test_the_null_device_is_no_terminal():
    with open(os.devnull) as source, open(os.devnull, "w") as sink:
        assert not any(map(is_terminal, (source, sink, None)))


def test_a_scheduled_run_is_asked_nothing(nova):
    nova.write({"change.patch": edit("app.py", "    return 41", "    return 42")})
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    argv = [sys.executable, "-m", "nova_core", "apply", "--patch", "change.patch"]
    assert subprocess.run(argv, timeout=200, check=False, **streams).returncode == 3
    assert nova.statuses() == ["PREPARED"]
