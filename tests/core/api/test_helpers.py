import json
import os
import sys
from pathlib import PurePosixPath
from types import SimpleNamespace

import click
import pytest
from click.testing import CliRunner

from nova_core import api

DONE = {"protocol": "nova-agent/1", "status": "DONE"}


def test_a_line_is_added_apart_from_one_that_a_crash_cut(tmp_path):
    log = tmp_path / "new" / "log"
    api.append_line(log, "one")
    api.append_line(log, "é")
    log.write_bytes(log.read_bytes() + b"cu")
    api.append_line(log, "three")
    assert log.read_bytes() == "one\né\ncu\nthree\n".encode()


def test_only_a_later_format_is_refused():
    for record in ({}, {"version": 1}, {"version": 2}):
        api.check_version(record, "a.json", 2)
    with pytest.raises(api.ConfigError, match=r"a\.json has format version 3, .* knows 2"):
        api.check_version({"version": 3}, "a.json", 2)


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege")
def test_a_link_is_known_by_its_path_or_its_entry(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "link").symlink_to("nowhere")
    assert [api.is_link(tmp_path / x) for x in ("file", "link", "absent")] == [False, True, False]
    with os.scandir(tmp_path) as entries:
        assert [each.name for each in entries if api.is_link(each)] == ["link"]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("---\na: 1\n---\nBody\n---\n", ("a: 1", "Body\n---\n")),
        ("\n--- \na: 1\n...\nBody", ("a: 1", "Body")),
        ("---\na: |\n  ---\n---", ("a: |\n  ---", "")),
        ("---\na: 1\n", ("a: 1\n", None)),
        ("Body\n---\na: 1\n---\n", None),
    ],
)
def test_front_matter(text, parts):
    assert api.split_front_matter(text) == parts


@pytest.mark.parametrize(
    ("reply", "found"),
    [
        (f"Here is what you asked for:\n```json\n{json.dumps(DONE)}\n```\nText", (DONE, "\nText")),
        ('{"status": "DONE",} Text', ({"status": "DONE"}, " Text")),
        ('The server then answers with {"status": "DONE"}.', None),
        ('{"status": "ok"}', None),
    ],
)
def test_an_envelope_is_told_from_a_sample(reply, found):
    assert api.find_envelope(reply) == found


def test_a_command_reports_as_json():
    @click.command()
    @api.json_option
    def report(as_json):
        api.show_json(SimpleNamespace(show=click.echo), [as_json, PurePosixPath("a/b")])

    assert json.loads(CliRunner().invoke(report, ["--json"]).output) == [True, "a/b"]
    assert json.loads(CliRunner().invoke(report).output) == [False, "a/b"]
