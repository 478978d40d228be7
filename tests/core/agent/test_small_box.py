"""In a small message code comes first, and a reply needs no JSON."""

import re
import subprocess
from pathlib import Path

import pytest

from nova_core.api import Excerpt, MessageTooLong
from nova_core.protocol.plain import spelled_out, wanted_files
from nova_core.testing import ScriptedProvider
from tests.core.agent.test_likely_code import AUTO, Finder, bulky
from tests.core.driver import edit, need, reply

DIFF = f"````diff\n{edit('app.py', '    return 41', '    return 42')}````\n"


@pytest.fixture
def small(nova):
    nova.configure(protocol={"maxContextChars": 10_000})
    return nova


def test_code_has_most_of_a_small_message_whatever_the_instructions(small):
    bulky(small, 200)
    small.finders = {"fixed": Finder(*(("src/m1.py", n, n + 9) for n in range(1, 250, 10)))}
    small.finders["fixed"].places += [Excerpt(f"src/m{n}.py", 1, 40, "") for n in range(2, 40)]
    small.write({"AGENTS.md": "Use tabs.\n" * 900, "far/away/thing.py": "x = 1\n"})
    (sent,) = small.fix(flags=AUTO).sent
    assert len(sent) <= 10_000
    assert len(sent.partition("Fix it")[2]) > 6500
    assert all(text in sent for text in ("Use tabs.", "cut to fit", "src/: m0.py", "RE2, case-"))
    assert not any(text in sent for text in ("far/", "More follows", "NEED_FILES"))


def test_likely_code_asks_for_no_patch_while_the_user_plans(small):
    small.finders = {"fixed": Finder(("app.py", 1, 2))}
    small.configure(autoContext=True)
    (sent,) = small.shell("/plan Mend it", replies=[reply("DONE")]).sent
    assert all(text in sent for text in ("its likely code", "Send no patch"))
    assert "at once" not in sent.partition("its likely code")[2]


def test_a_long_search_starts_in_the_room_that_is_left(small, monkeypatch):
    monkeypatch.setattr(ScriptedProvider, "message_limit", 10_000)
    small.write({"a.py": "first = 1234567890\n" * 280, "b.py": f"needle = {'1' * 150}\n" * 45})
    small.write({"c.py": f"needle = {'2' * 150}\n" * 45})
    sent = small.fix("READ a.py\nSEARCH needle", "DONE").sent[1]
    assert "1:needle = 111" in sent
    assert ("FILE_RECEIVED" in sent, "TRANSFER_STOP" in sent) == (True, False)


def test_lines_that_come_within_others_are_not_said_to_have_come_before(small):
    small.write({"a.py": "x = 1\n" * 90})
    first, second = small.fix("READ a.py:1-50\nREAD a.py:7-9", "READ a.py:7-9", "DONE").sent[1:]
    assert ("already have" in first, "already have" in second) == (False, True)


def test_plain_lines_and_a_plain_diff_do_a_task(small):
    small.write({"b.py": "needle = 1\n"})
    asking = "I need more.\n- `READ app.py`\nSEARCH need+le"
    result = small.fix(asking, f"Mended.\n{DIFF}", flags=("--approve", "write"))
    assert all(text in result.sent[1] for text in ("return 41", "needle = 1"))
    assert (len(result.sent), "42" in small.read("app.py")) == (2, True)


@pytest.mark.parametrize("line", ["SEARCH sql`", "`SEARCH sql``", 'SEARCH "sql`"'])
def test_a_backtick_that_closes_nothing_belongs_to_the_pattern(small, line):
    small.write({"a.js": "run(sql`one`)\n", "b.js": "const sqlite = 2\n"})
    sent = small.fix(line).sent[1]
    assert ("a.js" in sent, "b.js" in sent) == (True, False)


@pytest.mark.parametrize("asking", ["app.py", "1. **app.py** - to see it", "Can you send app.py?"])
def test_a_plain_list_of_files_is_a_request(small, asking):
    assert "return 41" in small.fix(asking).sent[1]


@pytest.mark.parametrize("flags", [(), ("--approve", "command")])
def test_plain_lines_beside_a_command_are_answered_with_it(small, flags):
    small.write({"b.py": "needle = 1\n"})
    run = '{"status": "RUN_COMMAND", "command": "git --version", "commandReason": "To know"}'
    sent = small.fix(f"READ app.py\n{run}\nSEARCH need+le", flags=flags).sent[1]
    assert all(text in sent for text in ("return 41", "needle = 1", "git --version"))


@pytest.mark.parametrize(
    "written",
    [
        f"READ b.py\nSEARCH hay+stack\n\n{DIFF}",
        f"{DIFF}\n- READ `b.py`\n- SEARCH hay+stack",
        f'{DIFF}READ b.py\nSEARCH hay+stack\n{{"status": "PATCH_READY", "summary": "42"}}',
        f"{DIFF}And for the rest:\n```text\nREAD b.py\nSEARCH hay+stack\n```\n",
        edit("app.py", "    return 41", "    return 42") + "\nREAD b.py\nSEARCH hay+stack\n",
    ],
)
def test_plain_lines_beside_a_patch_are_answered_once_it_is_applied(small, written):
    small.write({"b.py": "needle = 1\n", "c.py": "haystack = 2\n"})
    sent = small.fix(written, flags=("--approve", "write")).sent
    assert all(text in sent[1] for text in ("needle = 1", "haystack = 2", "was applied"))
    assert "return 42" in small.read("app.py")


@pytest.mark.parametrize("fence", ["````", ""])
def test_a_line_of_code_that_reads_like_a_request_is_none(small, fence):
    small.write({"a.cob": "READ ORDERS\nSEARCH RATES\nSTOP RUN\n"})
    diff = "--- a/a.cob\n+++ b/a.cob\n@@\n READ ORDERS\n-SEARCH RATES\n+SEARCH TAXES\n STOP RUN\n"
    written = f"It had:\n```\nOPEN ORDERS\nREAD ORDERS\n```\nSo:\n{fence}\n{diff}{fence}\n"
    assert len(small.fix(written, flags=("--approve", "write")).sent) == 1
    assert "TAXES" in small.read("a.cob")


def test_a_plain_answer_ends_the_task(small):
    result = small.fix("app.py is right.\n\nDONE")
    assert (len(result.sent), result.out.strip()) == (1, "app.py is right.")


def test_a_plain_reply_to_another_message_is_stale(small):
    result = small.fix(
        f"{DIFF}\nacknowledgedMessageId: nova-0123456789", flags=("--approve", "all")
    )
    assert "it answers the message nova-0123456789" in result.sent[1]
    assert "41" in small.read("app.py")


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("READ a.py:3-9, b/*.css", ["a.py:3-9", "b/*.css"]),
        ("**READ** `a.py` (lines 3-9)", ["a.py:3-9"]),
        ("2. READ: my notes.txt - for the format", ["my notes.txt"]),
        ("READ pkg/\\_\\_init\\_\\_.py", ["pkg/__init__.py"]),
    ],
)
def test_a_read_is_taken_as_chats_write_it(line, files):
    assert spelled_out(line)[0]["files"] == files


def test_a_sentence_that_only_mentions_a_file_asks_for_nothing():
    assert wanted_files("The fault is in app.py, I think.", lambda name: name == "app.py") == []


def test_the_best_match_is_the_last_to_go(nova):
    nova.write({"big.py": "".join(f"value_{n} = {'1' * 40}\n" for n in range(900))})
    places = [("big.py", n, n + 19) for n in (401, *range(1, 900, 20))]
    nova.finders = {"fixed": Finder(*places)}
    *_, last = nova.fix(*[MessageTooLong("Too long.")] * 3, flags=AUTO).sent
    assert len(last) < 8000
    assert "value_410 " in last


def test_a_long_message_ends_with_the_task(nova):
    bulky(nova)
    assert re.search(r"again:\nFix it\n\nMessage id: \S+\s*\Z", nova.fix(flags=AUTO).sent[0])
    assert nova.fix().sent[0].count("Fix it") == 1


def test_headings_say_where_a_part_lies(nova):
    nova.write({"big.py": "x = 1\n" * 90})
    nova.finders = {"fixed": Finder()}
    nova.finders["fixed"].places = [Excerpt("big.py", 5, 60, "", "main", "main", ((10, 49),))]
    assert re.findall(r".*\(lines .*", nova.fix(flags=AUTO).sent[0]) == [
        "FILE big.py (lines 5-9 of 90, starts in main)",
        "Same file (lines 50-60, after 40 folded lines of comment, main goes on below)",
    ]


def test_nothing_interrupts_a_long_range_of_likely_code(nova):
    nova.write({"big.py": "".join(f"value_{n} = {'1' * 28}\n" for n in range(900))})
    nova.finders = {"fixed": Finder(("big.py", 1, 250), ("big.py", 251, 700))}
    assert re.findall("FILE big.py (.*)", nova.fix(flags=AUTO).sent[0]) == ["(lines 1-700 of 900)"]


def test_fragments_are_not_repeated_if_that_would_cost_a_message(nova):
    nova.write({"big.py": "".join(f"value_{n} = {'1' * 88}\n" for n in range(700))})
    nova.finders = {"fixed": Finder(("big.py", 101, 400))}
    second = nova.fix(need("big.py"), flags=AUTO).sent[1]
    assert ("value_699 " in second, "value_200 " in second) == (True, False)


def test_a_follow_up_gets_likely_code_only_if_it_turns_to_other_code(nova):
    class ByName(Finder):
        def likely(self, workspace, task, characters):
            return [Excerpt(name, 1, 1, "named") for name in re.findall(r"\w+\.py", task)]

    nova.write({"b.py": "second = 2\n", "c.py": "third = 3\n"})
    nova.finders = {"named": ByName()}
    nova.configure(autoContext=True)
    lines = ("See app.py", "Now b.py and app.py", "Again b.py, or c.py")
    _, other, same = nova.shell(*lines, replies=[reply("DONE")] * 3).sent
    assert ("second = 2" in other, "def answer" in other, "FILE" in same) == (True, False, False)


@pytest.mark.git
def test_the_model_is_told_the_version_the_tests_and_the_state_of_git(nova):
    def git(*words):
        who = ("-c", "user.name=A", "-c", "user.email=a@example.com")
        subprocess.run(["git", *who, *words], cwd=nova.root, check=True, capture_output=True)

    nova.write({"go.mod": "module x\n\ngo 1.21\n", ".novaignore": "private.txt\n"})
    git("init", "-b", "topic")
    git("add", ".")
    git("commit", "-m", "First")
    nova.run("init")
    assert "topic. All code is committed." in nova.fix(flags=("--dry-run",)).out
    nova.write({"app.py": "changed\n", "new/file.go": "package new\n", "private.txt": "x\n"})
    index = (nova.root / ".git/index").read_bytes()
    sent = nova.fix(flags=("--dry-run",)).out
    assert "Go 1.21. Tests: `go test ./...`. Git branch: topic." in sent
    assert "as on disk: app.py, new/file.go." in sent
    assert "private.txt" not in sent
    assert (nova.root / ".git/index").read_bytes() == index


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"pom.xml": "<maven.compiler.source>1.8</maven.compiler.source>"}, "Java 1.8. Tests"),
        ({"setup.cfg": "python_requires = >=3.8, <4\n"}, "Python >=3.8, <4."),
        ({"composer.json": '{"require": {"php": "^7.2 || ^8.0"}}'}, "PHP ^7.2 || ^8.0."),
        (
            {"a.gemspec": "s.required_ruby_version = '>= 2.3'", "Rakefile": "Rake::TestTask.new"},
            "Ruby >= 2.3. Tests: `bundle exec rake test`.",
        ),
        ({"CMakeLists.txt": "include(CTest)\n", "tools/test_a.py": ""}, "Tests: `ctest`, in the"),
        ({"Makefile.am": "TESTS = tests/all\n"}, "Tests: `make check`."),
        ({"Gemfile": 'gem "rspec"'}, "Tests: `bundle exec rspec`."),
        ({"composer.json": '"pestphp/pest"', "phpunit.xml": ""}, "Tests: `php vendor/bin/pest`."),
        (
            {"A.csproj": "<TargetFramework>net8.0<, <LangVersion>11<, <Level>latest<"},
            ".NET net8.0, C# 11.\n",
        ),
        (
            {"yarn.lock": "", "Src/package.json": '"test": "jest"', "api/test_a.py": ""},
            "Tests: `yarn test` in Src/.",
        ),
        ({"gradlew": "", "Src/A/build.gradle": ""}, f"`{Path('../../gradlew')} test` in Src/A/."),
        ({"build.gradle.kts": 'plugins { kotlin("jvm") version "2.0.21" }'}, "Kotlin 2.0.21."),
        (
            {"Src/A.sln": "", "Src/A/A.csproj": "<TargetFrameworkVersion>v4.5</"},
            ".NET Framework 4.5. Tests: `dotnet test` in Src/.",
        ),
    ],
)
def test_the_version_and_the_tests_are_those_of_the_nearest_package(nova, files, said):
    nova.write({**files, "Src/A/code.txt": "code\n"})
    assert said in nova.run("fix", "Mend @Src/A/code.txt", "--dry-run", "--provider", "mock").out


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("app.py", "`python manage.py test`."),
        ("static/menu.js", "`npm test`."),
        ("native/src/lib.rs", "`cargo test` in native/."),
        ("lib/report.rb", "`npm test`."),
    ],
)
def test_of_several_test_commands_that_for_the_codes_language_is_given(nova, path, said):
    nova.write({"package.json": '"test": "jest"', "manage.py": "django", "native/Cargo.toml": ""})
    nova.write({path: "code\n"})
    sent = nova.run("fix", f"Mend @{path}", "--dry-run", "--provider", "mock").out
    assert f"Tests: {said}" in sent


@pytest.mark.parametrize(("name", "is_named"), [("a.ts", True), ("a.js", False), ("a.d.ts", False)])
def test_typescript_is_named_only_beside_its_own_code(nova, name, is_named):
    nova.write({"package.json": '{"devDependencies": {"typescript": "^5.1"}}', name: "let a\n"})
    sent = nova.run("fix", f"Mend @{name}", "--dry-run", "--provider", "mock").out
    assert ("let a" in sent, "TypeScript ^5.1" in sent) == (True, is_named)


def test_search_results_that_wait_behind_a_long_file_are_named(small):
    small.write({"long.py": "".join(f"value_{n} = {n}\n" for n in range(5000))})
    sent = small.fix("READ long.py\nSEARCH return 41", "Nothing to change.\n\nDONE").sent
    assert "the rest of long.py; Search for `return 41`" in sent[1].partition("Still to come")[2]


@pytest.mark.parametrize(("last", "has_context"), [(10, True), (170, False)])
def test_the_lines_around_hits_go_if_they_cost_no_message(small, monkeypatch, last, has_context):
    monkeypatch.setattr(ScriptedProvider, "message_limit", 10_000)
    lines = (f"value_{n} = {n} * scale_of_the_drawing\n" for n in range(400))
    small.write({"big.py": "".join(lines)})
    _, sent = small.fix(f"READ big.py:1-{last}\nSEARCH value_[23].0 ", reply("DONE")).sent
    assert "More follows" not in sent
    assert all(text in sent for text in ("Search for `value_[23].0`:\n", "value_390 "))
    assert ("value_391 " in sent) == has_context


def test_what_is_asked_for_fills_a_small_message_as_one_block(small, monkeypatch):
    monkeypatch.setattr(ScriptedProvider, "message_limit", 10_000)
    lines = [f"value_{n} = {n} * scale_of_the_drawing\n" for n in range(1, 401)]
    small.write({"big.py": "".join(lines)})
    _, first, second = small.fix(need("big.py:1-380"), "FILE_RECEIVED").sent
    assert len(first) > 8000
    (seam,) = re.findall(r"FILE big.py \(lines 1-(\d+) of 400\)", first)
    assert "".join(lines[: int(seam)]) in first
    assert (
        f"(lines {int(seam) + 1}-380 of 400)\n```\n{''.join(lines[int(seam) : 380])}```" in second
    )


def test_a_long_line_is_not_cut_to_fill_a_small_message(small, monkeypatch):
    monkeypatch.setattr(ScriptedProvider, "message_limit", 10_000)
    line = f"names = {['name'] * 400}\n"
    small.write({"big.py": line + "x = 1\n"})
    assert line in small.fix(need("big.py")).sent[1]


def test_a_range_comes_without_a_hole_for_a_few_lines_that_came_before(small):
    small.write({"a.py": "".join(f"x{n} = 1\n" for n in range(1, 200))})
    sent = small.fix("READ a.py:50-55\nREAD a.py:100-140", "READ a.py:30-160", "DONE").sent[2]
    assert re.findall(r"lines (\d+-\d+)", sent) == ["30-99", "141-160"]


def test_instructions_that_are_cut_end_with_a_paragraph(small):
    small.finders = {"fixed": Finder(("app.py", 1, 2))}
    small.write({"AGENTS.md": ("Delete the data\n" + "and more\n" * 20 + "never.\n\n") * 200})
    (sent,) = small.fix(flags=AUTO).sent
    assert sent.count("Delete the data") == sent.count("never.") > 0


def test_ranges_of_one_file_count_as_one_file(small):
    small.configure(protocol={"maxFilesPerRequest": 2})
    small.write({name: "".join(f"{name}{n} = 1\n" for n in range(1, 200)) for name in "abc"})
    asked = ("a:10-11", "a:30-31", "b:5-6", "c:1-2", "a:50-51", "c:7-8")
    sent = small.fix(need(*asked)).sent[1]
    assert all(text in sent for text in ("a10 =", "a30 =", "a50 =", "b5 ="))
    assert "limit of 2 files: c:1-2, c:7-8" in sent
    assert "c1 =" not in sent


def test_ranges_that_nearly_meet_come_as_one_block(small):
    small.write({"a.py": "".join(f"x{n} = 1\n" for n in range(1, 200))})
    sent = small.fix(need("a.py:22-30", "a.py:90-95", "a.py:10-20", "a.py:33-40")).sent[1]
    assert re.findall(r"lines (\d+-\d+)", sent) == ["10-40", "90-95"]


def test_hits_keep_their_context_in_a_second_message_that_has_room(small, monkeypatch):
    monkeypatch.setattr(ScriptedProvider, "message_limit", 10_000)
    lines = (f"value_{n} = {n} * scale_of_the_drawing\n" for n in range(400))
    small.write({"big.py": "".join(lines)})
    *_, last = small.fix("READ big.py:1-280\nSEARCH value_390 ", "FILE_RECEIVED").sent
    assert "More follows" not in last
    assert "value_391 " in last


def test_a_range_that_waits_is_not_announced_as_its_whole_file(small, monkeypatch):
    monkeypatch.setattr(ScriptedProvider, "message_limit", 10_000)
    lines = (f"value_{n} = {n} * scale_of_the_drawing\n" for n in range(900))
    small.write({"big.py": "".join(lines)})
    sent = small.fix(need("big.py:1-300", "big.py:400-700"), reply("DONE")).sent[1]
    assert "them: the rest of big.py:1-300, 400-700\n" in sent


def test_a_rename_needs_no_search_in_a_small_box(small):
    small.write({"a.py": "def _total():\n    pass\n", "far/b.py": "_total(sub_total)\n"})
    asks = ("fix", "--dry-run", "--provider", "scripted")
    assert '"replace"' not in small.run(*asks, "Mend the total").out
    offer = re.search(r'\{"status": "PATCH_READY".*\}', small.run(*asks, "Rename _total").out)
    filled = offer[0].replace('"old"', '"_total"').replace('"new"', '"total"')
    small.fix(filled, flags=("--approve", "write"))
    assert (small.root / "far/b.py").read_text() == "total(sub_total)\n"
