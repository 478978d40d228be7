"""However old, large or packed a private file is, its rows stay in, or the person is asked."""

import gzip
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest

from nova_core.masking import output_check, past_versions
from nova_core.masking.private_lines import OutOfTime, values_of
from nova_core.masking.reach import may_lose_labels, reach_of
from tests.core.driver import command, token
from tests.core.outbound.test_private import COMMANDS, output_of, sh, shop  # noqa: F401

pytestmark = [pytest.mark.git, pytest.mark.posix]


@pytest.fixture
def project(request):
    return request.getfixturevalue("shop")


def with_large_version_removed(project):
    rows = "".join(f"{n},person {n},somewhere far away\n" for n in range(50_000))
    project.write({"customers/all.csv": rows})
    sh(project, "git add -A; git commit -qm more; git rm -qr customers; git commit -qm less")


def test_a_version_from_a_thousand_commits_ago(project):
    sh(project, "git rm -qr customers && git commit -qm second")
    commit = "commit refs/heads/main\ncommitter t <t@example.org> {} +0000\ndata 0\n"
    stream = commit.format(2**31) + "from refs/heads/main^0\n"
    stream += "".join(commit.format(2**31 + n) for n in range(1, 1100))
    subprocess.run(["git", "fast-import", "--quiet"], input=stream.encode(), check=True)
    for line in ("git log -p | grep example", "git grep -h example HEAD~1101"):
        sent = output_of(project, line)
        assert ("Lovelace" in sent, "send(example)" in sent) == (False, True)


@pytest.mark.parametrize(
    "lines",
    [
        ["git show | grep 'person 4242'"],
        ["git log -p | grep 'person 4242'"],
        ["git show > ../copy.diff", "grep -h 'person 4242' ../copy.diff"],
    ],
)
def test_a_version_that_is_too_large_to_keep(project, lines):
    with_large_version_removed(project)
    sent = output_of(project, *lines)
    assert ("far away" in sent, "[private]" in sent) == (False, True)


@pytest.mark.parametrize(
    ("line", "withheld"),
    [
        ("git log -p | tail -1", True),
        ("git log --oneline | head", False),
        ("git diff | tail; echo done", False),
    ],
)
def test_a_history_too_large_to_search_counts_if_it_is_in_reach(
    project, monkeypatch, line, withheld
):
    with_large_version_removed(project)
    sh(project, "git commit -qm last --allow-empty")
    monkeypatch.setattr(past_versions, "_MOST_BYTES", 1000)
    assert ("withheld" in output_of(project, line)) == withheld


@pytest.mark.parametrize(
    ("line", "may_lose"),
    [
        ("git log --oneline -n 5 -- src | head", False),
        ("git log --format='%h|%s' 2>&1 | head", False),
        ("git log --format='%h|%s' -p | head", True),
        ("git log --oneline -S send | head", False),
        ("git log -3p | head", True),
        ("git log --stat -U1 | head", True),
        ("git log --format=%H | xargs git show | tail", True),
    ],
)
def test_a_list_of_commits_holds_no_lines_of_files(line, may_lose):
    assert may_lose_labels(line) == may_lose


READERS = {
    "a.sqlite3": "import sqlite3; print(*sqlite3.connect(file).execute('SELECT * FROM t'))",
    "a.csv.gz": "import gzip; print(gzip.open(file, 'rt').read())",
    "a.xlsx": "import zipfile; print(zipfile.ZipFile(file).read('cells.xml').decode())",
}


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("is_named", [False, True])
def test_the_rows_of_a_database_or_an_archive(project, name, is_named):
    cells, file = ("Grace Hopper", "grace@example.org", "12 Navy Yard"), project.root / "customers"
    with closing(sqlite3.connect(file / "a.sqlite3")) as database, database:
        database.execute("CREATE TABLE t AS SELECT ? AS a, ? AS b, ? AS c", cells)
    (file / "a.csv.gz").write_bytes(gzip.compress(",".join(cells).encode()))
    with zipfile.ZipFile(file / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("cells.xml", "".join(f"<t>{cell}</t>" for cell in cells))
    for other in READERS.keys() - {name}:
        (file / other).unlink()
    script = f"file = 'customers/{name}'\n{READERS[name]}\nprint('Export Finished')\n"
    project.write({"export.py": script.replace("Export Finished", "Export ' 'Finished")})
    sent = output_of(project, f"{sys.executable} export.py" + f" customers/{name}" * is_named)
    assert ([cell for cell in cells if cell in sent], "Export Finished" in sent) == ([], True)


@pytest.mark.parametrize("padding", [0, 40_000_000])
@pytest.mark.parametrize(
    "shown",
    [
        "row",
        "'|'.join(map(str, row))",
        "'   '.join(map(str, row))",
        "' \\N{BOX DRAWINGS LIGHT VERTICAL} '.join(map(str, row))",
        "json.dumps(dict(zip(['id', 'who', 'age', 'has'], row)))",
    ],
)
def test_rows_with_no_name_or_address_of_a_database_that_is_not_named(project, shown, padding):
    rows = [(1, "bob", 61, "gout"), (2, "", 0, "owes rent since spring"), (3, "Jane Roe", 7, "hiv")]
    with closing(sqlite3.connect(project.root / "customers/a.db")) as database, database:
        database.execute("CREATE TABLE padding AS SELECT zeroblob(?)", [padding])
        database.execute("CREATE TABLE t (id, who, age, has)")
        database.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", rows)
    script = "import json, sqlite3\nprint('Report', 'of', 3, 'patients, by age')  # by Jane Roe\n"
    script += "for row in sqlite3.connect('customers/a.db').execute('SELECT * FROM t'):\n"
    project.write({"report.py": f"{script}    print({shown})\n"})
    sent = output_of(project, f"{sys.executable} report.py")
    assert [each for each in ("gout", "owes rent", "hiv") if each in sent] == []
    assert "Report of 3 patients, by age" in sent


@pytest.mark.parametrize("others", [0, 100_000])
def test_rows_with_no_name_or_address_of_a_table_that_a_script_reads(project, others):
    rows = "1;bob;61;gout\n2;eve;52000\n3;;0;owes rent since spring\n4;4711;8150000;17\n"
    project.write({"customers/a.csv": rows + "9;nobody;0;well\n" * others})
    script = "import csv\nprint('Report of 4 patients, by age')\n"
    script += "print(*[*csv.reader(open('customers/a.csv'), delimiter=';')][:4], sep='\\n')\n"
    project.write({"report.py": script})
    sent = output_of(project, f"{sys.executable} report.py")
    assert [each for each in ("gout", "52000", "owes rent", "8150000") if each in sent] == []
    assert "Report of 4 patients, by age" in sent


def test_the_cells_of_a_large_file_in_another_order(project):
    rows = "".join(f"{n},Street {n}a,person{n}@example.org\n" for n in range(50_000))
    project.write({"customers/all.csv": rows})
    project.write({"export.sh": "awk -F, 'NR == 43 {print $3 \" | \" $2}' customers/all.csv"})
    assert "[private] | [private]" in output_of(project, "sh export.sh")


def test_the_ends_of_a_value_that_pytest_shortens(project):
    project.write({"customers/notes.txt": "owes money since last spring and " * 9 + "never pays"})
    project.write(
        {"test_a.py": "def test_a():\n    assert open('customers/notes.txt').read() == ''"}
    )
    sent = output_of(project, f"{sys.executable} -m pytest -q -p no:cacheprovider test_a.py")
    assert ("owes" in sent, "never pays" in sent, "assert '[private]..." in sent) == (
        False,
        False,
        True,
    )


@pytest.mark.parametrize(
    "line", ["git show -3 | grep Ada", "git reflog -p | grep Ada", "git diff HEAD~1^! | tail -2"]
)
def test_other_ways_to_an_old_commit(project, line):
    sh(project, "git rm -qr customers; git commit -qm less; git commit -qm last --allow-empty")
    sent = output_of(project, line)
    assert ("Lovelace" in sent, "[private]" in sent) == (False, True)


@pytest.mark.parametrize(
    "line",
    [
        "cd part && git log -p",
        "git -C part show HEAD~1:customers/list.csv",
        "git submodule foreach git log -p | grep Ada",
    ],
)
def test_the_history_of_a_submodule(project, line):
    sh(project, "git clone -q . part; git rm -qr customers; git submodule -q add ./part part")
    sh(project, "git commit -qm part; cd part; git rm -qr customers; git commit -qm less")
    sent = output_of(project, line)
    assert ("Lovelace" in sent, "[private]" in sent) == (False, True)


def test_a_name_or_a_branch_that_git_cannot_resolve(project):
    project.write({".git/refs/heads/broken": "1" * 40})
    sent = output_of(project, "git log @{u}..", "git log -p | grep example")
    assert ("no upstream" in sent, "send(example)" in sent, "Ada" in sent) == (True, True, False)


def test_everyday_commands_read_no_large_private_file(project, monkeypatch):
    rows = b"Grace Hopper,grace@example.org\n" * 40_000
    project.write({"customers/all.db": b"\0" + rows, "mail.py": 'print("Mail Sent")\n'})
    read = output_check.parts_of

    def too_slow(file, *, binary=False):
        if binary:
            raise OutOfTime
        yield from read(file)

    monkeypatch.setattr(output_check, "parts_of", too_slow)
    assert "withheld" not in output_of(project, "git log", "git show | head", "du -h customers/*")
    assert "withheld" in output_of(project, f"{sys.executable} mail.py")
    assert "withheld" in output_of(project, "grep -rah -m1 Hopper . --include=*.db")


@pytest.fixture
def slow_scan(monkeypatch):
    learn = output_check.OutputCheck._learn_file

    def too_slow(check, path, *, hidden):
        if path == "huge.py":
            raise OutOfTime
        return learn(check, path, hidden=hidden)

    monkeypatch.setattr(output_check.OutputCheck, "_learn_file", too_slow)


@pytest.mark.parametrize("padding", [0, 100_000])
@pytest.mark.parametrize(
    ("line", "value"),
    [
        ('API_KEY = "{}"', token()[4:]),
        ('PASSWORD = "{}"', "hunter22"),
        ('PASSWORD = "{}"', "a=b;c:9!x"),
        ('PASSWORD = "{}"', "red cat in 2 hats"),
        ('URL = "postgres://app:{}@db/shop"', "my-pw-17"),
    ],
)
@pytest.mark.usefixtures("slow_scan")
def test_a_bare_secret_from_a_file_that_the_scan_did_not_reach(project, line, value, padding):
    filler = "count = 1234567\n" * padding
    project.write({"huge.py": "", "far/away.py": f"{filler}{line.format(value)}\n{filler}"})
    start = len(filler) + line.index("{")
    read = f'open("far/aw" "ay.py").read()[{start}:][:{len(value)}]'
    sent = output_of(project, f"""{sys.executable} -c 'print("Trying", {read}, "now")'""")
    assert (value in sent, "Trying NOVA_SECRET_" in sent) == (False, True)


@pytest.mark.usefixtures("slow_scan")
def test_output_is_withheld_if_a_file_with_its_words_is_out_of_reach(project):
    project.write({"huge.py": 'PASSWORD = "hunter22"\n'})
    assert "withheld" not in output_of(project, f"{sys.executable} -c 'print(7**9)'")
    shown = f"{sys.executable} -c 'import huge as x; print(x.PASSWORD)'"
    assert "withheld" in output_of(project, shown)


@pytest.mark.parametrize("others", [0, 50_000])
def test_parts_of_a_private_text_of_any_size(project, others):
    log = "12:01 mail to=ada@example.org failed: the patient has moved to a hospice\n"
    log += "ValueError: the list of orders is empty\n" + "12:02 all is well today\n" * others
    notes = '{\n"note": "owes rent since spring",\n' + '"state": "nothing new here",\n' * others
    project.write({"customers/app.log": log, "customers/notes.json": notes})
    script = 'print("Writing to ada" "@example.org, who owes rent" " since spring; all well")\n'
    project.write({"report.py": script})
    cut = "grep -rho 'the patient.*' . --include=*.log"
    sent = output_of(project, f"{sys.executable} report.py", cut)
    assert [each for each in ("ada@", "rent since", "hospice") if each in sent] == []
    assert "Writing to [private], who [private]; all well" in sent


@pytest.mark.parametrize("named", ["", "customers/a.db"])
@pytest.mark.parametrize("gap", [" ", "|"])
def test_no_cell_of_a_known_row_is_left(project, named, gap):
    with closing(sqlite3.connect(project.root / "customers/a.db")) as database, database:
        database.execute("CREATE TABLE t (who, mail, town, owes)")
        database.execute("INSERT INTO t VALUES ('Jane Roe', 'jane@example.org', 'Leeds', 106.13)")
    script = (
        "import sqlite3\nfor row in sqlite3.connect('customers/a.db').execute('SELECT * FROM t'):"
    )
    project.write({"report.py": f"{script}\n    print(*row, sep={gap!r})\n"})
    sent = output_of(project, f"{sys.executable} report.py {named}")
    assert [each for each in ("Roe", "jane@", "Leeds", "106.13") if each in sent] == []
    assert "[private]" in sent


@pytest.mark.parametrize("others", [0, 100_000])
@pytest.mark.parametrize("name", ["a.db", "a.txt"])
def test_a_name_in_a_sentence(project, name, others):
    project.write({f"customers/{name}": "3;Jane Roe;7\n" + "9;nobody;0;well\n" * others})
    assert "Dear [private] owes 7" in output_of(project, "printf 'Dear Jane %s owes 7' Roe")


def test_a_failure_stays_readable_beside_a_log_that_has_it(project):
    project.write({"app.py": "print(1, 'fail' 'ed, 2 more')\nint('owes' ' rent')\n"})
    sh(project, f"{sys.executable} app.py 2> customers/app.log || true")
    project.write({"customers/jobs.yaml": "- state: failed\n" * 9})
    sent = output_of(project, f"{sys.executable} app.py")
    kept = ("1 failed", "Traceback (most", "line 2, in <module>", "ValueError: [private]")
    assert [each for each in kept if each not in sent] == []
    assert "Traceback" not in output_of(project, "cat customers/app.log")


def test_a_large_private_file_that_git_tracks(project, monkeypatch):
    rows = "".join(f"{n},person {n},somewhere far away\n" for n in range(50_000))
    project.write({"customers/all.csv": rows, "customers/all.bin": b"\0" * 9_000_000})
    sh(project, "git add -A; git commit -qm more; echo 'a row just added' >> customers/all.csv")
    monkeypatch.setattr(past_versions, "_MOST_BYTES", 5_000_000)
    sent = output_of(project, "git diff | tail -2", "git show | tail -2")
    assert [x for x in ("withheld", "far away", "just added", "[private]") if x in sent] == [
        "[private]"
    ]
    sh(project, "git checkout customers; echo edited >> mail.py")
    monkeypatch.setattr(past_versions, "_MOST_BYTES", 1000)
    assert "withheld" not in output_of(project, "git diff | tail", "git blame mail.py")
    assert "withheld" in output_of(project, "git show HEAD:customers/all.csv | tail -1")


@pytest.mark.parametrize(
    ("line", "reach"),
    [
        ("cd data && ls -l 2>&1 | grep -i csv | head -n 5", "no file"),
        ("git status -sb; git log --oneline -5", "no file"),
        ("git status; git diff HEAD~1 -- src | tail -20", "tracked files"),
        ("git diff /dev/null data | tail", "any file"),
        ("ls; head 2024", "any file"),
        ("ls | grep -r Ada", "any file"),
        ("ls | xargs cat", "any file"),
        ("echo $(cat data/*)", "any file"),
        ("sort < list.csv", "any file"),
        ("lsof", "any file"),
    ],
)
def test_what_a_command_can_print(line, reach):
    assert reach_of(line) == reach


def test_a_long_run_of_letters_is_no_name():
    text = "ACGT" * 2000 + "1\n" + "\u6f22" * 8000 + "\u3002\n__init__\nGrace Hopper"
    assert values_of(text, is_settings=False) == {"Grace Hopper"}


@pytest.mark.parametrize(
    ("change", "is_withheld"),
    [("rm {}", True), ("mv {} ../gone", True), (": > {}", True), ("echo more >> {}", False)],
)
def test_a_large_file_that_is_gone_once_printed_leaves_the_output_unchecked(
    project, change, is_withheld
):
    rows = "".join(f"{n},person {n},somewhere far away\n" for n in range(50_000))
    project.write({"customers/all.csv": rows})
    line = f"grep -rh 'person 4242,' .; {change.format('customers/all.csv')}"
    printing, later = project.fix(command(line), command("cat mail.py"), flags=COMMANDS).sent[1:]
    assert "far away" not in printing
    assert (output_check.WITHHELD in printing, "send(example)" in later) == (is_withheld, True)
