"""Damage a true diff, and the result is the true file or a refusal."""

import base64
import gzip
import json
import random
from contextlib import suppress

import pytest

from nova_core.errors import PatchRefused
from nova_core.patching.choices import Choices
from nova_core.patching.plan import named_paths
from tests.core.patching.damage import NAME, damaged_case
from tests.core.patching.helpers import landed, plan


def cases(count, **options):
    return (damaged_case(seed, **options) for seed in range(count))


def test_a_damaged_diff_gives_the_true_file_or_a_refusal():
    count = 0
    for case in cases(600):
        with suppress(PatchRefused):
            assert landed({NAME: case.before}, case.reply) == {NAME: case.after}, case.faults
            count += 1
    assert count > 540


def test_one_wrong_character_is_always_refused():
    def spoil(rng, hunks):
        lines = rng.choice(hunks).lines
        quoted = [i for i, (mark, text) in enumerate(lines) if mark != "+" and text.strip()]
        index = rng.choice(quoted)
        lines[index] = ("-", f"{lines[index][1]}q")

    for case in cases(300, spoil=spoil):
        with pytest.raises(PatchRefused):
            plan({NAME: case.before}, case.reply)


def test_a_scrambled_reply_raises_nothing_but_a_refusal():
    rng = random.Random(1)
    scraps = ["```", "@@", "", "=======", "--- ", "+++ b/", "diff --git ", "*** End of File"]
    scraps += ["\\ No newline at end of file", "@@ -0,0 +0,0 @@", "*** Move to:", " ", "-", "+"]
    refusals = 0
    for case in cases(600):
        lines = case.reply.split("\n")
        for _ in range(3):
            at = rng.randrange(len(lines) + 1)
            lines[at : at + rng.randrange(4)] = [rng.choice(scraps)]
        reply = "\n".join(lines)
        assert all(named_paths(reply))
        try:
            plan({NAME: case.before}, reply)
        except PatchRefused:
            refusals += 1
    assert refusals > 300


def unpack(files):
    return {path: base64.b64decode(data) for path, data in files.items() if data is not None}


def landed_or_asked(files, reply):
    """The files afterwards, or None; and whether the person had to confirm a sole reading."""
    try:
        return landed(files, reply), False
    except PatchRefused as refused:
        doubts = [problem.doubt for problem in refused.problems]
    if all(doubt and len(doubt.readings) == 1 for doubt in doubts):
        with suppress(PatchRefused):
            return landed(files, reply, choices=Choices(dict.fromkeys(doubts, 0))), True
    return None, False


@pytest.mark.parametrize("corpus", ["dev", "real"])
def test_the_corpus(shared, corpus):
    rows = gzip.decompress((shared / "bench/patches" / f"{corpus}.jsonl.gz").read_bytes())
    questions = []
    for case in map(json.loads, rows.splitlines()):
        outcome, asked = landed_or_asked(unpack(case["files"]), case["patch"])
        if case["expect"] == "refuse":
            assert asked or outcome is None, case["id"]
        else:
            assert outcome == unpack(case["files"] | case["expect"]), case["id"]
            questions.append(asked)
    assert sum(questions) <= 0.03 * len(questions)


def test_a_mix_of_tabs_and_spaces_is_not_taken_for_context_that_lost_its_marks():
    before = "\t\t\t\t\ta = 1\n\t\t\t\telif (b\n\t\t\t\t\t  or c):\n"
    lines = [" " * 11 + "a = 1", "-" + " " * 8 + "elif (b", "+" + " " * 10 + "d = 2"]
    diff = "\n".join([f"--- a/{NAME}", f"+++ b/{NAME}", "@@", *lines, " " * 13 + "or c):", ""])
    with pytest.raises(PatchRefused) as refusal:
        landed({NAME: before.encode()}, diff)
    assert all(each.doubt for each in refusal.value.problems)
