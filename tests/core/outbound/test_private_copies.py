"""What is private stays so in a backup, in a worktree, after a move, and when it is cut short."""

import sys

import pytest

from tests.core.driver import need
from tests.core.outbound.test_private import RANDOM, ROW, output_of, sh

pytestmark = [pytest.mark.git, pytest.mark.posix]

TABLE = f"id,name,email\n{ROW}\n"
NOTE = "The board agreed to close the northern warehouse in March, and to sell it before the audit."


@pytest.fixture
def firm(nova):
    nova.write({".novaignore": "private/\nlist.csv\n", "private/note.md": f"{NOTE}\n"})
    nova.write({"list.csv": TABLE, "data/rows.csv": "id,city\n1,Lyon\n"})
    sh(nova, "git init -qb main && git add -A && git commit -qm first")
    return nova


@pytest.mark.parametrize(
    "copy",
    [
        *("list.csv~", "list.csv.bak", "list.csv.bak2", "list.csv.orig.old", "#list.csv#"),
        *("list - Copy.csv", "list - Copy (2).csv", "list copy 2.csv", "list (1).csv"),
        *("list - Kopie.csv", "private.old/rows.csv", "private - Copy/rows.csv"),
        *(".env copy", "prod.env.bak", "site.key.bak", "a.tfstate.backup", ".envrc.local"),
    ],
)
def test_a_backup_of_a_private_file_is_private(firm, copy):
    firm.write({copy: TABLE})
    sent = firm.fix(need(copy)).all_sent + output_of(firm, "grep Ada list.csv")
    assert "Lovelace" not in sent


@pytest.mark.parametrize(
    "name", ["app.py.bak", "list.csv.py", "list copyright.csv", "list_old.py", ".envrc.own.example"]
)
def test_other_backups_and_like_names_stay_visible(firm, name):
    firm.write({name: "plain words\n"})
    assert "plain words" in firm.fix(need(name)).all_sent


def test_a_rule_that_could_bring_back_a_file_brings_back_its_backup(firm):
    firm.write({".novaignore": "games/*\n!games/*.save\n!site.env.bak\n"})
    firm.write({"games/a.save": "level three\n", "site.env.bak": "level four\n"})
    sent = firm.fix(need("games/a.save", "site.env.bak")).all_sent
    assert ("level three" in sent, "level four" in sent) == (True, False)


@pytest.mark.parametrize(
    "rule", ["echo /data/rows.csv >> .novaignore", "echo 'exclude = [\"data/*.csv\"]' > nova.toml"]
)
def test_the_projects_rules_hold_in_a_worktree_within_it(firm, rule):
    sh(firm, f"git worktree add -q trees/other && {rule}")
    sent = firm.fix(need("trees/other/data/rows.csv", "trees/other/app.py")).all_sent
    assert ("Lyon" in sent, "return 41" in sent) == (False, True)
    firm.write({"trees/other/data/rows.csv": "2,Grace Hopper,Paris\n"})
    assert "Hopper" not in output_of(firm, "cat trees/*/data/*")


@pytest.mark.parametrize(
    ("settings", "is_sent", "warns"),
    [
        ('exclude = ["rows.csv"]', False, False),
        ('exclude = "rows.csv"', False, False),
        ('exclude = ["rows.csv"', False, True),
        ("tests = [", True, False),
    ],
)
def test_the_exclude_of_an_inner_project_holds_from_above(firm, settings, is_sent, warns):
    firm.write({"data/nova.toml": settings, "rows.csv": "in the open\n"})
    result = firm.fix(need("data/rows.csv", "rows.csv"))
    assert ("Lyon" in result.all_sent, "in the open" in result.all_sent) == (is_sent, True)
    assert ("data/nova.toml can't be read" in result.err) == warns


@pytest.mark.parametrize(
    ("change", "is_sent"),
    [
        ("mv data/rows.csv private/other.csv", False),
        ("mv data/rows.csv .env && echo 2,Nice >> .env && git add -u", False),
        ("rm data/rows.csv", True),
        ("mv data/rows.csv a.sample; git add -A; git commit -qm a; mv a.sample .env", True),
    ],
)
def test_a_file_that_was_moved_out_of_sight_is_not_sent_as_a_deletion(firm, change, is_sent):
    sh(firm, f"{change} && echo '# more' >> app.py")
    sent = firm.fix(task="Look at @diff").all_sent
    assert ("Lyon" in sent, "# more" in sent) == (is_sent, True)


@pytest.mark.parametrize(
    "line",
    [
        f"{sys.executable} -c \"print(repr(open('priv' 'ate/note.md').read()[:40]))\"",
        "head -c 40 p*/*; echo ...",
        "find . -name '*.md' -exec head -c 70 {} +; echo done",
        "sed -i s/March/April/ p*/*; git diff --word-diff | tail -n 3",
    ],
)
def test_the_start_of_a_private_line_is_private(firm, line):
    sent = output_of(firm, f"{line}; cat app.py")
    assert ("agreed to close" in sent, "return 41" in sent) == (False, True)


def test_a_message_that_only_begins_like_a_private_line_stays(firm):
    firm.write({"private/run.log": "WARNING from /srv/shop/orders/totals.py: Ada owes 12\n"})
    firm.write({"say.sh": "printf 'WARNING from /srv/shop/orders/%s: no rate' totals.py"})
    assert "WARNING from /srv/shop/orders/totals.py: no rate" in output_of(firm, "sh say.sh")


def test_a_path_that_a_private_line_begins_with_stays(firm):
    firm.write({"private/todo.md": "/srv/shop/backend/orders/totals.py crashed again\n"})
    sent = output_of(firm, "printf 'root: /srv/shop/backend/orders/%s' totals.py")
    assert "root: /srv/shop/backend/orders/totals.py" in sent


def test_what_follows_a_cut_diff_of_a_private_file_stays(firm):
    sh(firm, "seq 30 >> private/note.md")
    assert "ALL IS WELL" in output_of(firm, "git diff | head -7; echo all is well | tr a-z A-Z")


def test_a_quote_left_open_hides_no_later_setting_from_the_check(firm):
    firm.write({".env": 'MOTTO="Hello\nDB_USER=orangutan\nAPP="Shop"\n'})
    assert "orangutan" not in output_of(firm, "printf 'as orang%s now' utan")


def test_parts_of_a_settings_value_are_masked_but_not_a_visible_path(firm):
    settings = (
        f'HOOK=https://example.org/in/{RANDOM}\nSEAL="first words\nlast words"\nAPP=shopfront\n'
    )
    firm.write({".env": settings, "shopfront/cart.py": ""})
    firm.write({"say.sh": '. ./.env; echo "404 for /${HOOK#*org/}"; echo "$SEAL"; ls'})
    sent = output_of(firm, "sh say.sh")
    assert [x in sent for x in (RANDOM, "first words", "last words")] == [False] * 3
    assert "\nshopfront\n" in sent


def test_an_old_value_is_masked_though_its_name_is_outside_the_hunk(firm):
    firm.write({"pod.yaml": "env:\n  - name: DB_PASSWORD\n    value: tulip7x\n"})
    sh(firm, "git add -A; git commit -qm a; sed -i s/tulip7x/rose8yy/ pod.yaml; git commit -qam b")
    sent = output_of(firm, "git show -U0")
    assert ("-    value: NOVA_SECRET_" in sent, "tulip7x" in sent) == (True, False)


@pytest.mark.parametrize(
    ("name", "value", "is_sent"),
    [
        *((name, "Winter24", False) for name in ("SMTPPASS", "ADMINPW", "MAPSKEY", "CARD_PIN")),
        ("SEED", "k#9v!x2@q^7m&z(4w)p$e8", False),
        ("ACCESS_TOKEN_EXPIRE_MINUTES", "1440", True),
        ("PASSWORD_HASHER", "argon2", True),
        ("SSH_ASKPASS", "ksshaskpass", True),
        ("NODE_PIN", "20.11.1", True),
        ("PROXY_BYPASS", "intranet", True),
        ("CONDA_DEFAULT_ENV", "py311cuda12", True),
    ],
)
def test_which_variables_reach_the_model(firm, monkeypatch, name, value, is_sent):
    monkeypatch.setenv(name, value)
    assert (value in output_of(firm, f"echo is ${name}")) == is_sent
