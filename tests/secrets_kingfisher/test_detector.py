import base64

import pytest

from nova_core.testing import DetectorConformance
from nova_secrets_kingfisher import nova_secret_detectors
from tests.secrets_builtin.fakes import fill, planted, private_key

TOKEN = fill("glpat-<<alnum:20>>")


@pytest.fixture
def detector():
    [detector] = nova_secret_detectors()
    return detector


@pytest.fixture
def values(detector, tmp_path):
    return lambda text: [
        text[each.start : each.end] for each in detector.find(text, None, tmp_path)
    ]


class TestConformance(DetectorConformance):
    @pytest.fixture
    def secret(self):
        return TOKEN


def test_the_kind_is_the_rules_short_name(detector, tmp_path):
    assert [each.kind for each in detector.find(TOKEN, None, tmp_path)] == ["gitlab-pat"]


@pytest.mark.parametrize("before", ["\ufeff", "\ud800 ", "a\0" * 200, "日本語 "], ids=range(4))
def test_offsets_count_characters(values, before):
    assert values(f"{before} {TOKEN} é {TOKEN}") == [TOKEN, TOKEN]


def test_the_hidden_half_of_a_pair_is_masked_too(values):
    key = base64.b32encode(fill("<<alnum:10>>").encode()).decode()
    text, secrets = planted(f"aws_access_key_id=«AKIA{key}»\naws_secret_access_key=«<<bytes:30>>»")
    assert values(text) == secrets


def test_of_a_url_only_the_password_is_marked(values):
    text, secrets = planted("mongodb+srv://ops:«<<alnum:18>>»@db.corp.internal/shop")
    assert set(values(text)) == set(secrets)


@pytest.mark.parametrize("join", ["\n", "\\n"])
def test_of_a_private_key_the_body_is_marked(values, join):
    key, body = private_key(join=join)
    assert values(key) == [body]


def test_an_encoded_token_is_marked_in_its_encoded_form(values):
    encoded = base64.b64encode(f"the token = {TOKEN} ok".encode()).decode()
    assert values(f'é = "{encoded}"') == [encoded]


@pytest.mark.parametrize("comment", ["kingfisher:ignore", "nova:allow"])
def test_an_allow_comment_is_obeyed(values, comment):
    assert values(f'token = "{TOKEN}"  # {comment}') == []


def test_novas_placeholder_is_no_finding(values):
    assert values("mongodb+srv://ops:NOVA_SECRET_3fa9c01b@db.corp.internal/shop") == []
