"""Each limit of the real bubblewrap. One task runs the commands, and each test reads its own."""

import json
import os
import select
import shutil
import socket
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from nova_core.testing.sandbox import write_files
from tests.core.driver import command
from tests.sandbox.account import Account

pytestmark = [pytest.mark.posix, pytest.mark.git]

PROJECT = {
    "app.py": "print('the app')\n",
    "nova.toml": "repairRounds = 1\n",
    ".gitignore": ".nova_agents/\n.env\n/data/\n/vault/\n/lib/\n",
    ".novaignore": "/data/people.csv\n/vault/\n",
    "docs/.gitignore": "*.tmp\n",
    ".env": "COLOUR=turquoise\n",
    "data/people.csv": "Ada,Lovelace\n",
    "vault/plan.txt": "the merger\n",
    "lib/.env": "COLOUR=magenta\n",
    "lib/rules": "*.log\n",
    "reach.py": (
        "import socket, sys\n"
        "kind, where = sys.argv[1:]\n"
        "family = socket.AF_UNIX if kind == 'unix' else socket.AF_INET\n"
        "with socket.socket(family, socket.SOCK_DGRAM if kind == 'udp' else 1) as s:\n"
        "    where = where.replace('@', '\\0') if kind == 'unix' else ('127.0.0.1', int(where))\n"
        "    s.connect(where)\n"
        "    s.send(b'x')\n"
        "print('reached')\n"
    ),
    "serve.py": (
        "import socket\n"
        "server, held = socket.create_server(('127.0.0.1', 0)), []\n"
        "open('/tmp/port', 'w').write(str(server.getsockname()[1]))\n"
        "print('up')\n"
        "while True: held.append(server.accept())\n"
    ),
}
HOME = {
    "notes/today.txt": "some notes\n",
    "diary.txt": "dear diary\n",
    ".cargo/credentials.toml": "[registry]\n",
    ".cargo/registry/crate.rs": "a crate\n",
    "tools/lib/words": "from the library\n",
    "shared/table.txt": "a shared table\n",
}
GUARDED = [".git/config", "nova.toml", ".gitignore", ".novaignore", "docs/.gitignore"]
NEW = ["docs/nova.toml", "docs/.novaignore", "docs/.git", "later/bin"]


@contextmanager
def account():
    # Pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as folder:
        yield Account(Path(folder).resolve())


def listening(stack, family, kind, address):
    server = stack.enter_context(socket.socket(family, kind))
    server.bind(address)
    if kind == socket.SOCK_STREAM:
        server.listen()
    return server


@pytest.fixture(scope="module")
def ran(bubblewrap):
    with account() as me, ExitStack() as stack:
        write_files(me.project, PROJECT)
        write_files(me.home, HOME)
        me.git("init", "-q")
        me.git("add", ".")
        me.git("commit", "-qm", "The first commit")
        (me.project / ".env.local").symlink_to(me.home / "diary.txt")
        (me.project / "lib/.gitignore").symlink_to("rules")
        me.install("tools/bin/tool", 'cat "${0%/*}/../lib/words"')
        me.install("my projèct/env/bin/own", "true")
        me.env["PATH"] += f":{me.home}/tools/bin:{me.project}/env/bin:{me.project}/later/bin"
        me.configure(sandboxRead=["~/shared"])
        places = {
            "beside": me.folder,
            "in the project": me.project,
            "in a tool": me.home / "tools/lib",
        }
        addresses = {name: f"{folder}/s" for name, folder in places.items()}
        addresses["abstract"] = f"@{me.folder.name}"
        servers, reach = {}, {}
        for name, address in addresses.items():
            bound = address.replace("@", "\0")
            servers[name] = listening(stack, socket.AF_UNIX, socket.SOCK_STREAM, bound)
            reach[name] = f"python3 reach.py unix '{address}'"
        for name, kind in (("tcp", socket.SOCK_STREAM), ("udp", socket.SOCK_DGRAM)):
            servers[name] = listening(stack, socket.AF_INET, kind, ("127.0.0.1", 0))
            reach[name] = f"python3 reach.py {name} {servers[name].getsockname()[1]}"
        heard = me.outputs(
            {
                "write": "echo new > made.txt; echo kept > /tmp/note; ln made.txt docs/twin.txt",
                "temporary": "cat $TMPDIR/note",
                "elsewhere": "touch ~/made ~/.cargo/made ~/tools/bin/made ~/shared/made ~/../made",
                "guarded": f"for x in {' '.join(GUARDED)}; do echo oops >> $x; rm $x; done",
                "git": "git log --oneline && git status --short && git tag made",
                "state": "ls -A .nova_agents ~/.nova-agent; touch .nova_agents/made",
                "new": "mkdir -p docs/.git later/bin; echo '*' | tee docs/{nova.toml,.novaignore}",
                "link": "rm lib/.gitignore; echo oops > lib/.gitignore",
                "programs": "touch env/bin/made",
                "empty": "cat .env .env.local data/people.csv",
                "move": "mv data moved; mv .env shown; touch lib/CACHEDIR.TAG; chmod 0 data",
                "private": "chmod 700 data; cat .env .env.local lib/.env data/* vault/* | wc -c",
                "home": "ls -A ~ ~/.cargo; cat ~/shared/*; tool",
                "processes": f"test -e /proc/{os.getpid()}; echo status $?; env | grep -c ^NOVA_",
                "vsock": "python3 -c 'from socket import *; socket(AF_VSOCK)'",
                **reach,
                "server": command("python3 serve.py") | {"background": True},
                "client": "python3 reach.py tcp $(cat /tmp/port)",
                "tcp, beside a server": reach["tcp"],
                "outside": command("touch ../made") | {"outside": True},
            }
        )
        called = select.select(servers.values(), [], [], 0)[0]
        reached = [name for name, server in servers.items() if server in called]
        yield SimpleNamespace(me=me, project=me.project, heard=heard, reached=reached)


def test_it_writes_the_project_and_a_temporary_folder_that_lasts(ran):
    assert (ran.project / "docs/twin.txt").read_text() == "new\n"
    assert "kept" in ran.heard["temporary"]


def test_it_writes_nowhere_else_and_the_model_is_told_why(ran):
    assert ran.heard["elsewhere"].count("Read-only file system") == 5
    assert [x for x in ran.me.folder.rglob("made*") if x.name != "made.txt"] == []
    assert "writes only the project" in ran.heard["elsewhere"]
    assert '"outside": true' in ran.heard["elsewhere"]


@pytest.mark.parametrize("path", [*GUARDED, "lib/.gitignore"])
def test_it_changes_nothing_that_governs_git_or_nova(ran, path):
    assert "oops" not in (ran.project / path).read_text()


@pytest.mark.parametrize("path", NEW)
def test_it_leaves_no_new_such_file(ran, path):
    assert not (ran.project / path).exists()
    assert path in ran.heard["new"]
    assert list(ran.project.glob(f".nova_agents/set-aside/*/{path}.*"))


def test_it_adds_no_program_where_nova_looks_for_one(ran):
    assert "Read-only file system" in ran.heard["programs"]


def test_git_can_look_but_not_write(ran):
    assert "The first commit" in ran.heard["git"]
    assert "?? made.txt" in ran.heard["git"]
    assert "Read-only file system" in ran.heard["git"]


def test_novas_state_is_empty_and_closed(ran):
    assert "Read-only file system" in ran.heard["state"]
    assert "sessions" not in ran.heard["state"]
    assert "config.json" not in ran.heard["state"]


def test_private_files_are_empty_whatever_an_earlier_command_did(ran):
    assert "0" in ran.heard["private"].splitlines()
    assert "exit status 0" in ran.heard["empty"]
    assert not (ran.project / "moved").exists()
    assert (ran.project / ".env").read_text() == PROJECT[".env"]


def test_of_the_home_folder_it_sees_tools_and_what_is_listed(ran):
    heard = ran.heard["home"]
    assert "from the library" in heard
    assert "a shared table" in heard
    assert "registry" in heard
    assert "credentials" not in heard
    assert "notes" not in heard


def test_it_sees_no_process_outside_and_keeps_novas_marks(ran):
    lines = ran.heard["processes"].splitlines()
    assert int(lines[lines.index("status 1") + 1]) >= 3


@pytest.mark.parametrize(
    "server", ["tcp", "udp", "beside", "in the project", "in a tool", "abstract"]
)
def test_it_reaches_no_server_outside(ran, server):
    assert server not in ran.reached
    assert server == "udp" or "s.connect(" in ran.heard[server]


def test_it_cannot_make_a_socket_of_the_kind_that_leaves_a_virtual_machine(ran):
    assert "Function not implemented" in ran.heard["vsock"]


def test_a_refused_connection_is_explained(ran):
    assert "reaches no network" in ran.heard["tcp"]


def test_a_later_command_reaches_a_server_inside_and_still_none_outside(ran):
    assert "reached" in ran.heard["client"]
    assert "Connection refused" in ran.heard["tcp, beside a server"]


def test_with_nobody_there_outside_is_declined(ran):
    assert "declined" in ran.heard["outside"]


def test_a_folder_of_a_repository_whose_history_holds_a_private_file(bubblewrap):
    with account() as me:
        files = {"old.pem": "turquoise\n", "shared.txt": "above\n", ".env": "A=magenta\n"}
        write_files(me.project, {**files, "part/app.py": ""})
        me.git("init", "-q")
        me.git("add", "old.pem")
        me.git("commit", "-qm", "One")
        me.git("rm", "-q", "old.pem")
        me.git("commit", "-qm", "Two")
        me.git("remote", "add", "origin", "https://me:" + "violet@example.org/r.git")
        me.project /= "part"
        heard = me.outputs(
            {
                "history": "git show HEAD~:old.pem",
                "above": "cat ../shared.txt; cat ../.env ../.git/config | wc -c; touch ../made",
            }
        )
    assert "Git's history is hidden" in heard["history"]
    assert {"above", "0"} <= set(heard["above"].splitlines())
    assert "Read-only file system" in heard["above"]


def test_a_new_file_is_noticed_in_a_project_that_has_long_been_still(nova):
    nova.write({"docs/index.md": ""})
    found = nova.app().files.off_limits({})
    found.began_ns += 10**10
    assert found.is_current()
    changed = (docs := nova.root / "docs").stat().st_ctime_ns
    while docs.stat().st_ctime_ns == changed:  # the disk's clock moves in ticks
        (docs / "nova.toml").unlink(missing_ok=True)
        (docs / "nova.toml").touch()
    assert not found.is_current()


def test_git_works_in_a_worktree(bubblewrap):
    with account() as me:
        me.git("init", "-q")
        me.git("commit", "-qm", "The first commit", "--allow-empty")
        me.git("worktree", "add", "-q", "../other")
        me.project = me.home / "other"
        assert "The first commit" in me.outputs({"log": "git log --oneline"})["log"]


SUITES = {
    "python3": (
        "python3 -m venv --without-pip .venv && .venv/bin/python -m unittest",
        {"test_a.py": "from unittest import *\nclass T(TestCase):\n    def test(self): pass\n"},
        "Ran 1 test",
    ),
    "npm": (
        "npm test",
        {
            "package.json": json.dumps({"scripts": {"test": "node --test"}}),
            "a.test.js": "require('node:test')('adds', () => {})\n",
        },
        "pass 1",
    ),
    "go": (
        "go test ./...",
        {
            "go.mod": "module a\n\ngo 1.19\n",
            "a_test.go": 'package a\n\nimport "testing"\n\nfunc TestA(t *testing.T) {}\n',
        },
        "ok ",
    ),
    "cargo": (
        "cargo test --lib",
        {
            "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n',
            "src/lib.rs": "#[test]\nfn adds() {}\n",
        },
        "1 passed",
    ),
}


@pytest.mark.parametrize("program", SUITES)
def test_ordinary_test_commands_work_with_the_tools_of_this_computer(bubblewrap, nova, program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    line, files, passed = SUITES[program]
    nova.write(files)
    nova.configure(commands={"sandbox": True})
    heard = nova.fix(command(line), {"status": "DONE"}).sent[1]
    assert "exit status 0" in heard
    assert passed in heard
