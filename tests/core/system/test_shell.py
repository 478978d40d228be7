import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nova_core.errors import ConfigError, NovaError
from nova_core.system.shell import Shell
from tests.core.system.programs import make_environment, make_program, windows

SHELLS = ["bash", "cmd", "powershell", "pwsh"]


def run(command, folder, shell=None, **options):
    return Shell(shell).run(command, folder, timeout=60, max_bytes=100_000, **options)


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    "command",
    [
        *(
            f"git status{joint}rm x"
            for joint in ["&&", " || ", ";", "|", "&", "\n", "\r", ">", "<"]
        ),
        *("ls *.py", "ls a?", "echo $(id)", "echo `id`", "echo $HOME", 'echo "open', "", " "),
    ],
)
def test_anything_but_a_simple_command_does_not_split(shell, command):
    assert Shell(shell).split(command) is None


@pytest.mark.parametrize(
    ("shell", "command", "argv"),
    [
        (
            "bash",
            """ pytest -k 'a or $b'  "c; d" e\\ f""",
            ("pytest", "-k", "a or $b", "c; d", "e f"),
        ),
        ("bash", "git diff HEAD~1 ''", ("git", "diff", "HEAD~1", "")),
        ("bash", 'echo "$HOME"', None),
        ("bash", "A=1 make", None),
        ("bash", "ls ~", None),
        ("bash", "ls {a,b}", None),
        ("bash", "ls # note", None),
        (
            "cmd",
            r'"C:\My Tools\x.exe" a\b --k="c & d"',
            (r"C:\My Tools\x.exe", r"a\b", "--k=c & d"),
        ),
        ("cmd", 'echo "%PATH%"', None),
        ("cmd", r'x "a\" & del b"', None),
        ("cmd", "x 'a & b'", None),
        ("cmd", "x a^b", None),
        ("pwsh", r"x 'it''s $a' .\b", ("x", "it's $a", r".\b")),
        ("pwsh", 'x "$env:A"', None),
        ("pwsh", "x 'a\u2019; b; \u2018c'", None),
        ("pwsh", "x @args", None),
    ],
)
def test_each_shell_is_split_by_its_own_rules(shell, command, argv):
    assert Shell(shell).split(command) == argv


@pytest.mark.parametrize("shell", SHELLS)
@given(st.lists(st.text("ab '\"\\$%&;*~=\u2019", max_size=6), max_size=3))
def test_a_joined_command_never_splits_into_another(shell, arguments):
    argv = ("tool", *arguments)
    allowed = [argv] if shell == "bash" else [argv, None]
    assert Shell(shell).split(Shell(shell).join(argv)) in allowed


def test_the_model_is_told_the_traps():
    assert "5.1 (no &&" in Shell(r"C:\Windows\PowerShell.EXE").describe()
    assert "PowerShell 7" in Shell("pwsh").describe()
    assert Shell("/bin/zsh").describe().endswith(", zsh")


def test_output_is_merged_in_order_without_colours(tmp_path):
    code = r"import sys; print(1); print('\x1b[31m2\x1b[0m', file=sys.stderr); print(3)"
    done = run([sys.executable, "-c", code], tmp_path)
    assert (done.stdout, done.stderr) == ("1\n2\n3\n", "")


def test_a_command_knows_that_nova_started_it(tmp_path, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    code = "from os import getenv; print(getenv('NOVA_INSIDE_COMMAND'), getenv('FORCE_COLOR'))"
    assert run([sys.executable, "-c", code], tmp_path).stdout == "1 None\n"


def test_chains_and_builtins_go_through_the_shell(tmp_path):
    assert run("echo one&& echo two", tmp_path).stdout == "one\ntwo\n"
    assert run("exit 7", tmp_path).status == run(["exit", "7"], tmp_path).status == 7


@windows
def test_dir_works(tmp_path):
    (tmp_path / "a b.txt").touch()
    assert run('dir /b "a b.txt"', tmp_path).stdout == "a b.txt\n"


def test_only_a_chain_needs_the_shell(tmp_path):
    make_program(make_environment(tmp_path), "tool")
    assert run("tool", tmp_path, "absent").stdout == "ran\n"
    with pytest.raises(ConfigError, match=r"commands\.shell"):
        run("tool | tool", tmp_path, "absent")


@pytest.mark.parametrize("command", ["no-such-program --flag", " ", []])
def test_what_cannot_start_is_an_error(tmp_path, command):
    with pytest.raises(NovaError, match=r"not on PATH|empty"):
        run(command, tmp_path)


def test_a_relative_path_names_a_program_of_the_project(tmp_path):
    make_program(tmp_path, "gradlew")
    assert run("./gradlew test", tmp_path).stdout == "ran\n"


@pytest.mark.parametrize("name", ["python3", "py"])
@pytest.mark.parametrize(
    "line", ["python x", pytest.param("true; python", marks=pytest.mark.posix)]
)
def test_python_falls_back(tmp_path, monkeypatch, name, line):
    shell = Shell(None)
    monkeypatch.setenv("PATH", str(make_program(tmp_path / "tools", name).parent))
    assert shell.run(line, tmp_path, timeout=60, max_bytes=999).stdout == "ran\n"


def test_the_projects_python_wins_under_either_name(tmp_path, monkeypatch):
    make_program(make_environment(tmp_path), "python", "print('own')")
    monkeypatch.setenv("PATH", str(make_program(tmp_path / "tools", "python3").parent))
    assert run("python3", tmp_path).stdout == "own\n"


def test_a_scratch_copy_borrows_the_environment_but_imports_its_own_code(tmp_path):
    project, copy = tmp_path / "project", tmp_path / "copy"
    tool = make_program(make_environment(project), "tool", "import app")
    packages = project / ".venv" / "Lib" / "site-packages"
    packages.mkdir(parents=True)
    (packages / "app.pth").write_text(f"{project / 'src'}\n")
    (copy / "src").mkdir(parents=True)
    (copy / "src" / "app.py").write_text("print('copy')")
    for command in ("tool", [str(tool.relative_to(project))]):
        assert run(command, copy, environment_of=project).stdout == "copy\n"


def test_a_change_of_the_same_size_in_the_same_second_is_seen(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    for value in "12":
        (tmp_path / "app.py").write_text(f"print({value})")
        os.utime(tmp_path / "app.py", (1e9, 1e9))
        assert run([sys.executable, "-c", "import app"], tmp_path).stdout == f"{value}\n"
