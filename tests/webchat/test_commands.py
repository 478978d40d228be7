"""The real `nova` command against the stand-ins."""

import io
import os
import signal
import subprocess
import sys

import pytest

from nova_core.testing import Sandbox
from nova_webchat.profiles import holder
from tests.webchat.fixing import BUGGY, DIFF, FIXED, PATCH, READ, echoing, written
from tests.webchat.rig import eventually
from tests.webchat.stand_in import StandIn, require_browser

pytestmark = pytest.mark.browser

NOVA = [sys.executable, "-c", "import sys; from nova_core.cli.main import main; sys.exit(main())"]


@pytest.fixture
def sandbox(tmp_path):
    require_browser()
    sandbox = Sandbox(tmp_path)
    sandbox.write({"calc.py": BUGGY})
    return sandbox


def environment(sandbox):
    return os.environ | {"NOVA_HOME": str(sandbox.home), "TERM": "xterm"}


def browser_of(sandbox):
    return holder(sandbox.home / "edge-profile")


def assert_fixed(sandbox, done):
    assert done.status == 0, done.stderr
    assert (sandbox.project / "calc.py").read_text() == FIXED
    assert not browser_of(sandbox)


def test_a_killed_nova_takes_its_browser_along_and_resume_collects_the_reply(sandbox):
    with StandIn("gemini", [echoing(READ), echoing(PATCH, DIFF, held=True)]) as site:
        site.write_config(sandbox.home)
        command = [*NOVA, "fix", "add subtracts", "--provider", "gemini-web"]
        with subprocess.Popen(
            command, cwd=sandbox.project, env=environment(sandbox), stdin=subprocess.DEVNULL
        ) as first:
            eventually(lambda: len(site.received) == 2)
            first.kill()
        eventually(lambda: not browser_of(sandbox))
        site.release()
        assert_fixed(sandbox, sandbox.run("resume", "--approve", "write"))
    assert len(site.received) == 2


@pytest.mark.posix
def test_in_the_shell_ctrl_c_keeps_the_browser_and_the_reply(sandbox):
    import pexpect

    done = echoing({"status": "DONE", "summary": "Nothing is amiss"}, held=True)
    with StandIn("claude", [done]) as site:
        site.write_config(sandbox.home, provider={"acceptedTerms": False})
        arguments = [*NOVA[1:], "--provider", "claude"]
        options = {"cwd": sandbox.project, "env": environment(sandbox), "dimensions": (40, 200)}
        # A suite started in the background ignores Ctrl+C, and so would its children.
        options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        with pexpect.spawn(NOVA[0], arguments, encoding="utf-8", timeout=120, **options) as shell:
            shell.logfile_read = seen = io.StringIO()
            shell.expect("nova ›")  # noqa: RUF001
            shell.sendline("look around")
            shell.expect("at your own risk")
            shell.sendline("yes")
            shell.expect("shows the model")
            shell.expect("saves a message")
            shell.expect("›")  # noqa: RUF001
            shell.sendline("no")
            eventually(lambda: site.received)
            browser = browser_of(sandbox)
            shell.sendintr()
            shell.expect("resume")
            shell.expect("nova ›")  # noqa: RUF001
            site.release()
            shell.sendline("/resume")
            shell.expect("Nothing is amiss")
            shell.expect("nova ›")  # noqa: RUF001
            assert browser_of(sandbox) == browser
            shell.sendeof()
            shell.expect(pexpect.EOF)
    assert (len(site.received), shell.exitstatus, browser_of(sandbox)) == (1, 0, None)
    assert "Traceback" not in seen.getvalue()


@pytest.mark.posix
def test_a_changed_page_offers_paste_and_the_task_finishes_there(nova, terminal, private_home):
    require_browser()
    nova.write({"calc.py": BUGGY})
    # A box that spoils the text fails at once, where a missing element is waited for.
    with StandIn("claude", editor="textarea", box_limit=10) as site:
        config = site.config()
        config["providers"]["paste"] = {"clipboard": False}
        nova.configure(**config)
        screen = terminal("fix", "add subtracts", "--provider", "claude", columns=250)
        screen.wait("The message box (`composer`)").wait("[paste / no]").enter("paste")
        screen.wait("Paste the reply here")
        (waiting,) = nova.state.rglob("*-message.txt")
        assert "add subtracts" in waiting.read_text(encoding="utf-8")
        reply = waiting.with_name(waiting.name.replace("message", "reply"))
        reply.write_text(written(PATCH, DIFF))
        screen.enter("").wait("Apply it?").enter("approve")
        assert screen.end() == 0, screen.text
    assert (nova.read("calc.py"), nova.statuses(), site.received) == (FIXED, ["APPLIED"], [])
    assert not holder(private_home / "edge-profile")
