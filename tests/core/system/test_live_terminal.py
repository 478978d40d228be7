import os
import sys

import pytest

from nova_core.system.live_terminal import needs_screen, run_in_terminal
from tests.core.system.programs import windows


@pytest.mark.parametrize(
    "typed",
    [
        "vim app.py",
        r'"C:\Program Files\Vim\VIM.exe" app.py',
        "cd src && py",
        "git log | less",
        "git commit",
        "git commit --amend",
        "git rebase -i HEAD~3",
        "docker run -it debian",
    ],
)
def test_what_needs_the_screen(typed):
    assert needs_screen(typed)


@pytest.mark.parametrize(
    "typed",
    [
        "pytest -k edit",
        "python app.py",
        "git add -p",
        'git commit -am "vim; less"',
        "git merge-base a b",
        "git rebase main",
        'echo "a & vim"',
        "dir & ",
    ],
)
def test_what_has_its_output_kept(typed):
    assert not needs_screen(typed)


@windows
@pytest.mark.parametrize(("typed", "kept"), [("python app.py", "said\n"), ("vim", "")])
def test_an_editor_gets_novas_own_output(tmp_path, capfd, typed, kept):
    argv = [sys.executable, "-c", "print('said'); raise SystemExit(3)"]
    done = run_in_terminal(typed, argv, tmp_path, os.environ, 1000)
    assert (done.status, done.stdout) == (3, kept)
    assert "said" in "".join(capfd.readouterr())
