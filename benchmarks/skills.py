"""What 1,000 skills add to a listing, and to each prompt of the shell.

Run as `python -m benchmarks.skills`. No index is kept, so every listing is a cold one.
"""

import json
import os
import statistics
import tempfile
import time
from pathlib import Path

from nova_core.testing import Sandbox

COUNT = 1000
ROUNDS = 7
PROMPTS = 30
TARGET_SECONDS = 0.3
PAGE = (
    """\
---
name: playbook-{number}
description: "Playbook {number}: what to check in this kind of change, and when to use it."
allowed-tools: [Read, Grep, "Bash(git:*)"]
tags:
  - review
  - team-{number}
---

"""
    + "Read the code concerned, then check each of its callers against the rules.\n" * 30
)


def project(folder: Path, count: int, layout: str) -> Sandbox:
    sandbox = Sandbox(folder)
    sandbox.env |= {"HOME": str(folder), "USERPROFILE": str(folder)}
    pages = {layout.format(number): PAGE.format(number=number) for number in range(count)}
    sandbox.write({"skills/README.md": "The team's skills.", **pages})
    sandbox.run("skill", "base", "add", "skills")
    listed = json.loads(sandbox.run("skill", "list", "--json").stdout)
    if sum(each["origin"] == "team" for each in listed) != count:
        raise RuntimeError("the listing is incomplete")
    return sandbox


def clock() -> float:
    """The children's CPU time, which other work on the machine disturbs less. Windows has none."""
    times = os.times()
    return time.perf_counter() if os.name == "nt" else times.children_user + times.children_system


def seconds(sandbox: Sandbox, *arguments: str, stdin: str = "") -> float:
    start = clock()
    if (done := sandbox.run(*arguments, stdin=stdin)).status:
        raise RuntimeError(done.stderr)
    return clock() - start


def compare(title: str, empty: Sandbox, full: Sandbox, *arguments: str) -> None:
    pairs = [(seconds(empty, *arguments), seconds(full, *arguments)) for _ in range(ROUNDS)]
    baseline = statistics.median(before for before, _ in pairs)
    added = statistics.median(after - before for before, after in pairs)
    print(
        f"{title}: {COUNT:,} skills add {added:.3f} s to {baseline:.3f} s"
        f" ({1 + added / baseline:.2f}x; target: under {TARGET_SECONDS} s)"
    )


def per_prompt(sandbox: Sandbox) -> float:
    return (seconds(sandbox, stdin="\n" * PROMPTS) - seconds(sandbox)) / PROMPTS


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        empty = project(Path(name, "empty"), 0, "")
        pages = project(Path(name, "pages"), COUNT, "skills/{}.md")
        folders = project(Path(name, "folders"), COUNT, "skills/{}/SKILL.md")
        compare("list, pages", empty, pages, "skill", "list")
        compare("list --json, pages", empty, pages, "skill", "list", "--json")
        compare("list, SKILL.md folders", empty, folders, "skill", "list")
        before, after = per_prompt(empty), per_prompt(pages)
        print(f"each shell prompt: {after * 1000:.0f} ms, against {before * 1000:.0f} ms with none")


if __name__ == "__main__":
    main()
