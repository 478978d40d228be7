import pytest

from tests.core.driver import token


@pytest.mark.parametrize("count", [2, 300])
def test_a_value_that_was_seen_is_found_anywhere_however_many_there_are(nova, count):
    nova.configure(secrets={"patterns": [r"^own (?P<secret>\S+)"]})
    secrets, values = nova.app().secrets, [f"{n:03}-value" for n in range(count)]
    secrets.learn("".join(f"own {each}\n" for each in values), None)
    text = f"{values[-1]}, x{values[0]}, 000-valid, {values[-1]}"
    assert secrets.redact(text) == "[secret], x[secret], 000-valid, [secret]"


def test_remembered_findings_belong_to_one_text(nova):
    (secrets := nova.app().secrets).remember_findings()
    texts = [f"a = '{token()}'", "a = 1", f"\n\na = '{token('b')}'"] * 2
    lines = [[hit.line for hit in secrets.detect(text, "a.py")] for text in texts]
    assert lines == [[1], [], [3]] * 2
