"""The hook for file forms, with a toy one: a row of JSON, shown as `key: value` lines."""

import json

import pytest

from nova_core.api import FileForm, NovaError, Saved, StandIn
from nova_core.plugins import Plugins
from tests.core.driver import create, edit, need, patch, reply, token

DONE = reply("DONE")
ROW = json.dumps({"_id": 7, "colour": "red", "size": "small"})
BLUE = edit("a.row", "colour: red", "colour: blue")


class Row(FileForm):
    """A key that starts with `_` is not shown."""

    name = "row"
    suffixes = (".row",)

    def source(self, stored):
        row = json.loads(stored or "{}")
        return "".join(f"{key}: {value}\n" for key, value in row.items() if key[0] != "_")

    def save(self, edited, stored):
        if edited.startswith("{"):
            return Saved(edited)
        if any(": " not in line for line in edited.splitlines()):
            raise NovaError("would have a line with no key")
        hidden = {key: value for key, value in json.loads(stored or "{}").items() if key[0] == "_"}
        return Saved(json.dumps(hidden | dict(x.split(": ", 1) for x in edited.splitlines())))


@pytest.fixture
def use(nova, monkeypatch):
    """Install the form, with some of its methods replaced."""
    nova.write({"a.row": ROW})

    def install(**methods):
        form = type("Variant", (Row,), methods)()
        monkeypatch.setattr(Plugins, "forms", lambda _: {"row": form})

    return install


def broken(*_):
    raise RuntimeError(f"at {token()}")


def test_a_file_is_read_searched_patched_and_undone_in_its_form(nova, use):
    use()
    replies = need("a.row"), reply("SEARCH", patterns=["^size"]), patch(BLUE)
    result = nova.fix(*replies, flags=("--approve", "write"))
    assert "\ncolour: red\nsize: small\n" in result.sent[1]
    assert "2:size: small" in result.sent[2]
    assert "+colour: blue" in result.out
    assert nova.read("a.row") == ROW.replace("red", "blue")
    nova.run("undo", "--yes")
    assert nova.read("a.row") == ROW


def test_a_file_is_made_and_renamed_within_in_its_form(nova, use):
    use()
    nova.land(create("b.row", "shade: red"))
    rename = patch(replace=[{"find": "red", "with": "pink"}])
    nova.fix(rename, flags=("--approve", "write"))
    assert (nova.read("a.row"), nova.read("b.row")) == (
        ROW.replace("red", "pink"),
        '{"shade": "pink"}',
    )


def test_a_form_turns_an_edit_down_in_its_own_words(nova, use):
    use()
    assert (
        "a.row would have a line with no key." in nova.land(edit("a.row", "size: small", "x")).err
    )
    assert nova.read("a.row") == ROW


@pytest.mark.parametrize("fault", [broken, lambda *_: None])
def test_a_form_that_fails_leaves_plain_text(nova, use, fault):
    use(source=fault, save=fault)
    change = patch(edit("a.row", ROW, ROW.replace("red", "blue")))
    result = nova.fix(need("a.row"), change, flags=("--approve", "write"))
    assert ROW in result.sent[1]
    assert "The file form row failed with" in result.err
    assert token() not in result.text + result.all_sent
    assert nova.read("a.row") == ROW.replace("red", "blue")


def test_a_form_that_fails_on_an_edit_writes_nothing(nova, use):
    use(save=lambda self, edited, stored: broken() if "blue" in edited else Saved(stored))
    assert "a.row can't be edited in the form row." in nova.land(BLUE).err
    assert nova.read("a.row") == ROW


def test_a_form_that_would_drop_what_it_hides_is_not_used(nova, use):
    use(save=lambda self, edited, stored: Row().save(edited, ""))
    result = nova.land(BLUE)
    assert (result.status, nova.read("a.row")) == (1, ROW)
    assert "would alter a file" in result.err


def test_what_a_form_drops_only_on_an_edit_is_in_the_preview(nova, use):
    use(save=lambda self, edited, stored: Row().save(edited, "" if "blue" in edited else stored))
    assert f"-{ROW}" in nova.land(BLUE).out
    nova.run("undo", "--yes")
    assert nova.read("a.row") == ROW


PASSWORD = "Wq7" + "hT2xKp9LmZ4v"


@pytest.mark.parametrize(
    ("show", "secret"),
    [
        (lambda *_: [f"Some words: {PASSWORD}\n"], PASSWORD),
        (lambda *_: [StandIn(f"{token('b')}\n")], token("b")),
        (lambda *_: [token("b")[:20], StandIn("\n", token("b")[20:])], token("b")[:20]),
    ],
    ids=["without its name", "in the form's own words", "cut short"],
)
def test_no_secret_leaves_however_a_form_shows_it(nova, use, show, secret):
    use(show=show)
    nova.write({"a.row": json.dumps({"password": PASSWORD})})
    result = nova.fix(need("a.row"), DONE, answers=["mask"])
    assert "NOVA_SECRET_" in result.sent[1]
    assert secret not in result.all_sent
