"""Scripted replies and short ways to run the review commands."""

import subprocess
import sys

from tests.core.driver import edit, patch

TASK = "Make the answer right"
PROFILE = {"nova.toml": '[plugins.review]\nprofile = "core"\n'}


def answer(value, **fields):
    return patch(edit("app.py", "    return 41", f"    return {value}"), **fields)


def issue(severity, summary="the answer is wrong"):
    return {
        "severity": severity,
        "category": "correctness",
        "file": "app.py",
        "line": 2,
        "summary": summary,
        "why": "callers rely on it",
        "suggested_fix": None,
    }


def verdict(word, *issues, **fields):
    return {"issues": list(issues), "verdict": word, "confidence": 0.9, "round": 1, **fields}


APPROVE = verdict("approve")


def stage(nova, command, *arguments, replies=(), answers=None):
    arguments = (command, *arguments, "--provider", "scripted")
    return nova.run(*arguments, replies=replies, answers=answers)


def run(nova, *replies, flags=(), command="run", task=TASK, answers=None):
    arguments = (task, "--file", "app.py", *flags)
    return stage(nova, command, *arguments, replies=replies, answers=answers)


def standing(nova):
    return nova.run("reviews", "--json").json()[-1]


def untouched(nova):
    return "return 41" in nova.read("app.py")


def configure_tests(nova):
    """A real test, which passes only where the answer is 42."""
    nova.write({"check.py": "import app\nassert app.answer() == 42, 'not forty-two'\n"})
    nova.configure(tests=[{"command": sys.executable, "args": ["check.py"]}])


def git(nova, *arguments):
    who = ("-c", "user.name=T", "-c", "user.email=t@example.org")
    subprocess.run(["git", *who, *arguments], cwd=nova.root, check=True, capture_output=True)


def commit(nova, files=()):
    nova.write(dict(files))
    if not (nova.root / ".git").exists():
        git(nova, "init", "-b", "main")
    git(nova, "add", "-A")
    git(nova, "commit", "-m", "work")


def unfinished(nova):
    return [each for each in nova.run("sessions", "--json").json() if each["kind"] != "task"]
