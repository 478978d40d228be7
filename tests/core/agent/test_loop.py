import json
import re

import pytest

from nova_core.api import Reply
from tests.core.driver import create, edit, need, patch, reply, snapshot

FIX = edit("app.py", "    return 41", "    return 42")
WRITE = ("--approve", "write")


def numbered(count, word="line"):
    return "".join(f"{word} {n}\n" for n in range(1, count + 1))


def test_a_task_ends_in_an_applied_patch_that_undo_takes_back(nova):
    before = snapshot(nova.root)
    result = nova.fix(need("app.py"), patch(FIX), answers=["approve"])
    assert (result.status, len(result.sent)) == (0, 2)
    assert "return 42" in nova.read("app.py")
    assert nova.run("undo", "--yes").status == 0
    assert snapshot(nova.root) == before
    assert nova.statuses() == ["UNDONE"]


def test_only_the_first_message_carries_the_protocol_the_instructions_and_the_tree(nova):
    nova.run("init")
    nova.write(
        {
            ".nova_agents/project-context.md": "We use tabs.",
            "AGENTS.md": "Root rule".encode("utf-16"),
            "lib/AGENTS.md": "Règle locale\r\n".encode("cp1252"),
            "node_modules/x/AGENTS.md": "Hidden rule",
            "lib/other.py": "UNASKED = 1\n",
        }
    )
    first, second = nova.fix(need("app.py")).sent
    for text in ("nova-agent/1", "We use tabs.", "Root rule", "Règle locale", "other.py", "Fix it"):
        assert text in first
        assert text not in second
    assert "return 41" not in first
    assert "Hidden rule" not in first
    assert "UNASKED" not in first + second
    assert all(re.search(r"nova-[0-9a-f]{10}\Z", message) for message in (first, second))


def test_the_first_message_keeps_to_the_context_budget(nova):
    nova.configure(protocol={"maxContextChars": 6000})
    nova.write({f"pkg{n % 40}/module_{n}.py": "" for n in range(1500)})
    nova.write({"AGENTS.md": numbered(3000), "pkg1/AGENTS.md": "Nested rule\n"})
    (first,) = nova.fix().sent
    assert len(first) <= 6000
    assert all(text in first for text in ("line 1\n", "cut to fit", "Nested rule", "Fix it", "pkg"))


def test_three_files_of_400_lines_cost_two_messages(nova):
    nova.write({f"{name}.txt": numbered(400, name) for name in "abc"})
    result = nova.fix(need("a.txt", "b.txt", "c.txt"))
    assert len(result.sent) == 2
    assert result.sent[1].count("(segment") == 6
    assert "FILE_RECEIVED" not in result.sent[1]


def test_one_segment_a_message_waits_for_each_receipt_but_the_last(nova):
    nova.configure(protocol={"segmentsPerMessage": 1})
    nova.write({f"{name}.txt": numbered(400, name) for name in "abc"})
    result = nova.fix(need("a.txt", "b.txt", "c.txt"), *[reply("FILE_RECEIVED")] * 5)
    assert len(result.sent) == 7
    assert ["FILE_RECEIVED" in each for each in result.sent[1:]] == [True] * 5 + [False]
    assert "a 300\n" in result.sent[1]
    assert "a 301\n" not in result.sent[1]


def test_transfer_stop_skips_the_rest_of_that_file_only(nova):
    nova.configure(protocol={"segmentsPerMessage": 1})
    nova.write({"a.txt": numbered(900, "a"), "b.txt": "b only\n"})
    stop = reply("TRANSFER_STOP", receivedFile="a.txt", chunkIndex=1)
    result = nova.fix(need("a.txt", "b.txt"), stop, need("a.txt:290-310"))
    assert "b only" in result.sent[2]
    assert "lines 301-310" in result.sent[3]
    assert "a 311" not in result.all_sent


def test_no_message_passes_the_providers_limit_and_nothing_is_lost(nova):
    content = numbered(6000) + "x" * 40_000 + "\nthe end\n"
    nova.write({"big.txt": content})
    result = nova.fix(need("big.txt"), reply("FILE_RECEIVED"), flags=("--approve", "read"))
    assert max(map(len, result.sent)) <= 60_000
    bodies = re.findall(r"\n```\n(.*?)\n```", "\n".join(result.sent[1:]), re.DOTALL)
    assert "".join(bodies).replace("\n", "") == content.replace("\n", "")


def test_an_unchanged_file_is_not_sent_twice_and_a_changed_one_is(nova):
    def after_an_edit():
        nova.write({"app.py": "edited = True\n"})
        return need("./app.py")

    sent = nova.fix(need("app.py"), need("app.py"), after_an_edit).sent
    assert "return 41" not in sent[2]
    assert "already have" in sent[2]
    assert "edited = True" in sent[3]


def test_files_ranges_folders_searches_and_near_matches_share_one_message(nova):
    nova.write({"src/utils.py": numbered(500), "docs/guide.md": "call answer() here\n"})
    request = need("src/utils.py:120-122", "docs", "src/util.py", patterns=["answer("])
    _, second = nova.fix(request).sent
    assert "line 120\nline 121\nline 122\n" in second
    assert "line 123" not in second
    assert "FOLDER docs/" in second
    assert "Near matches: src/utils.py" in second
    assert "1:def answer():" in second
    assert "1:call answer() here" in second


@pytest.mark.parametrize("flags", [(), ("--file", "app.py")])
def test_named_files_go_with_the_first_message(nova, flags):
    task = "Fix it" if flags else "Fix @app.py, which lacks @property"
    result = nova.fix(patch(FIX), task=task, flags=(*flags, *WRITE))
    assert len(result.sent) == 1
    assert "return 41" in result.sent[0]
    assert "never read" not in result.err


def test_huge_files_are_named_in_advance_and_sent_last(nova):
    nova.write({"huge.txt": numbered(9000), "logo.svg": "x" * 90_000})
    nova.write({"wrapper.jar": "PK\0" * 30_000})
    first, second = nova.fix(need("huge.txt", "app.py")).sent
    assert "by range: huge.txt (88 KB)\n" in first
    assert second.index("FILE app.py") < second.index("FILE huge.txt")


def test_a_huge_file_in_utf_16_is_named_too(nova):
    (nova.root / "dump.sql").write_text("SELECT 1;\n" * 5000, "utf-16", newline="")
    assert "by range: dump.sql (100 KB)\n" in nova.fix().sent[0]


def test_an_at_word_that_is_no_sendable_file_never_stops_the_task(nova):
    nova.write({"i.bin": b"\x89PNG\0\0", "huge.txt": numbered(30_000)})
    result = nova.fix(
        task="See @/ and @i.bin, @ap.py, @huge.txt", flags=("--file", nova.root / "app.py")
    )
    assert (result.status, "return 41" in result.sent[0], "Narrow it" in result.sent[0]) == (
        0,
        True,
        True,
    )
    assert ("i.bin is not text" in result.err, "Near matches: app.py" in result.err) == (True, True)


def test_a_mistyped_file_costs_no_message(nova):
    result = nova.fix(flags=("--file", "ap.py"))
    assert (result.status, result.sent) == (1, [])
    assert "app.py" in result.err


def test_the_limits_on_a_request_hold(nova):
    limits = {"maxFilesPerRequest": 4, "maxFileSizeBytes": 100, "maxTotalFileBytes": 130}
    nova.configure(protocol=limits)
    nova.write({"a": "A" * 60, "b": "B" * 101, "c": "C" * 60, "d": "D" * 60, "e": "E" * 9})
    second = nova.fix(need(*"abcde")).sent[1]
    assert [letter * 9 in second for letter in "ABCDE"] == [True, False, True, False, False]
    assert second.count("Not sent") == 3


@pytest.mark.parametrize(
    ("answers", "is_sent"), [(None, False), (["narrow"], False), (["approve"], True)]
)
def test_a_costly_transfer_is_asked_about_or_narrowed(nova, answers, is_sent):
    nova.write({"huge.txt": numbered(30_000)})
    second = nova.fix(need("huge.txt", "app.py"), answers=answers).sent[1]
    assert ("line 1\n" in second) is is_sent
    assert ("Narrow it" in second and "return 41" in second) is not is_sent


@pytest.mark.parametrize(
    "path",
    [
        "../outside.txt",
        "/etc/hosts",
        "C:\\x.txt",
        ".env",
        ".git/config",
        ".nova_agents/config.json",
        "id_rsa",
        "private/notes.txt",
    ],
)
def test_guarded_paths_are_neither_read_nor_written(nova, path):
    inside = (".env", ".git/config", "id_rsa", "private/notes.txt", "../outside.txt")
    nova.write(dict.fromkeys(inside, "CLASSIFIED\n") | {".novaignore": "private/\n"})
    before = snapshot(nova.root.parent)
    result = nova.fix(
        need(path, patterns=["CLASSIFIE."]),
        patch(edit(path, "x", "y")),
        patch(create(f"{path}/new.txt" if path == ".git/config" else path, "y")),
        flags=("--approve", "all"),
    )
    assert "CLASSIFIED" not in result.all_sent
    assert nova.statuses() == []
    assert snapshot(nova.root.parent) == before


def test_an_unreadable_reply_gets_one_precise_correction(nova):
    result = nova.fix(
        reply("NEED_INFO"), "Sure!", Reply(json.dumps(patch(FIX)), cut=True), flags=WRITE
    )
    assert result.status == 0
    assert "question: Field required" in result.sent[1]
    assert "no JSON object" in result.sent[2]
    assert "The model wrote: Sure!" in result.err
    assert "cut off" in result.sent[3]
    assert nova.statuses() == []


def test_three_corrections_in_a_row_is_the_most(nova):
    result = nova.fix(*["nonsense"] * 3, need("app.py"), *["nonsense"] * 9)
    assert (result.status, len(result.sent)) == (1, 8)
    assert "After 3 corrections" in result.err
    assert nova.run("resume").status == 0


def test_a_stale_reply_is_not_acted_on(nova):
    result = nova.fix(patch(FIX, acknowledgedMessageId="nova-0000000000"), flags=WRITE)
    assert "nova-0000000000" in result.sent[1]
    assert nova.statuses() == []


@pytest.mark.parametrize(
    "replies",
    [
        [need("app.py")] * 9,
        [need(f"no{n}.py") for n in range(9)],
        [reply("FILE_RECEIVED")] * 9,
        [patch(edit("app.py", "x", "y"))] * 9,
    ],
)
def test_going_round_in_circles_ends_the_task_with_a_reason(nova, replies):
    result = nova.fix(*replies)
    assert (result.status, len(result.sent)) == (1, 4)
    assert "The model" in result.err


def test_a_question_is_put_to_the_person(nova):
    result = nova.fix(
        reply("NEED_INFO", question="Which?"),
        reply("DONE", summary="Fine."),
        answers=["", "The blue one"],
    )
    assert "The blue one" in result.sent[1]
    assert "Which?" in result.out
    assert "Fine." in result.out


def test_a_dry_run_prints_the_first_message_and_leaves_no_trace(nova):
    result = nova.fix(flags=("--dry-run", "--file", "app.py"))
    assert (result.status, result.sent) == (0, [])
    assert all(text in result.out for text in ("nova-agent/1", "Fix it", "return 41"))
    assert [path.name for path in nova.root.iterdir()] == ["app.py"]


def test_the_saved_state_holds_no_source_text(nova):
    nova.fix(
        need("app.py", patterns=["return"]), patch(edit("app.py", "    return 40", "x")), patch(FIX)
    )
    assert "return 41" not in nova.stored_text("sessions", "session.json", "logs", "sent.jsonl")


def test_what_the_model_writes_before_its_question_is_shown(nova):
    findings = "Two places round the total: `a.py` rounds up, and `b.py` rounds down."
    asking = f'{findings}\n\n```json\n{{"status": "NEED_INFO", "question": "Which is right?"}}\n```'
    shown = nova.fix(asking)
    assert shown.status == 3
    assert shown.out.index(findings) < shown.out.index("Which is right?")
