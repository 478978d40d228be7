import _thread
import os
import signal
import subprocess
import sys
import threading
import time
import tracemalloc

import psutil
import pytest

from nova_core.errors import NovaError
from nova_core.system.dialects import batch_command_line
from nova_core.system.output import decode_output
from nova_core.system.process import Completed, execute, find_program, run_program
from tests.core.system.programs import make_environment, make_program, windows

# The middle process exits at once, so the sleeper is an orphan outside the session.
ORPHAN = """
import subprocess, sys, time
sleeper = "import os, time; open('p', 'w').write(str(os.getpid())); os.rename('p', 'pid'); "
sleeper += "time.sleep(60)"
middle = "import subprocess, sys; subprocess.Popen(sys.argv[1:], start_new_session=True)"
subprocess.run([sys.executable, "-c", middle, sys.executable, "-c", sleeper])
print("started", flush=True)
time.sleep(int(sys.argv[1]))
"""


def python(code, folder, *args, timeout=60, **options):
    return run_program([sys.executable, "-c", code, *args], folder, timeout=timeout, **options)


def bounded(code, folder, max_bytes):
    argv = [sys.executable, "-c", code]
    return execute(argv, folder, os.environ, timeout=60, max_bytes=max_bytes)


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def orphan_is_gone(folder):
    try:
        return psutil.Process(int((folder / "pid").read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_streams_and_status_come_back_apart(tmp_path):
    code = "import sys; print(sys.stdin.read()); print('err', file=sys.stderr); sys.exit(3)"
    assert python(code, tmp_path, stdin=b"in") == Completed(3, "in\n", "err\n")


def test_stdin_is_closed(tmp_path):
    assert "EOFError" in python("input()", tmp_path).stderr


@pytest.mark.parametrize(
    ("code", "size"), [("pass", 0), ("import sys; print(sys.stdin.read())", 1_000_001)]
)
def test_large_input_never_blocks(tmp_path, code, size):
    assert len(python(code, tmp_path, stdin=b"x" * 1_000_000).stdout) == size


def test_env_replaces_the_environment(tmp_path, monkeypatch):
    env = {**os.environ, "KEPT": "1"}
    monkeypatch.setenv("GONE", "1")
    code = "import os; print('KEPT' in os.environ, 'GONE' in os.environ)"
    assert python(code, tmp_path, env=env).stdout == "True False\n"


def test_the_deadline_kills_orphans_and_keeps_the_output(tmp_path):
    done = python(ORPHAN, tmp_path, "60", timeout=8 if sys.platform == "win32" else 4)
    assert (done.status, done.stdout) == (None, "started\n")
    assert eventually(lambda: orphan_is_gone(tmp_path))


def test_ctrl_c_kills_orphans(tmp_path):
    def interrupt():
        eventually((tmp_path / "pid").exists)
        _thread.interrupt_main()

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        python(ORPHAN, tmp_path, "60")
    signal.signal(signal.SIGINT, before)
    assert eventually(lambda: orphan_is_gone(tmp_path))


@pytest.mark.posix
def test_terminating_nova_kills_the_command(tmp_path):
    host = (
        "import sys, pathlib; from nova_core.api import run_program;"
        "run_program(sys.argv[1:], pathlib.Path(), timeout=60)"
    )
    argv = [sys.executable, "-c", host, sys.executable, "-c", ORPHAN, "60"]
    with subprocess.Popen(argv, cwd=tmp_path) as nova:
        assert eventually((tmp_path / "pid").exists)
        nova.terminate()
    assert eventually(lambda: orphan_is_gone(tmp_path))


def test_a_command_ends_with_a_nova_that_has_no_time_to_clean_up(tmp_path):
    host = (
        "import sys, pathlib; from nova_core.api import run_program;"
        "run_program(sys.argv[1:], pathlib.Path(), timeout=60)"
    )
    in_its_session = ORPHAN.replace(", start_new_session=True", "")
    argv = [sys.executable, "-c", host, sys.executable, "-c", in_its_session, "60"]
    with subprocess.Popen(argv, cwd=tmp_path) as nova:
        assert eventually((tmp_path / "pid").exists)
        nova.kill()
    assert eventually(lambda: orphan_is_gone(tmp_path))


def test_a_daemon_that_holds_the_pipe_is_neither_awaited_nor_killed(tmp_path):
    done = python(ORPHAN, tmp_path, "0")
    assert (done.status, done.stdout) == (0, "started\n")
    assert eventually((tmp_path / "pid").exists)
    assert not orphan_is_gone(tmp_path)
    psutil.Process(int((tmp_path / "pid").read_text())).kill()


def test_a_flood_is_not_held_in_memory(tmp_path):
    code = "print('first'); [print('x' * 999_999) for _ in range(30)]; print('last')"
    tracemalloc.start()
    done = bounded(code, tmp_path, max_bytes=1000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    dropped = 30 * (999_999 + len(os.linesep))
    assert done.stdout == f"first\n[... {dropped:,} bytes left out ...]\nlast\n"
    assert peak < 3_000_000


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp850"])
def test_a_cut_keeps_whole_lines(tmp_path, encoding):
    code = f"import sys; sys.stdout.buffer.write(('caf\\xe9 ok\\r\\n' * 999).encode('{encoding}'))"
    lines = bounded(code, tmp_path, max_bytes=203).stdout.splitlines()
    assert [line[:4] for line in lines if line != "café ok"] == ["[..."]
    assert lines[0] == lines[-1] == "café ok"


def test_a_cut_never_leaves_part_of_an_armoured_key(tmp_path):
    begin, end = (f"-----{edge} PRIVATE KEY-----" for edge in ("BEGIN", "END"))
    key = "\n".join([begin, *["BODY"] * 200, end])
    (tmp_path / "out").write_text(f"before\n{key}\nafter\n")
    output = bounded("print(open('out').read(), end='')", tmp_path, max_bytes=200).stdout
    assert [line[:4] for line in output.splitlines()] == ["befo", "[...", "afte"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp850", "1252"])
def test_output_reads_in_any_code_page(encoding):
    text = "Le fichier spécifié est introuvable, ungültig\n"
    assert decode_output(text.encode(encoding)) == text


def test_two_programs_may_use_two_code_pages():
    assert decode_output("✓ é\n".encode() + "déjà\n".encode("cp850")) == "✓ é\ndéjà\n"


@pytest.mark.parametrize("start", [b"", b"\xff\xfe", b"\xfe\xff\xd8"])
def test_binary_output_never_raises(start):
    assert decode_output(start + bytes(range(256)) + b"\x81")


def test_the_working_folder_never_supplies_a_program(tmp_path, monkeypatch):
    make_program(tmp_path, "tool")
    make_program(tmp_path / "bin", "tool")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.pathsep.join(["", ".", "bin"]))
    assert [find_program(name, tmp_path) for name in ("tool", "./tool", "bin/tool")] == [None] * 3
    with pytest.raises(NovaError, match=r"not on PATH\. Write \..tool"):
        run_program(["tool"], tmp_path, timeout=5)


def test_the_projects_environment_comes_first_only_when_asked(tmp_path, monkeypatch):
    common = make_program(tmp_path / "common", "tool")
    own = make_program(make_environment(tmp_path), "tool")
    monkeypatch.setenv("PATH", str(common.parent))
    assert (find_program("tool"), find_program("tool", tmp_path)) == (str(common), str(own))


@pytest.mark.parametrize(
    ("argv", "folder", "cause"),
    [
        ([], ".", "empty"),
        (["no-such-program"], ".", "not on PATH"),
        (["./absent"], ".", "no such file"),
        (["./notes.txt"], ".", "not executable"),
        ([sys.executable], "absent", "does not exist"),
        ([sys.executable, "a\0b"], ".", "null"),
    ],
)
def test_a_program_that_cannot_start_is_one_clear_error(tmp_path, argv, folder, cause):
    (tmp_path / "notes.txt").write_text("text")
    with pytest.raises(NovaError, match=cause):
        run_program(argv, tmp_path / folder, timeout=5)


@pytest.mark.parametrize("argument", ['a" & echo b', "%PATH%", "a\nb"])
def test_a_batch_file_is_refused_what_cannot_be_quoted(argument):
    with pytest.raises(NovaError, match="batch file"):
        batch_command_line(["npm.cmd", argument])


@windows
def test_a_batch_file_gets_operators_as_plain_arguments(tmp_path, monkeypatch):
    folder = tmp_path / "Program Files (x86)"
    make_program(folder, "npm", "import sys; print(sys.argv[1:])")
    (folder / "npm").write_text("#!/bin/sh")
    monkeypatch.setenv("PATH", str(folder))
    arguments = ["a&echo", "b | c", ">out", "", "x=1", "dir with space\\", "!PATH!"]
    assert run_program(["npm", *arguments], tmp_path, timeout=60).stdout == f"{arguments}\n"
