"""Four sound plugins under their suites, and a subclass for each fault they can be given."""

import os
import re
import socket

import pytest

from nova_core import api, testing


class Echo(api.Provider, api.Chat):
    name = "echo"
    description = "Repeats"

    def __init__(self, fault):
        self.fault, self.log = fault, []

    def open(self, context):
        self.context = context
        return self

    def send(self, message):
        text = message.text.expandtabs() if self.fault == "changes_text" else message.text
        self.log += [text] * (2 if self.fault == "sends_twice" else 1)
        self.context.save({"chat": text if self.fault == "saves_text" else "1"})
        if self.fault == "prints":
            print("sent")
        return text if self.fault == "returns_str" else api.Reply(text)

    def collect(self, message):
        return self.send(message) if self.fault == "collect_sends" else None


class Detector(api.SecretDetector):
    def __init__(self, fault):
        self.fault = fault
        self.name = "My Detector" if fault == "bad_name" else "detector"

    def find(self, text, path, root):
        if self.fault == "verifies":
            socket.getaddrinfo("127.0.0.1", 0)
        if self.fault == "needs_path":
            path.lower()
        pattern = {"half_value": r"acme_\d{4}", "alarmist": r"\w+"}.get(self.fault, r"acme_\d+")
        if self.fault == "byte_offsets":
            text, pattern = text.encode(), pattern.encode()
        found = [api.Finding("key", *match.span()) for match in re.finditer(pattern, text)]
        return found[:1] if self.fault == "first_only" else found


class Walker(api.Scanner):
    name = "walker"

    def __init__(self, fault):
        self.fault = fault

    def scan(self, root):
        for folder, _, names in os.walk(root, followlinks=self.fault == "follows_links"):
            for path in (root / folder / name for name in names):
                if path.is_file() and not path.is_symlink():
                    yield (path if self.fault == "absolute" else path.relative_to(root)).as_posix()


class Runner(api.TestRunner):
    name = "runner"

    def __init__(self, fault):
        self.fault = fault

    def accepts(self, job):
        return len(job.argv) > 0 if self.fault == "needs_argv" else True

    def run(self, job):
        try:
            done = job.execute(job.command)
        except api.NovaError:
            if self.fault == "raises":
                raise
            return api.TestResult(job.command, "error")
        status = {None: "timeout", 0: "passed", 5: "no_tests"}.get(done.status, "failed")
        hidden = self.fault == f"hides_{status}"
        return api.TestResult(job.command, "passed" if hidden else status, done.output)


class TestProvider(testing.ProviderConformance):
    fault = None

    @pytest.fixture
    def provider(self):
        return Echo(self.fault)

    @pytest.fixture
    def received(self, provider):
        return lambda: provider.log


class TestDetector(testing.DetectorConformance):
    fault = None

    @pytest.fixture
    def detector(self):
        return Detector(self.fault)

    @pytest.fixture
    def secret(self):
        return "acme_" + "12" * 6


class TestScanner(testing.ScannerConformance):
    fault = None

    @pytest.fixture
    def scanner(self):
        return Walker(self.fault)


class TestRunner(testing.RunnerConformance):
    fault = None

    @pytest.fixture
    def runner(self):
        return Runner(self.fault)

    @pytest.fixture
    def job(self, tmp_path):
        def execute(_command):
            sources = "".join(path.read_text() for path in tmp_path.iterdir())
            return api.CommandResult(int("3" in sources) if sources else 5, "output")

        return api.TestJob("check", ("check",), tmp_path, execute)


for suite, fault, check in [
    (TestProvider, "changes_text", "conversation"),
    (TestProvider, "sends_twice", "conversation"),
    (TestProvider, "prints", "conversation"),
    (TestProvider, "returns_str", "conversation"),
    (TestProvider, "saves_text", "saves"),
    (TestProvider, "collect_sends", "collecting"),
    (TestDetector, "bad_name", "name"),
    (TestDetector, "verifies", "offline"),
    (TestDetector, "needs_path", "whole_value"),
    (TestDetector, "half_value", "whole_value"),
    (TestDetector, "byte_offsets", "whole_value"),
    (TestDetector, "first_only", "whole_value"),
    (TestDetector, "alarmist", "plain_text"),
    (TestScanner, "absolute", "each_file"),
    (TestScanner, "follows_links", "link"),
    (TestRunner, "needs_argv", "shell"),
    (TestRunner, "raises", "cannot_start"),
    (TestRunner, "hides_failed", "failing"),
    (TestRunner, "hides_no_tests", "no_tests"),
    (TestRunner, "hides_timeout", "timeout"),
]:
    name = f"{suite.__name__}_{fault}"
    globals()[name] = type(name, (suite,), {"fault": fault, "caught_by": check})
