"""One target's long run, guided by coverage. `scripts/fuzz.py` starts it."""

import hashlib
import importlib
import os
import random
import shutil
import sys
import time
import traceback
from pathlib import Path

import atheris

OURS = ["nova_code", "nova_core", "nova_mcp", "nova_provider_paste", "nova_skills", "nova_spec"]
OURS += ["nova_acp", "nova_provider_openai", "nova_runner_pytest", "nova_secrets_builtin"]


class Campaign:
    """Goes on after a finding, and keeps the shortest input for each place that fails."""

    def __init__(self, name, seconds, scratch, findings):
        os.environ["NOVA_HOME"] = str(scratch / "home")
        with atheris.instrument_imports(include=OURS, enable_loader_override=False):
            self.target = importlib.import_module(f"tests.fuzz.targets.{name}")
            from tests.fuzz import mutation, oracle
        oracle.CPU_SECONDS *= 3  # tracing makes everything that much slower
        self.mutation, self.oracle = mutation, oracle
        self.name, self.scratch, self.findings = name, scratch, findings
        self.end = time.monotonic() + seconds
        self.inputs = 0
        self.shortest = {}

    def run(self):
        corpus = self.scratch / "corpus"
        corpus.mkdir()
        for number, seed in enumerate(self.target.SEEDS):
            (corpus / str(number)).write_bytes(seed.encode())
        options = [f"-max_len={self.mutation.MAX_BYTES}", "-timeout=300", "-verbosity=0"]
        options += ["-entropic_scale_per_exec_time=1", "-report_slow_units=300"]
        options += [f"-artifact_prefix={self.findings}/"]
        self.findings.mkdir(parents=True, exist_ok=True)
        atheris.Setup([self.name, *options, str(corpus)], self.check, custom_mutator=self.mutate)
        atheris.Fuzz()

    def mutate(self, data, max_size, seed):
        chance = random.Random(seed)
        if chance.random() < 0.25:
            return atheris.Mutate(data, min(max_size, len(data) + 32))
        if len(data) > 4000 and chance.random() < 0.9:  # large inputs would take all the time
            data = chance.choice(self.target.SEEDS).encode()
        return self.mutation.mutate(data, self.target, chance)[:max_size]

    def check(self, data):
        self.inputs += 1
        try:
            self.oracle.judge(self.target, data, self.scratch)
        except (Exception, self.oracle.Hang, self.oracle.Escape) as error:
            self.record(data, error)
        if time.monotonic() > self.end:
            self.finish()

    def record(self, data, error):
        frames = traceback.extract_tb(error.__traceback__)
        last = ([each for each in frames if "/src/nova_" in each.filename] or frames)[-1]
        kind = f"{type(error).__name__} in {Path(last.filename).name}:{last.lineno}"
        if len(data) >= self.shortest.get(kind, len(data) + 1):
            return
        file = self.findings / f"{self.name}-{hashlib.sha256(kind.encode()).hexdigest()[:8]}"
        if kind not in self.shortest:
            print(f"{kind}: {file}", flush=True)
        self.shortest[kind] = len(data)
        file.write_bytes(data)
        report = "".join(traceback.format_exception(error))
        file.with_suffix(".txt").write_text(report, "utf-8", "backslashreplace")

    def finish(self):
        print(
            f"{self.name}: {self.inputs:,} inputs in {time.process_time():.0f} s of processor "
            f"time, {len(self.shortest)} findings",
            flush=True,
        )
        shutil.rmtree(self.scratch, ignore_errors=True)
        os._exit(1 if self.shortest else 0)  # libFuzzer takes any other way out for a crash


if __name__ == "__main__":
    Campaign(sys.argv[1], float(sys.argv[2]), Path(sys.argv[3]), Path(sys.argv[4])).run()
