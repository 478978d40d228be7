"""The real `nova` command against the stand-ins, and against a page that we didn't write."""

import difflib
import importlib.util
import io
import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from nova_core.testing import Sandbox
from nova_webchat.profiles import holder
from tests.webchat.rig import eventually
from tests.webchat.stand_in import BROWSER, Answer, StandIn, fenced, require_browser, unavailable

pytestmark = pytest.mark.browser

BUGGY = "def add(a, b):\n    return a - b  # __sum__ of `a` & *b*\n"
FIXED = BUGGY.replace("a - b", "a + b")
DIFF = "\n".join(
    difflib.unified_diff(
        BUGGY.splitlines(), FIXED.splitlines(), "a/calc.py", "b/calc.py", lineterm=""
    )
)
READ = {"status": "NEED_FILES", "files": ["calc.py"]}
PATCH = {"status": "PATCH_READY", "summary": "Add."}
DOCS = Path(__file__).parents[2] / "docs" / "chat-sites.md"
NOVA = [sys.executable, "-c", "import sys; from nova_core.cli.main import main; sys.exit(main())"]


def echoing(reply, patch="", **arrival):
    def answer(question):
        text = fenced(reply | {"acknowledgedMessageId": question.split()[-1]})
        return Answer(f"{text}\n\n```diff\n{patch}\n```" if patch else text, **arrival)

    return answer


@pytest.fixture
def nova(tmp_path):
    require_browser()
    sandbox = Sandbox(tmp_path)
    sandbox.write({"calc.py": BUGGY})
    return sandbox


def environment(nova):
    return os.environ | {"NOVA_HOME": str(nova.home), "TERM": "xterm"}


def browser_of(nova):
    return holder(nova.home / "edge-profile")


def assert_fixed(nova, done):
    assert done.status == 0, done.stderr
    assert (nova.project / "calc.py").read_text() == FIXED
    assert not browser_of(nova)


def test_a_quota_pauses_a_fix_and_resume_finishes_it_in_the_same_chat(nova):
    limit = Answer(None, end={"done": False, "aside": "You've hit the Free plan limit until 9 PM"})
    with StandIn("chatgpt", [echoing(READ), limit, echoing(PATCH, DIFF)]) as site:
        site.write_config(nova.home)
        paused = nova.run("fix", "add subtracts", "--provider", "chatgpt")
        assert (paused.status, "9 PM" in paused.stderr) == (3, True), paused.stderr
        assert_fixed(nova, nova.run("resume", "--approve", "write"))
    assert [len(turns) for turns in site.chats.values()] == [3]
    assert BUGGY in site.received[2]


def test_a_killed_nova_takes_its_browser_along_and_resume_collects_the_reply(nova):
    with StandIn("gemini", [echoing(READ), echoing(PATCH, DIFF, think=2)]) as site:
        site.write_config(nova.home)
        command = [*NOVA, "fix", "add subtracts", "--provider", "gemini-web"]
        with subprocess.Popen(
            command, cwd=nova.project, env=environment(nova), stdin=subprocess.DEVNULL
        ) as first:
            eventually(lambda: len(site.received) == 2, 60)
            first.kill()
        eventually(lambda: not browser_of(nova))
        assert_fixed(nova, nova.run("resume", "--approve", "write"))
    assert len(site.received) == 2


@pytest.mark.posix
def test_in_the_shell_ctrl_c_keeps_the_browser_and_the_reply(nova):
    import pexpect

    done = echoing({"status": "DONE", "summary": "Nothing is amiss"}, think=2)
    with StandIn("claude", [done]) as site:
        site.write_config(nova.home, provider={"acceptedTerms": False})
        arguments = [*NOVA[1:], "--provider", "claude"]
        options = {"cwd": nova.project, "env": environment(nova), "dimensions": (40, 200)}
        with pexpect.spawn(NOVA[0], arguments, encoding="utf-8", timeout=60, **options) as shell:
            shell.logfile_read = seen = io.StringIO()
            shell.expect("nova ›")  # noqa: RUF001
            shell.sendline("look around")
            shell.expect("at your own risk")
            shell.sendline("yes")
            shell.expect("shows the model")
            eventually(lambda: site.received)
            browser = browser_of(nova)
            shell.sendintr()
            shell.expect("resume")
            shell.expect("nova ›")  # noqa: RUF001
            shell.sendline("/resume")
            shell.expect("Nothing is amiss")
            shell.expect("nova ›")  # noqa: RUF001
            assert browser_of(nova) == browser
            shell.sendeof()
            shell.expect(pexpect.EOF)
    assert (len(site.received), shell.exitstatus, browser_of(nova)) == (1, 0, None)
    assert "Traceback" not in seen.getvalue()


def test_check_reports_each_selector_and_sends_nothing(nova):
    with StandIn("chatgpt-previous") as site:
        site.write_config(nova.home)
        done = nova.run("browser", "check", "--json")
        used = {row["element"]: row["selector"] for row in json.loads(done.stdout)["elements"]}
        assert (used["composer"], used["stop"], done.status) == ("#prompt-textarea", None, 0)
        assert used["send"] == '[data-testid="send-button"]'
    assert (site.received, site.stray_presses) == ([], 0)
    assert [path.name for path in nova.project.iterdir()] == ["calc.py"]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--provider", "mock"], 2, "uses no browser"),
        (["check", "--url", "http://127.0.0.1:2/"], 2, "must be a chat at"),
        (["check"], 3, "acceptedTerms"),
    ],
)
def test_what_nova_browser_refuses(nova, arguments, status, words):
    nova.configure({"providers": {"chatgpt-web": {"url": "http://127.0.0.1:1/"}}})
    done = nova.run("browser", *arguments)
    assert (done.status, words in done.stderr) == (status, True), done.stderr


@contextmanager
def gradio_page(folder, replies):
    if not importlib.util.find_spec("gradio"):
        unavailable("This test needs Gradio: pip install gradio")
    (folder / "replies.json").write_text(json.dumps(replies))
    command = [sys.executable, "-P", Path(__file__).with_name("gradio_chat.py"), "replies.json"]
    quiet = os.environ | {"GRADIO_ANALYTICS_ENABLED": "False", "HF_HUB_DISABLE_TELEMETRY": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, env=quiet, **pipes) as server:
        try:
            yield next(line for line in server.stdout if line.startswith("http")).strip()
        finally:
            server.kill()


def test_a_whole_fix_through_gradio_with_the_site_file_from_the_docs(nova, tmp_path):
    description = re.search(r"```toml\n(.*?)```", DOCS.read_text(encoding="utf-8"), re.DOTALL)[1]
    (nova.home / "sites").mkdir()
    (nova.home / "sites" / "gradio.toml").write_text(description)
    (nova.home / "sites" / "broken.toml").write_text("url = ")
    with gradio_page(tmp_path, [fenced(READ), f"{fenced(PATCH)}\n\n```diff\n{DIFF}\n```"]) as url:
        own = {"url": url, "acceptedTerms": True}
        nova.configure({"browser": BROWSER, "providers": {"gradio": own}})
        done = nova.run("fix", "add subtracts", "--provider", "gradio", "--approve", "write")
    assert_fixed(nova, done)
