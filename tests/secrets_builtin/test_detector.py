import base64
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nova_core.testing import DetectorConformance
from nova_secrets_builtin import rules
from nova_secrets_builtin.detector import BuiltinDetector
from nova_secrets_builtin.languages import folded
from tests.secrets_builtin.fakes import fill, planted, private_key

HERE = Path(__file__).parent


def rows(name):
    lines = (HERE / name).read_text("utf-8").splitlines()
    return [line.split(" ", 1) for line in lines if line and not line.startswith("#")]


PLANTED = [
    row
    for name in ("planted", "files", "columns", "tuples", "languages", "references")
    for row in rows(f"{name}.txt")
]


def values(text, path=None):
    return [text[each.start : each.end] for each in BuiltinDetector().find(text, path, HERE)]


class TestConformance(DetectorConformance):
    @pytest.fixture
    def detector(self):
        return BuiltinDetector()

    @pytest.fixture
    def secret(self):
        return fill("ghp_<<alnum:36>>")


@pytest.mark.parametrize(("path", "template"), PLANTED)
def test_exactly_the_planted_values_are_found(path, template):
    for seed in range(5):
        text, secrets = planted(template.replace("¶", "\n") + "\n", seed)
        assert values(text, None if path == "-" else path) == secrets


@pytest.mark.parametrize(("kind", "template"), rows("vendors.txt"))
def test_a_vendors_token_needs_no_name(kind, template):
    token = fill(template)
    text = f"rejected {token} with status 401"
    [finding] = BuiltinDetector().find(text, None, HERE)
    assert (finding.kind, text[finding.start : finding.end]) == (kind, token)


def test_every_vendor_rule_has_an_example():
    assert {kind for kind, _ in rows("vendors.txt")} == set(rules.read("tokens")["tokens"])


@pytest.mark.parametrize("before", ["", "\\n", "%3D", "\x1b[31m", "é", "日本", "\ud800", "_"])
def test_a_token_is_found_after(before):
    token = fill("ghp_<<alnum:36>>")
    assert values(f"{before}{token} {token}") == [token, token]


def test_a_prefix_inside_other_data_is_no_token():
    assert values(fill("<<alnum:40>>AKIA<<upper:16>>")) == []


@pytest.mark.parametrize("label", ["PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"])
@pytest.mark.parametrize(
    "join",
    ["\n", "\\n", "\\r\\n", "\\\\n", " ", "\n    ", "\n+", "\n-", "\n# ", "\nid.pem:7: ",
     '\\n" +\n  "', '\\n"\n  b"', "',\n  '"],
)  # fmt: skip
def test_a_private_keys_body_is_covered(label, join):
    key, body = private_key(label, join)
    [value] = values(f"{key}\nafter")
    assert value.removeprefix("+") == body.removeprefix("+")


def test_an_encrypted_keys_headers_are_passed_over():
    key, body = private_key()
    headers = fill("Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,<<hex:32>>\n\n")
    assert values(key.replace(body, headers + body)) == [body]


def test_a_key_that_is_cut_off_is_found():
    key, body = private_key()
    lines = key.split("\n")
    assert values("\n".join(lines[:3]) + "\nand so on") == ["\n".join(lines[1:3])]
    assert values("\n".join(lines[3:])) == ["\n".join(lines[3:-1])]
    assert values("[cut]\n" + "\n".join(lines[1:])) == [body]


def test_a_putty_key_is_found():
    _, body = private_key()
    assert values(fill(f"Private-Lines: 6\n{body}\nPrivate-MAC: <<hex:40>>")) == [body]


def test_a_key_in_base64_is_found():
    encoded = base64.b64encode(private_key()[0].encode()).decode()
    assert values(f"tls: {encoded}\n") == [encoded]


def test_markers_without_a_key_and_public_keys_pass():
    key, body = private_key()
    assert values(key.replace(body, "...")) == []
    assert values(key.replace(body, "X" * 64)) == []
    assert values(private_key("PUBLIC KEY")[0]) == []


@pytest.mark.parametrize(
    "comment",
    ["nova:allow", "pragma: allowlist secret", "gitleaks:allow", "betterleaks:allow",
     "kingfisher:ignore", "trufflehog:ignore", "secretlint-disable-line", "ggignore"],
)  # fmt: skip
def test_an_allow_comment_covers_its_line_alone(comment):
    one, two, three = (fill("ghp_<<alnum:36>>", seed) for seed in range(3))
    assert values(f"{one}\n{two}  # {comment}\n{three}") == [one, three]


@pytest.mark.parametrize(
    "comment", ["pragma: allowlist nextline secret", "secretlint-disable-next-line"]
)
def test_an_allow_comment_for_the_next_line(comment):
    one, two = (fill("ghp_<<alnum:36>>", seed) for seed in range(2))
    assert values(f"# {comment}\n{one}\n{two}") == [two]


def test_a_private_key_is_allowed_from_above_its_first_line():
    key, body = private_key()
    assert values(f'# pragma: allowlist nextline secret\nKEY = """{key}"""') == []
    assert values(f'x = 1  # nova:allow\nKEY = """{key}"""') == [body]


@pytest.mark.parametrize("mask", ["NOVA_SECRET_3fa9c01b", "[secret]"])
def test_masked_text_has_no_findings(mask):
    for path, template in PLANTED:
        text, secrets = planted(template.replace("¶", "\n"))
        for secret in secrets:
            text = text.replace(secret, mask)
        assert values(text, None if path == "-" else path) == [], text


@pytest.mark.parametrize("line", ["TOKEN={}", 'token = "{}"', "<token>{}</token>", "Bearer {}"])
def test_a_long_value_is_covered_whole(line):
    value = fill("<<alnum:20000>>")
    assert values(line.format(value)) == [value]


def test_a_secret_is_found_at_the_end_of_a_long_line():
    text, secrets = planted("password=null," * 5000 + 'password:"«<<pw>>»"')
    assert values(text, "bundle.js") == secrets


LABELS = rules.read("languages")["labels"]


@pytest.mark.parametrize("label", [each.rstrip("*") for group in LABELS.values() for each in group])
def test_every_foreign_label_is_known_in_any_spelling(label):
    secret = fill("k7<<alnum:30>>")
    for spelt in (label, label.title(), folded(label)):
        assert values(f"😀 {spelt}: {secret}\n", "notes.txt") == [secret]
        assert values(f"id;{spelt}\n1;{secret}\n", "users.csv") == [secret]
    # macOS may store a file's name with its accents apart from their letters.
    assert values(f"{secret}\n", unicodedata.normalize("NFD", f"{label}.txt")) == [secret]


def test_a_long_file_named_after_secrets_is_a_list_only_if_they_abound():
    secrets = [fill("<<pw>>", seed) for seed in range(30)]
    assert values("\n".join(secrets), "passwords.txt") == secrets
    assert values("margin: 0;\n" * 30 + "color: #0067AB;\n", "views/choose_password") == []


def test_a_long_table_is_read_to_its_end():
    secrets = [fill("<<alnum:16>>", seed) + "7" for seed in range(2000)]
    table = "".join(f"{number},{secret}\n" for number, secret in enumerate(secrets))
    assert values(f"id,password\n{table}", "users.csv") == secrets
    rows = ",\n".join(f"({number}, '{secret}')" for number, secret in enumerate(secrets))
    assert values(f"INSERT INTO users (id, password) VALUES {rows};", "dump.sql") == secrets


FRAGMENTS = [
    *"\"'`\\\n :=,;<>/@{}[]()-+#é", "password", "token", "key", "://", "curl -u ", "value",
    "kind: Secret\ndata:\n ", "-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----",
    "Basic ", "nova:allow", "senha", "密码", "user,password\n", "a, pw = ", "|",
    "insert into t (pw) values (", "passwords:\n ", "\ud800", fill("<<alnum:24>>"),
]  # fmt: skip


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.sampled_from(FRAGMENTS), max_size=30),
    st.sampled_from([None, "a.py", "a.yml", "a.csv", "password.txt"]),
)
def test_findings_are_in_order_and_never_overlap(fragments, path):
    text = "".join(fragments)
    end = 0
    for finding in BuiltinDetector().find(text, path, HERE):
        assert end <= finding.start < finding.end <= len(text)
        end = finding.end
