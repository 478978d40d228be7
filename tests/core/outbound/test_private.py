"""What is private stays out of every message, and what is merely hidden stays readable."""

import json
import os
import subprocess
import sys

import pytest

from nova_core.masking.secrets import PLACEHOLDER
from tests.core.driver import command, create, edit, need, patch, reply, token

pytestmark = [pytest.mark.git, pytest.mark.posix]

COMMANDS = ("--approve", "command")
ROW = "7,Ada Lovelace,ada@example.org"
RANDOM = "9fK2" + "mQ7xLp4Zt8Vb3Nc6"


def sh(nova, line):
    env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    line = f'git() {{ command git -c user.name=t -c user.email=t@example.org "$@"; }}; {line}'
    done = subprocess.run(["bash", "-c", line], cwd=nova.root, env=env, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def output_of(nova, *lines):
    return "\n".join(nova.fix(*map(command, lines), flags=COMMANDS).sent[1:])


@pytest.fixture
def shop(nova, monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "t")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "t@example.org")
    nova.write({".novaignore": "customers/\n", "customers/list.csv": f"id,name,email\n{ROW}\n"})
    nova.write({"mail.py": "send(example)\n"})
    sh(nova, "git init -qb main && git add -A && git commit -qm first")
    return nova


@pytest.mark.parametrize(
    "line",
    [
        "grep -rn example . --exclude-dir=.git",
        "grep -rh example . --exclude-dir=.git",
        "cat -n */*.csv mail.py",
        "cut -d, -f2,3 customers/list.csv; cat mail.py",
        "head -c 24 customers/list.csv; echo; cat mail.py",
        "git show",
        "git grep example HEAD",
        "mv customers moved; cat moved/* mail.py",
        "cat c*/* > copy.txt; rm -r customers; cat copy.txt mail.py",
        f"{sys.executable} -c \"print(list(open('cust' 'omers/list.csv')))\"; cat mail.py",
    ],
)
def test_a_commands_output_has_no_private_line(shop, line):
    sent = output_of(shop, line)
    assert ("Ada Love" in sent, "ada@" in sent, "send(example)" in sent) == (False, False, True)


@pytest.mark.parametrize(
    "line",
    [
        "git log -p",
        "git show HEAD~:customers/list.csv",
        "git grep -n Ada HEAD~",
        "git diff HEAD~ --word-diff",
        "git log -p | grep example",
        "git diff HEAD~ | tail -1",
        "git grep -h example HEAD~",
        "git archive HEAD~ | tar xO",
    ],
)
def test_nor_one_that_only_git_still_has(shop, line):
    sh(shop, "git rm -qr customers && git commit -qm second")
    sent = output_of(shop, line)
    assert ("Lovelace" in sent, "[private]" in sent) == (False, True)


def test_nor_one_from_beside_a_project_that_is_a_folder_of_the_repository(shop, monkeypatch):
    shop.write({"backend/a.py": "a = 1\n"})
    monkeypatch.chdir(shop.root / "backend")
    sent = output_of(shop, "git show", "cat ../customers/list.csv")
    assert ("Lovelace" in sent, "send(example)" in sent) == (False, True)


def test_rules_that_hide_all_but_a_few_files_leave_their_diffs_readable(shop):
    shop.write({".novaignore": "/*\n!/mail.py\n"})
    sent = output_of(shop, "git show")
    assert ("Lovelace" in sent, "send(example)" in sent) == (False, True)


def test_a_copy_that_a_command_made_is_masked_when_it_is_read(shop):
    replies = command("tail -n 1 customers/list.csv > copy.csv"), need("copy.csv")
    result = shop.fix(*replies, reply("SEARCH", patterns=["7,"]), flags=COMMANDS)
    assert ("FILE copy.csv" in result.all_sent, "Lovelace" in result.all_sent) == (True, False)


@pytest.mark.parametrize("line", ["cp -r customers out", "mv customers out"])
def test_a_whole_copy_is_private_for_the_task_in_a_later_process_too(shop, line):
    shop.fix(command(line), reply("NEED_INFO", question="And?"), flags=COMMANDS)
    resumed = shop.run("resume", replies=[need("out/list.csv")] * 2, answers=["Go on"])
    assert ("stays so" in resumed.all_sent, "Lovelace" in resumed.all_sent) == (True, False)


def test_visible_code_stays_so_when_it_is_moved_though_a_private_folder_has_a_copy(shop):
    shop.write({"customers/mail.py": shop.read("mail.py")})
    result = shop.fix(command("mv mail.py post.py"), need("post.py"), flags=COMMANDS)
    assert "send(example)" in result.sent[2]


def test_a_value_of_a_secret_file_is_masked_without_its_name(shop):
    shop.write({".env": "UPSTREAM=inner-db-7.corp\nMODE=production\n"})
    shop.write({"run.sh": '. ./.env; echo "no route to $UPSTREAM in $MODE mode"'})
    assert "no route to [private] in production mode" in output_of(shop, "sh run.sh")


def test_a_private_file_in_a_folder_that_git_ignores_counts(shop):
    shop.write(
        {".gitignore": "data/\n", ".novaignore": "*.tsv\n", "data/a.tsv": "first hidden row"}
    )
    shop.write({"data/b.log": "an ignored line\n"})
    sent = output_of(shop, "cat data/*")
    assert ("hidden row" in sent, "an ignored line" in sent) == (False, True)


def test_dependencies_and_lines_that_visible_files_have_stay_readable(shop):
    shop.write({".novaignore": "node_modules/\nold/\n", "old/mail.py": "send(example)\n"})
    shop.write({"node_modules/qs/a.js": "throw new Error(depth)\n", "dist/a.js": "built(code)\n"})
    sent = output_of(shop, "sed -i s/$/\\ / mail.py; cat node_modules/qs/a.js dist/a.js mail.py")
    assert all(line in sent for line in ("throw new Error(depth)", "built(code)", "send(example)"))


def test_a_large_private_file_is_searched_and_its_lines_are_folded(shop):
    shop.write({"customers/all.csv": "".join(f"{n},person {n},somewhere\n" for n in range(60_000))})
    sent = output_of(shop, "tail -n 500 customers/a*")
    assert ("person" in sent, "499 more private lines" in sent) == (False, True)


def test_a_failing_tests_output_has_no_private_line(shop):
    shop.configure(tests=["cat customers/list.csv mail.py; exit 1"])
    result = shop.fix(patch(create("new.py", "x = 1")), flags=("--approve", "write"))
    assert ("Lovelace" in result.all_sent, "send(example)" in result.sent[1]) == (False, True)


@pytest.mark.parametrize(("answers", "goes"), [(None, False), (["no"], False), (["yes"], True)])
def test_where_the_check_cannot_finish_the_person_decides(shop, monkeypatch, answers, goes):
    monkeypatch.setattr("nova_core.masking.private_lines._SECONDS", -1)
    result = shop.fix(command("cat mail.py"), flags=COMMANDS, answers=answers)
    assert ("send(example)" in result.sent[1], "withheld" in result.sent[1]) == (goes, not goes)


def test_a_models_command_gets_no_secret_variable_unless_a_trusted_setting_names_it(
    shop, monkeypatch
):
    monkeypatch.setenv("SHOP_TOKEN", "abcde")
    monkeypatch.setenv("SHOP_URL", "postgres://app:" + "abcde@db/shop")
    line = "echo ${#SHOP_TOKEN}-${#SHOP_URL}"
    shop.write({"nova.toml": '[commands]\npassEnv = ["SHOP_T*"]'})
    sent = output_of(shop, line)
    assert ("0-0" in sent, "ran without SHOP_TOKEN, SHOP_URL" in sent) == (True, True)
    shop.run("trust", "--yes")
    assert "5-0" in output_of(shop, line)


def test_a_key_is_known_in_the_middle_of_a_variables_name(shop, monkeypatch):
    names = ("STRIPE_KEY_TEST", "GH_PAT_WORK", "SECRET_PREFIX", "CACHE_KEY_PREFIX")
    for name in names:
        monkeypatch.setenv(name, "abcde")
    lengths = "-".join(f"${{#{name}}}" for name in names)
    assert "0-0-0-5" in output_of(shop, f"echo {lengths}")


def test_the_persons_own_commands_keep_their_variables(shop, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "abcde")
    assert "length 5" in shop.shell("!echo length ${#SHOP_TOKEN}").text


def test_only_random_values_of_other_variables_are_masked(shop, monkeypatch):
    values = {"MAILGUN": RANDOM, "TARGET": "x86_64-unknown-linux-gnu", "TOKENIZERS": "en_US.UTF-8"}
    for name, value in values.items():
        monkeypatch.setenv(name, value)
    sent = output_of(shop, "echo $MAILGUN $TARGET $TOKENIZERS")
    assert [value in sent for value in values.values()] == [False, True, True]


@pytest.mark.parametrize(
    "rules", [{".novaignore": "own/\n"}, {"own/.novaignore": "*"}, {"nova.toml": 'exclude=["own"]'}]
)
def test_a_path_stays_private_for_the_task_and_no_longer(shop, rules):
    shop.write({"own/a.txt": "own words\n", **rules})
    (name,) = rules
    replies = command(f"echo > {name}"), need("own/a.txt"), reply("NEED_INFO", question="And?")
    first = shop.fix(*replies, flags=COMMANDS)
    resumed = shop.run("resume", replies=[need("own/a.txt")] * 2, answers=["Go on"])
    assert "until the task ends" in resumed.all_sent
    assert "own words" not in first.all_sent + resumed.all_sent
    assert "own words" in shop.fix(need("own/a.txt")).all_sent


def test_in_the_shell_a_removed_rule_lapses_with_the_next_task(shop):
    def remove_rule():
        shop.write({".novaignore": ""})
        return need("customers/list.csv")

    replies = [remove_rule, reply("DONE"), need("customers/list.csv"), reply("DONE")]
    result = shop.shell("Look", "/new", "Look again", replies=replies)
    assert ["Lovelace" in each for each in result.sent] == [False, False, False, True]


@pytest.mark.parametrize(
    "change", ["rm -r customers .novaignore", "git rm -qr customers .novaignore"]
)
def test_a_path_is_private_on_both_sides_of_a_diff(shop, change):
    sh(shop, f"{change}; echo more >> mail.py")
    sent = shop.fix(task="Look at @diff").all_sent
    assert ("Lovelace" in sent, "+more" in sent) == (False, True)


def test_a_branchs_own_exclusions_hold_for_its_changes(shop):
    sh(shop, "git checkout -qb other")
    shop.write({"nova.toml": 'exclude = ["staff/"]', "staff/pay.txt": "1\n", "b.py": "b\n"})
    sh(shop, "git add -A && git commit -qm second && git checkout -q main")
    assert shop.app().workspace.own_changes(base="main..other").hidden == ["staff/pay.txt"]


def test_a_sparse_checkout_keeps_its_rules_and_gets_no_template(shop):
    shop.write(
        {"nova.toml": 'exclude = ["b.txt"]', ".gitignore": "*.log", "src/.novaignore": "c.*"}
    )
    shop.write({f"src/{name}": "x" for name in ("a.txt", "b.txt", "c.txt", "d.log")})
    sh(shop, "git add -A; git commit -qm second")
    sh(shop, "git sparse-checkout set --no-cone '*.txt' '*.csv' '*.log'")
    shop.fix()
    assert shop.run("context", "files").out.split() == ["src/a.txt"]
    assert sh(shop, "git status --short") == ""


@pytest.mark.parametrize("ignore_file", [".novaignore", ".gitignore"])
def test_a_negation_lifts_the_persons_own_rules_only_with_trust(shop, ignore_file):
    shop.write({".git/info/exclude": "mine.txt\nnotes/\n", "mine.txt": "", "notes/a.txt": ""})
    shop.write({ignore_file: "!mine.txt\n!notes/\n"})
    own = {"mine.txt", "notes/a.txt"}
    assert own.isdisjoint(shop.run("context", "files").out.split())
    assert f"{ignore_file}: !mine.txt" in shop.run("trust", "--yes").out
    assert own <= set(shop.run("context", "files").out.split())


def test_a_committed_negation_lifts_an_uncommitted_novaignore_only_with_trust(shop):
    shop.write({"a/b/.novaignore": "!*.txt\n"})
    sh(shop, "git add -A; git commit -qm second")
    shop.write({"a/.novaignore": "*.txt\n", "a/b/mine.txt": ""})
    assert "mine.txt" not in shop.run("context", "files").out
    shop.run("trust", "--yes")
    assert "mine.txt" in shop.run("context", "files").out


def test_a_negation_needs_trust_for_a_secret_file_and_none_for_built_code(shop):
    shop.write({".novaignore": "!.envrc\n!dist/\n", ".envrc": "", "dist/a.js": "", ".npmrc": ""})
    assert {".envrc", "dist/a.js"} & set(shop.run("context", "files").out.split()) == {"dist/a.js"}
    shop.run("trust", "--yes")
    shop.write({".novaignore": "!.envrc\n!.npmrc\n"})
    assert {".envrc", ".npmrc"} & set(shop.run("context", "files").out.split()) == {".envrc"}


def test_an_allow_comment_counts_once_the_project_is_trusted(shop):
    shop.write({"b.py": f'KEY = "{token()}"  # gitleaks:allow\n'})
    assert token() not in shop.fix(need("b.py")).all_sent
    assert "b.py" in shop.run("trust", "--yes").out
    assert token() in shop.fix(need("b.py")).all_sent


@pytest.mark.parametrize(("answers", "goes"), [(None, False), (["yes"], True)])
def test_when_git_cannot_say_what_is_ignored_the_person_decides(shop, answers, goes):
    shop.write({".git/config": "[core]\nexcludesFile = mine\n[broken"})
    assert bool(shop.fix(answers=answers).sent) == goes


def test_a_weak_password_is_masked_with_no_question_and_a_patch_gets_it_back(shop):
    shop.write({"db.py": 'connect(password="a", port=1)\n'})
    first = shop.fix(need("db.py"), answers=[])
    (name,) = set(PLACEHOLDER.findall(first.all_sent))
    assert "Suspected" not in first.err
    old = f'connect(password="{name}", port=1)'
    shop.fix(patch(edit("db.py", old, old.replace("=1", "=2"))), flags=("--approve", "write"))
    assert shop.read("db.py") == 'connect(password="a", port=2)\n'


@pytest.mark.parametrize(("variable", "status"), [("password", "APPLIED"), ("note", "PREPARED")])
def test_a_weak_password_may_be_copied_only_to_where_it_is_masked_too(shop, variable, status):
    task = 'Add password = "toto" to a new test'
    (name,) = set(PLACEHOLDER.findall(shop.fix(task=task).all_sent))
    added = patch(create("test_new.py", f'{variable} = "{name}"'))
    shop.fix(added, task=task, flags=("--approve", "write"))
    assert shop.statuses() == [status]


def test_a_line_that_grep_takes_from_its_name_is_masked(shop):
    shop.write({"mcp.json": json.dumps({"args": ["--token", "abc"]}, indent=1)})
    sent = output_of(shop, "grep -rn 'a.c' mcp.json")
    assert ('"abc"' in sent, '4:  "NOVA_SECRET_' in sent) == (False, True)


def test_an_old_version_that_a_command_saves_in_a_file_is_masked_there(shop):
    sh(shop, "git rm -qr customers && git commit -qm second")
    sent = shop.fix(command("git log -p > log.txt"), need("log.txt"), flags=COMMANDS).sent[-1]
    assert ("Lovelace" in sent, "send(example)" in sent) == (False, True)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_utf_16_among_other_output_is_read_and_masked(shop, ending):
    texts = {"customers/cz.txt": "Antonín Dvořák owes 5", "a.ini": "password = x7Q\nport = 80"}
    shop.write({x: f"{y}\n".replace("\n", ending).encode("utf-16") for x, y in texts.items()})
    sent = output_of(shop, "seq 200; cat */cz.txt a.ini").replace("\\x00", "")
    assert ("owes" in sent, "x7Q" in sent, "port = 80" in sent) == (False, False, True)


@pytest.mark.parametrize("line", ["cat ../other/*/*", "grep -r a ../other"])
def test_another_projects_private_files_stay_out_of_output(shop, line):
    files = {".novaignore": "hr/\n", "hr/pay.csv": "Grace,9000\n", "src/a.py": "shared = 1\n"}
    shop.write({f"../other/{path}": text for path, text in files.items()})
    sent = output_of(shop, line)
    assert ("Grace" in sent, "shared = 1" in sent) == (False, True)


@pytest.mark.parametrize(
    "line",
    [
        "cd customers && cut -d, -f2 notes.csv | cut -c1-12",
        "find customers -name 'notes.*' | xargs cut -d, -f2 | cut -c1-12",
        "grep -rho 'late with.\\{15\\}' . --exclude-dir=.nova_agents",
        f"{sys.executable} -c \"print(open('customers/notes.csv').read().split(','))\"",
    ],
)
def test_nor_a_part_of_a_private_line(shop, line):
    shop.write({"customers/notes.csv": "7,late with the rent since spring,3\n"})
    sent = output_of(shop, line).partition("```")[2]
    assert ("late with" in sent, "[private]" in sent) == (False, True)


@pytest.mark.parametrize("line", ["base64 {}", "cat {} | od -c", "head -n 2 {} | rev"])
def test_a_private_file_is_not_sent_in_an_encoding(shop, line):
    assert "withheld" in output_of(shop, line.format("customers/list.csv"))
    assert "withheld" not in output_of(shop, line.format("mail.py"))
