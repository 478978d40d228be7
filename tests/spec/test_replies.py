import pytest

from nova_spec.contracts import Contracts, Options
from nova_spec.replies import documents_in

CONTRACTS = Contracts(Options())
A, B = "architecture.data-model", "framing.risks"


@pytest.mark.parametrize("text", ["# T\n\nplain\n", "# T\n\n```mermaid\na --> b\n```\n"])
@pytest.mark.parametrize(
    "form",
    [
        "````markdown\nBEGIN DOCUMENT {0}\n{1}END DOCUMENT {0}\n````\n",
        "Here it is:\n\n**BEGIN DOCUMENT {0}**\n\n{1}\n**END DOCUMENT {0}**\nHope that helps.\n",
        "=== BEGIN DOCUMENT: `{0}` ===\n```markdown\n{1}```\n=== END DOCUMENT ===\n",
        "<!-- begin document {0} -->\n````\n{1}````\n<!-- end document {0} -->\n",
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_documents_come_out_exactly(form, text, ending):
    reply = (form.format(A, text) + form.format(B, text)).replace("\n", ending)
    assert documents_in(reply, CONTRACTS) == {A: text, B: text}


def test_a_forgotten_end_is_forgiven_unless_the_reply_stops_there():
    reply = f"````md\nBEGIN DOCUMENT {A}\n# One\n````\n\n````md\nBEGIN DOCUMENT {B}\n# Tw"
    assert documents_in(reply, CONTRACTS) == {A: "# One\n"}


def test_unchanged_has_two_spellings_and_unknown_names_are_ignored():
    reply = f"UNCHANGED DOCUMENT {A}\nBEGIN DOCUMENT risks\nUnchanged.\nEND DOCUMENT\n"
    reply += "BEGIN DOCUMENT ../../x\n# No\nEND DOCUMENT\nBEGIN DOCUMENT estimate\nEND DOCUMENT"
    assert documents_in(reply, CONTRACTS) == {A: None, B: None}
