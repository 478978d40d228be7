import json

import pytest
from pydantic import BaseModel

from nova_core.protocol.parsing import is_answer, parse_as
from nova_core.protocol.replies import BadReply
from nova_core.tools.table import parse_requests

ID = "nova-0123456789"
NEED = '{"protocol": "nova-agent/1", "status": "NEED_FILES", "files": ["a.py"]}'
READY = f'{{"status": "PATCH_READY", "summary": "s", "acknowledgedMessageId": "{ID}"}}'
ECHOING = f'{NEED[:-1]}, "acknowledgedMessageId": "{ID}"}}'
DIFF = "--- a/a.py\n+++ b/a.py\n@@\n-x\n+y\n"


@pytest.mark.parametrize(
    "text",
    [
        NEED,
        f"Sure {{ of course:\r\n```json\r\n{NEED}\r\n```\r\nThanks }}",
        f"```json {NEED}```",
        f"\ufeffjson\nCopy code\n{NEED}",
        f"{NEED}\n{NEED}",
        f'The server says {{"status": "ok"}} and {{"a": b}}.\n{NEED}',
        f'It returns:\n```json\n{{"status": "done"}}\n```\n```json\n{NEED}\n```',
        f"It returns {{'status': 200}}.\n{NEED}",
        '{"status": "NEED_FILES", "files": ["a.py",], "extra": {"a": 1}, "reason": null,}',
        '{\n\u00a0"status": "need files", // why\n"files": "a.py"}',
        '{"status": "NEED_FILES", "files": [{"path": "a.py"}]}',
        '{"status": "NEED_FILES", "paths": ["a.py"]}',
        "{“status”: “NEED_FILES”, “files”: [“a.py”]}",
        NEED.replace("_", "\\_"),
        f'<think>Perhaps {{"status": "DONE"}}?</think>{NEED}',
        f'{NEED[:-1]}, "acknowledgedMessageId": "<{ID}>"}}',
    ],
)
def test_a_reply_is_read_generously(text):
    assert parse_requests(text, ID)[0].files == ["a.py"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "no JSON object"),
        (NEED[:-3], "closing brace"),
        (f'{NEED}\n{{"protocol": "nova-agent/1", "status": "RUN_COMM', "closing brace"),
        (NEED.replace("/1", "/2"), '"protocol" must be'),
        (NEED.replace("NEED_FILES", "GIMME"), '"status" must be one of'),
        (NEED.replace('["a.py"]', "[]"), "at least one"),
        (NEED.replace('["a.py"]', "[1]"), "files.0"),
        ("{'status': 'DONE'}", "invalid"),
        (r'{"status": "NEED_FILES", "files": ["src\utils\new.py"]}', "invalid"),
        (r'{"status": "DONE", "summary": "\ud800"}', "invalid"),
        ('{"status": "DONE", "a": ' + "[" * 100_000 + "]" * 100_000 + "}", "invalid"),
        (READY, "needs the patch"),
        (READY.replace(ID, "nova-other") + "\n" + DIFF, "nova-other"),
        (
            json.dumps({"status": "PATCH_READY", "patch": DIFF}) + "\n" + DIFF.replace("y", "z"),
            "only one",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_reply_is_refused_with_its_fault(text, problem):
    with pytest.raises(BadReply, match=problem):
        parse_requests(text, ID)


def test_backslashes_that_were_not_doubled_are_read_where_that_is_certain():
    assert parse_requests(r'{"status": "SEARCH", "patterns": ["\w+\("]}', ID)[0].patterns == [
        r"\w+\("
    ]


@pytest.mark.parametrize(
    "form",
    [
        "```json\n{ready}\n```\n````diff\n{diff}````",
        "````diff\n{diff}````\n```json\n{ready}\n```",
        "{ready}\n{diff}",
        "{diff}{ready}",
    ],
)
def test_a_patch_may_lie_outside_the_object_and_hold_objects_of_its_own(form):
    diff = f'--- a/t.md\n+++ b/t.md\n@@\n ```\n {NEED}\n+{{"status": "DONE"\n'
    reply = parse_requests(form.format(ready=READY, diff=diff), ID)[0]
    assert diff in reply.patch
    assert "PATCH_READY" not in reply.patch


def test_a_patch_inside_the_object_is_marked_as_whole():
    reply = parse_requests(json.dumps({"status": "PATCH_READY", "patch": DIFF}), ID)[0]
    assert reply.patch == f"```diff\n{DIFF}```"


@pytest.mark.parametrize(
    ("fields", "name", "expected"),
    [
        ({"status": "DONE", "patch": DIFF}, "status", "PATCH_READY"),
        ({"status": "DONE", "answer": "It subtracts."}, "summary", "It subtracts."),
        ({"status": "PATCH_READY", "diff": DIFF, "tests": [{"a": 1}, "t"]}, "tests", ["t"]),
        ({"status": "RUN_COMMAND", "command": ["pytest", "-q"]}, "command", "pytest -q"),
        ({"status": "NEED_INFO", "questions": ["A?", "B?"]}, "question", "A?\nB?"),
        ({"status": "SEARCH", "patterns": ["\badd\b"]}, "patterns", [r"\badd\b"]),
    ],
)
def test_what_has_one_reading_costs_no_correction(fields, name, expected):
    assert getattr(parse_requests(json.dumps(fields), ID)[0], name) == expected


def test_a_receipt_for_each_file_is_one_receipt():
    text = "".join(json.dumps({"status": "FILE_RECEIVED", "receivedFile": name}) for name in "ab")
    assert parse_requests(text, ID)[0].status == "FILE_RECEIVED"


def test_a_bare_patch_needs_no_correction():
    assert parse_requests(f"Here:\n```diff\n{DIFF}```", ID)[0].status == "PATCH_READY"


def test_a_long_answer_may_follow_the_object():
    text = '```json\n{"status": "DONE", "summary": "Short."}\n```\n# Longer\nanswer'
    assert parse_requests(text, ID)[0].summary == "Short.\n\n# Longer\nanswer"


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        (f'```json\n{NEED[:-1]}, "acknowledgedMessageId": "{ID}"}}\n```', True),
        (NEED, False),
        (f"```json\n[{ECHOING},\n{NEED}]\n```", True),
        (f"```json\n[{ECHOING},\n{NEED}", False),
        (f"```json\n[\n{ECHOING}", False),
        (f"```json\n{READY}\n```", False),
        (f"```json\n{READY}\n```\n```diff\n{DIFF}+}}\n```", False),
        (f"```diff\n{DIFF}```\n```json\n{READY}\n```", True),
        (f'{{"status": "DONE", "acknowledgedMessageId": "{ID}"}}', False),
    ],
)
def test_a_reply_that_may_still_grow_is_not_taken_early(text, whole):
    assert is_answer(text, ID, parse_requests) is whole


def test_a_plugins_schema_is_found_and_validated():
    class Verdict(BaseModel, extra="forbid"):
        verdict: bool

    text = f'{{"other": 1}} {{"verdict": true, "acknowledgedMessageId": "{ID}"}}'
    assert parse_as(text, ID, Verdict).verdict is True
    with pytest.raises(BadReply, match="verdict"):
        parse_as('{"verdict": "perhaps"}', ID, Verdict)
