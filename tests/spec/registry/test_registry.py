import hashlib
import itertools
import sqlite3
from contextlib import closing

import pytest

from nova_core.api import NovaError
from nova_spec.registry.states import State, check_move
from tests.spec.rig import FRAMED, TEXTS

ALLOWED = {
    *(("draft", each) for each in ("draft", "in_review")),
    *(("in_review", each) for each in ("validated", "rejected", "draft")),
    ("validated", "draft"),
    ("rejected", "draft"),
}


def execute(project, sql):
    with closing(sqlite3.connect(project.folder / "registry.db", isolation_level=None)) as db:
        return db.execute(sql).fetchall()


@pytest.mark.parametrize(("source", "target"), list(itertools.product(State, State)))
def test_only_the_drawn_moves_are_possible(source, target):
    if (source, target) in ALLOWED:
        check_move("x", source, target)
    else:
        with pytest.raises(NovaError, match="can't go from"):
            check_move("x", source, target)


def test_each_version_has_a_time_a_hash_and_an_unbroken_history(validated):
    for name, facts in validated.artifacts().items():
        assert facts["sha256"] == hashlib.sha256(validated.file(name).read_bytes()).hexdigest()
        assert facts["createdAt"] <= facts["validatedAt"]
    moves = [(each["source"], each["target"]) for each in validated.json("log", "risks")]
    assert moves == list(itertools.pairwise([None, "draft", "draft", "in_review", "validated"]))
    links = execute(validated, "SELECT link, target FROM dependencies WHERE artifact LIKE '%nal'")
    assert links == [("derives_from", "framing.requirements"), ("conforms_to", "config.contracts")]


@pytest.mark.parametrize("table", ["transitions", "versions", "decisions"])
def test_history_is_append_only(validated, table):
    for sql in (f"DELETE FROM {table}", f"UPDATE {table} SET at = ''"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            execute(validated, sql)


def test_a_change_that_fails_leaves_nothing(at_pc1):
    def half(registry):
        with registry.store.change():
            registry.move(FRAMED[0], State.VALIDATED, "me", "")
            registry.write(FRAMED[0], "# Slipped in", "me")

    with pytest.raises(NovaError, match="Amend it"):
        at_pc1.with_registry(half)
    assert at_pc1.in_state("in_review") == FRAMED


def test_an_approval_written_into_the_database_counts_only_after_trust(at_pc1):
    execute(at_pc1, "UPDATE artifacts SET state = 'validated'")
    assert not at_pc1.json("status")["trusted"]
    for command in (["run"], ["regenerate"], ["approve"], ["export", "d"], ["implement", "REQ-1"]):
        result = at_pc1(*command, expect=1)
        assert "nova trust" in result.err
        assert not result.prompts
    assert at_pc1.sandbox.run("trust", "--yes").status == 0
    at_pc1("export", "docs")


def test_a_clone_can_be_read_and_reading_changes_nothing(validated):
    def snapshot():
        return {p: p.read_bytes() for p in validated.root.rglob("*") if p.is_file()}

    (validated.sandbox.home / "key.json").unlink()
    before = snapshot()
    shown = validated("show", "risks")
    assert shown.out == TEXTS["framing.risks"]
    assert "nova trust" in shown.err
    assert len(validated.json("matrix")) == 5
    assert snapshot() == before
    assert "nova trust" in validated("amend", "risks", "--comment", "x", expect=1).err


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("PRAGMA user_version = 2", "format version 2"),
        ("CREATE VIEW extra AS SELECT 1", "not Nova's"),
        (
            "UPDATE artifacts SET id = '../../x' WHERE rowid = (SELECT max(rowid) FROM artifacts)",
            "is no artifact",
        ),
        ("UPDATE artifacts SET state = 'blessed'", "wrong value"),
    ],
)
def test_a_newer_or_damaged_database_is_refused_untouched(at_pc1, sql, words):
    execute(at_pc1, sql)
    before = (at_pc1.folder / "registry.db").read_bytes()
    assert words in at_pc1("matrix", expect=1).err
    at_pc1("approve", expect=1)
    assert (at_pc1.folder / "registry.db").read_bytes() == before


def test_odd_values_in_a_stranger_s_entries_are_read_as_text(at_pc1):
    execute(at_pc1, "UPDATE entries SET covers = NULL, title = x'41'")
    assert at_pc1.json("matrix")[0]["title"] == "A"


@pytest.mark.parametrize("data", [b"", b"not a database" * 100])
def test_a_file_that_is_no_database_is_named(at_pc1, data):
    (at_pc1.folder / "registry.db").write_bytes(data)
    assert "registry.db is damaged" in at_pc1("status", expect=1).err


def test_a_newer_seal_is_refused(at_pc1):
    (at_pc1.folder / "records/registry.json").write_text('{"version": 9}')
    assert "Upgrade" in at_pc1("status", expect=1).err
