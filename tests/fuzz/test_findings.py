"""The kinds of fault that fuzzing has found."""

import json

from nova_core.protocol.extraction import extract
from nova_core.protocol.parsing import parse_reply
from tests.core.driver import need


def test_nested_broken_objects_are_not_read_again_and_again():
    text = '{"a":' * 40_000
    assert sum(len(each.text) for each in extract(text).broken) < 4 * len(text)


def test_a_reply_is_found_after_any_number_of_samples_that_are_not_json():
    text = "It returns {'a': 1} here.\n" * 200 + json.dumps(need("app.py"))
    assert parse_reply(text, None).files == ["app.py"]
