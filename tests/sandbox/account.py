"""A throwaway home folder and project, in which the real `nova` runs as an ordinary user."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from functools import cache

from nova_core.testing.sandbox import write_files
from tests.core.driver import command, reply

NOBODY = 65534
_START = (
    f"import site, sys; site.addsitedir({sysconfig.get_path('purelib')!r});"
    " from nova_core.cli.main import main; sys.exit(main())"
)


@cache
def _ordinary():
    """Root hands over to `nobody`, if there is a Python with which that user can run this Nova."""
    if os.geteuid() == 0:
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        for python in (sys.executable, "/usr/bin/python{}.{}".format(*sys.version_info)):
            trial = ["/usr/bin/env", python, "-c", _START, "--version"]
            if subprocess.run(trial, cwd="/", capture_output=True, **user).returncode == 0:
                return python, user
    return sys.executable, {}


class Account:
    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"
        self.project = self.home / "my projèct"
        self.project.mkdir(parents=True)
        self.env = {"HOME": str(self.home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
        self.configure()

    def configure(self, **commands):
        settings = {"commands": {"sandbox": True, **commands}}
        write_files(self.home, {".nova-agent/config.json": json.dumps(settings)})

    def install(self, path, script):
        write_files(self.home, {path: f"#!/bin/sh\n{script}\n"})
        (self.home / path).chmod(0o755)

    def git(self, *arguments):
        author = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
        subprocess.run(["git", *author, *arguments], cwd=self.project, env=self.env, check=True)

    def outputs(self, commands):
        """Runs the named commands in one task, with nobody there. Gives what the model heard."""
        python, user = _ordinary()
        asked = [command(x) if isinstance(x, str) else x for x in commands.values()]
        scenario, log = self.folder / "scenario.json", self.folder / "log.jsonl"
        scenario.write_text(json.dumps([*asked, reply("DONE")]))
        if user:
            subprocess.run(["chown", "-hR", f"{NOBODY}:{NOBODY}", self.folder], check=True)
        env = {**self.env, "NOVA_MOCK_SCENARIO": str(scenario), "NOVA_MOCK_LOG": str(log)}
        task = ["fix", "Look", "--provider", "mock", "--max-messages", "99"]
        argv = [python, "-P", "-c", _START, *task]
        done = subprocess.run(argv, cwd=self.project, env=env, capture_output=True, **user)
        assert done.returncode == 0, done.stderr.decode()
        sent = [json.loads(line)["prompt"] for line in log.read_text().splitlines()[1:]]
        # A title repeats the command, in which a test must not find what it looks for.
        return dict(zip(commands, (re.sub("OUTPUT of `.*`", "", x) for x in sent), strict=True))
