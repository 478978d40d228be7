"""The kinds of fault that fuzzing has found."""

import json

import pytest

from nova_code.parsing.python import python_faults
from nova_core.errors import NovaError
from nova_core.protocol.extraction import extract
from nova_core.tools.table import parse_requests
from nova_skills import exporting, tools
from nova_skills.skill import parse_page
from nova_spec.request import read_request
from tests.core.driver import need
from tests.core.patching.helpers import refused
from tests.fuzz import oracle
from tests.fuzz.targets import outputs, requests, streams

NO_CHARACTER = ["\\U99999999", "\\U00110000"]


@pytest.mark.parametrize("body", ["@@\n-\n", "@@\n-\n-\n", "@@\n- \n"])
def test_removing_blank_lines_from_an_empty_file_is_refused(body):
    assert "changes nothing" in refused("", body)


def test_nested_broken_objects_are_not_read_again_and_again():
    text = '{"a":' * 40_000
    assert sum(len(each.text) for each in extract(text).broken) < 4 * len(text)


def test_a_reply_is_found_after_any_number_of_samples_that_are_not_json():
    text = "It returns {'a': 1} here.\n" * 200 + json.dumps(need("app.py"))
    assert parse_requests(text, None)[0].files == ["app.py"]


@pytest.mark.parametrize("escape", NO_CHARACTER)
def test_a_request_with_an_escape_that_names_no_character_is_refused(tmp_path, escape):
    (file := tmp_path / "request.yaml").write_text(f'title: a\ndescription: "{escape}"')
    with pytest.raises(NovaError, match="not YAML"):
        read_request(file)


@pytest.mark.parametrize("escape", [*NO_CHARACTER, "\\ud800"])
@pytest.mark.parametrize("brackets", [0, 300], ids=["either parser", "Python's parser"])
def test_a_page_with_such_an_escape_keeps_it_as_written(escape, brackets):
    page = parse_page(f'---\ndescription: "{escape}{"[" * brackets}"\n---\n'.encode(), "name")
    assert escape in page.description


def test_a_slip_after_many_blank_lines_is_placed_without_a_hang(tmp_path):
    data = b"title: a" + b"\n" * 100_000 + b"]: : ["
    oracle.judge(requests, data, tmp_path)
    with pytest.raises(NovaError, match="line 100001, at or after `title`"):
        read_request(tmp_path / "project" / "request.yaml")


def test_aliases_cannot_multiply_a_request(tmp_path):
    file = tmp_path / "request.yaml"
    file.write_text("title: &a word\ndescription: *a")
    assert "> word" in read_request(file)
    file.write_text(f"title: a\ndescription: &a {'x' * 1000}\ngoals: [{'*a, ' * 1000}]")
    with pytest.raises(NovaError, match="references"):
        read_request(file)


def test_aliases_cannot_multiply_a_page():
    assert parse_page(b"---\ntags: [&a word, *a]\n---\n", "name").tags == ["word", "word"]
    data = f"---\ndescription: [&a {'x' * 1000}, {'*a, ' * 1000}]\n---\n".encode()
    assert len(parse_page(data, "name").description) < len(data)


def test_an_unclosed_bracket_gives_an_export_the_same_tools():
    page = parse_page(b"---\ntools: Edit(a (b Bash(ls) Edit(c (d Read\n---\n", "name")
    exported = parse_page(exporting.serialised(page).encode(), "name")
    assert tools.rights(exported) == tools.rights(page)


@pytest.mark.parametrize("encoding", ["idna", "nope", "shift_jis"])
def test_a_test_report_in_an_encoding_that_cannot_be_read_counts_as_none(tmp_path, encoding):
    (file := tmp_path / "report.xml").write_text(f'<?xml version="1.0" encoding="{encoding}"?><a/>')
    assert outputs.read_report(file, tmp_path) is None


@pytest.mark.parametrize(
    "total",
    [
        "  {} failing\n",
        "Failed! - Failed: {}\n",
        "[ERROR] Tests run: 1, Failures: {}, Errors: 0, Skipped: 0\n",
    ],
)
def test_a_number_of_any_length_is_no_count_of_failed_tests(tmp_path, total):
    assert outputs.failures_in(total.format("9" * 5000), tmp_path) == ()


def test_an_endless_count_of_tokens_is_refused():
    event = b'data: {"usage": {"prompt_tokens": 1e999}}\n\n'
    with pytest.raises(streams.Refusal, match="not a chat completion"):
        streams.read_answer([event], streams.absorb_completion, str.strip, stop_loops=False)


def test_python_that_fills_the_compilers_stack_is_a_fault():
    assert python_faults("x = 1\n", f"x = {'-' * 20_000}1\n")
