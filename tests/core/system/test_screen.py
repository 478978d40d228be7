import sys

import pytest

from nova_core.system.screen import as_displayed
from nova_core.system.shell import Shell


@pytest.mark.parametrize(
    ("written", "left"),
    [
        ("a\r\nb\r\r\n\tc\n\n", "a\nb\n\tc\n"),
        ("10%\r20%\r100%\nERROR\n", "100%\nERROR\n"),
        ("10%\r100%\r", "100%"),
        ("Downloading 10%\rok\n", "ok\n"),
        ("wait |\b/\b-\bdone\n", "wait done\n"),
        (" 9%\b\b\b10%\n", "10%\n"),
        ("10%\x1b[1G20%\x1b[0G30%\x1b[3D40%\n", "40%\n"),
        ("1000\x1b[2K\r2\n", "2\n"),
        ("1000\r2\x1b[K\n", "2\n"),
        ("top\na 1\nb 1\n\x1b[2Aa 2\nb 2\n", "top\na 2\nb 2\n"),
        ("top\na\nb\n\x1b[2F\x1b[Jc\n", "top\nc\n"),
        ("n=\x1b71\x1b82\x1b[u3\n", "n=3\n"),
        ("old\n\x1b[2J\x1b[Hnew\n", "new\n"),
        ("\x1b[?25l\x1b[1;38;5;9mred\x1b(B\x1b[m\a\n", "red\n"),
        ("\x1b]0;title\a\x1b]8;;file:///a\x1b\\link\x1b]8;;\x1b\\\n", "link\n"),
        ("cut off \x1b", "cut off "),
    ],
    ids=ascii,
)
def test_only_what_a_terminal_would_show_is_left(written, left):
    assert as_displayed(written) == left


def test_a_long_line_is_not_wrapped():
    assert as_displayed("1\r" + "x" * 5000) == "x" * 5000


def test_a_few_bytes_cannot_ask_for_a_huge_screen():
    assert len(as_displayed("\x1b[999999999;999999999Hx\x1b[999999999B\x1b[999999999Cy")) < 1000


@pytest.mark.parametrize("frame", [r"\r{n}", r"\x1b[2K\x1b[G{n}", r"\x1b[A{n}\n"])
def test_a_progress_bar_does_not_push_the_error_out(tmp_path, frame):
    bar = f"for n in range(9000): print(f'{frame}', end='')\nprint()\n"
    (tmp_path / "bar.py").write_text(f"{bar}print('ERROR')\nprint()\n{bar}")
    done = Shell(None).run([sys.executable, "bar.py"], tmp_path, timeout=60, max_bytes=200)
    assert done.stdout.split() == ["8999", "ERROR", "8999"]
