import json

import pytest
import yaml

from nova_core.api import NovaError
from nova_spec.request import read_request
from tests.spec.rig import REQUEST

TEXT = REQUEST.read_text().replace("groceries", "caf\u00e9s")
BASE = "title: T\ndescription: D\n"


@pytest.fixture
def read(tmp_path):
    def read(text, name="request.yaml", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_request(tmp_path / name)

    return read


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("as_json", [False, True])
def test_a_file_reads_the_same_however_it_was_saved(read, encoding, as_json):
    text = json.dumps(yaml.safe_load(TEXT), indent="\t", ensure_ascii=False) if as_json else TEXT
    assert read(text.replace("\n", "\r\n"), encoding=encoding) == read(TEXT)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (BASE + "language: no", "## Language\n\nno"),
        (f"```yaml\n{BASE}goals:\n\t- tabbed\n```\n", "GOAL-001: tabbed"),
        ('// mine\n{"title": "T", "description": "D"}', "# T"),
        (BASE + "budget: 1.10", "\n1.10"),
        (BASE + "budget: {amount: 900, currency: EUR}", "amount: 900, currency: EUR"),
        (BASE + "features:\n- Import: CSV files", "GOAL-001: Import: CSV files"),
        (BASE + "Out of scope: |\n  - one\n  - two", "- one\n- two"),
        (
            BASE + "glossary:\n- 'Cap: a limit'\nbudget: ~",
            "> D\n\n## Glossary\n\n- **Cap**: a limit",
        ),
        ('{"title": "T", "description": "## Goals",\t"budget": 5,}', "> ## Goals"),
        ('{"title": "T", "description": "\\ud83d\\ude00 \\ud83d"}', "\U0001f600 \ufffd"),
    ],
)
def test_values_mean_what_was_typed(read, text, expected):
    assert expected in read(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "`title` is missing"),
        ("title: T\ndescription: ' '", "`description` is missing"),
        ("- a\n- b", "set of fields"),
        (BASE + "budgte: 3", "Did you mean `budget`"),
        (BASE + "zzz: 3", "`zzz` is not a field"),
        (BASE + "title: U", "`title` is given twice"),
        (BASE + "name: U", "`title` is given twice"),
        ('{"title": "T", "title": "U"}', "`title` is given twice"),
        ('{"title": true, "description": "D"}', "`title` must be text"),
        (BASE + "budget: [1, 2]", "`budget` must be text, not a list"),
        (BASE + "budget: -5", "`budget` is negative"),
        (BASE + "goals: [a, [b]]", r"`goals\[2\]`"),
        (BASE + "glossary: [Cap]", "no meaning for 'Cap'"),
        (BASE + "goals:\n  - a\n\t- b", "line 5, at or after `goals`"),
        (BASE + "version: 2", "`version` is 2"),
        (BASE + "deadline: soon: or later", "line 3, at or after `deadline`"),
        (BASE + "---\n" + BASE, "several YAML documents"),
        (BASE + "goals: &a [*a]", "line 3"),
        (BASE + "goals: \x07", "not YAML or JSON"),
    ],
)
def test_a_bad_request_names_the_field(read, text, words):
    with pytest.raises(NovaError, match=words):
        read(text)
