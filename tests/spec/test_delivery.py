import csv
import io
import os
import re
import sys

import pytest
import yaml

from tests.spec.rig import DESIGNED, FRAMED, TEXTS, block, edited, unchanged

PATCH = {
    "status": "PATCH_READY",
    "summary": "Add the importer",
    "patch": "--- /dev/null\n+++ b/importer.py\n@@ -0,0 +1 @@\n+ROWS = []\n",
}
CASE = (
    "import unittest, importer\n"
    "class T(unittest.TestCase):\n    def test(self): self.assertEqual(importer.ROWS, [])\n"
)


def implementations(nova):
    return nova.json("matrix")[3]["implementations"]


def test_export_is_a_previewed_patch(validated):
    preview = validated("export", "docs/spec")
    assert "+### REQ-001" in preview.out
    assert not (validated.root / "docs").exists()
    validated("export", validated.root / "docs/spec", "--yes")
    text = (validated.root / "docs/spec/framing/risks.md").read_text()
    _, stamp, content = text.split("---\n", 2)
    assert content.lstrip() == TEXTS["framing.risks"]
    assert yaml.safe_load(stamp)["sha256"] == validated.artifacts()["framing.risks"]["sha256"]
    assert (validated.root / "docs/spec/trace/matrix.csv").read_bytes()[:4] == b"\xef\xbb\xbfR"
    assert "up to date" in validated("export", "docs\\spec").out


def test_export_leaves_out_drafts_and_stays_in_the_project(validated):
    validated("amend", "technology", "--comment", "Reconsider")
    assert "not exported: architecture.technology" in validated("export", "out", "--yes").err
    assert not (validated.root / "out/architecture/technology.md").exists()
    assert "outside the project" in validated("export", "../out", expect=2).err


def test_the_matrix_follows_a_patch_through_tests_undo_and_a_second_try(validated):
    validated.sandbox.write({"test_importer.py": CASE})
    validated.sandbox.configure({"tests": [{"command": sys.executable, "args": ["-munittest"]}]})
    [prompt] = validated("implement", "req-4", "--approve", "all", replies=[PATCH]).prompts
    assert re.findall(r"### (\w+-\d+)", prompt) == [
        *("REQ-004", "FS-004", "TS-003", "CMP-003", "ENT-001", "TECH-001")
    ]
    assert "The data never leaves the computer" in prompt
    [done] = implementations(validated)
    assert (done["status"], done["files"], done["tests"]) == ("APPLIED", ["importer.py"], "passed")
    table = validated("matrix").out
    assert "| Patch | Files | Tests |" in table
    assert f"{done['operation']} APPLIED | importer.py | passed" in table
    assert "importer.py / passed" in validated("matrix", "--format", "mermaid").out
    assert not validated("implement", "REQ-004").prompts
    assert validated.sandbox.run("undo", "--yes").status == 0
    validated("implement", "REQ-004", "--no-apply", replies=[PATCH])
    assert [each["status"] for each in implementations(validated)] == ["UNDONE", "PREPARED"]
    assert not validated("implement", "REQ-004", "--approve", "write").prompts
    assert (validated.root / "importer.py").exists()


@pytest.mark.parametrize(
    ("old", "outdated"), [("Import overlapping", True), ("Unit tests on parsing", False)]
)
def test_only_an_amendment_of_its_own_chain_outdates_a_patch(validated, old, outdated):
    validated("implement", "REQ-004", replies=[PATCH])
    assert validated.json("impact", "TS-003")["implemented"] == ["REQ-004"]
    assert validated.json("impact", "TS-001")["entries"][0] == "CMP-001"
    assert validated.json("impact", "TS-002")["implemented"] == []
    validated("amend", "technical", "--comment", "More tests")
    assert "PREPARED (amendment pending)" in validated("matrix").out
    assert "is draft" in validated("implement", "REQ-004", expect=1).err
    validated("regenerate", replies=[block("spec.technical", old, "Fuzz"), unchanged(*DESIGNED)])
    assert implementations(validated)[0]["outdated"] is outdated


def test_failing_tests_fail_the_command_as_in_nova_fix(validated):
    validated.sandbox.write({"test_importer.py": CASE.replace("ROWS, []", "ROWS, [1]")})
    validated.sandbox.configure({"tests": [{"command": sys.executable, "args": ["-munittest"]}]})
    result = validated("implement", "REQ-004", "--approve", "all", replies=[PATCH], expect=1)
    assert "the tests don't pass" in result.err
    assert [(x["status"], x["tests"]) for x in implementations(validated)] == [
        ("APPLIED", "failed")
    ]


def test_a_paused_task_is_resumed_and_one_without_a_patch_says_so(validated):
    validated("implement", "REQ-004", "--max-messages", 0, expect=3)
    assert [each["status"] for each in implementations(validated)] == ["under way"]
    assert "nothing to do" in validated("implement", "REQ-004").out
    assert [each["status"] for each in implementations(validated)] == ["no patch"]


def test_a_patch_that_comes_through_nova_resume_is_traced(validated):
    validated("implement", "REQ-004", "--max-messages", 0, replies=[PATCH], expect=3)
    validated.sandbox.env["NOVA_MOCK_SCENARIO"] = os.environ["NOVA_MOCK_SCENARIO"]
    assert validated.sandbox.run("resume", "--approve", "write").status == 0
    assert [each["status"] for each in implementations(validated)] == ["APPLIED"]


def test_the_patch_of_a_removed_requirement_stays_in_sight(validated):
    validated("implement", "REQ-004", replies=[PATCH])
    validated.file(FRAMED[1]).write_text(edited(FRAMED[1], "REQ-004", "REQ-009"))
    validated("amend")
    text = validated("matrix").out
    assert re.search(r"REQ-004 .* removed .*outdated.*importer.py", text)
    assert re.search(r"REQ-009 .* GAP: no functional specification", text)
    assert "REQ_009 -.-> REQ_009_gap" in validated("matrix", "--format", "mermaid").out


@pytest.mark.parametrize("title", ['=SUM(1;2)|"<b>', "@cmd;=1+1", "+1", "caf\u00e9, th\u00e9"])
def test_a_title_breaks_no_format(at_pc1, title):
    text = edited(FRAMED[1], "Record a transaction", title)
    at_pc1.file(FRAMED[1]).write_text(text, "utf-8")
    at_pc1("amend")
    table = at_pc1("matrix", "--format", "csv").out
    assert list(csv.reader(io.StringIO(table)))[1][1].replace("'", "") == title
    for delimiter in ",;":
        cells = [c for row in csv.reader(io.StringIO(table), delimiter=delimiter) for c in row]
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
    rows = at_pc1("matrix").out.splitlines()[2:]
    assert {len(re.findall(r"(?<!\\)\|", row)) for row in rows} == {11}
    graph = at_pc1("matrix", "--format", "mermaid").out
    assert re.search(r'^  REQ_001\["REQ-001: [^"<]+"\]$', graph, re.MULTILINE)
