import re

import pytest

from nova_spec import guards
from nova_spec.contracts import REQUEST as REQUEST_ID
from nova_spec.contracts import Contracts, Options
from nova_spec.documents import Document
from nova_spec.request import read_request
from tests.spec.rig import REQUEST, TEXTS, edited

CONTRACTS = Contracts(Options())
REQ, FS = "framing.requirements", "spec.functional"


def failures(artifact, text, upstream=None):
    texts = {REQUEST_ID: read_request(REQUEST), **TEXTS, **(upstream or {}), artifact: text}
    documents = {name: Document(CONTRACTS.kinds[name], each) for name, each in texts.items()}
    above = [documents[each] for each in CONTRACTS.upstream(artifact)]
    results = guards.check(guards.Subject(documents[artifact], above, [], CONTRACTS))
    return {guard: " ".join(found) for guard, found in results.items() if found}


@pytest.mark.parametrize(
    ("artifact", "old", "new", "guard", "words"),
    [
        (FS, "## Actors", "## People", "sections", "`## Actors` is missing"),
        (FS, "The owner of the budget.", "---", "sections", "is empty"),
        (FS, "## Actors", "```\n## Actors\n```", "sections", "is missing"),
        (FS, "# Functional", "Functional", "metadata", "title"),
        ("framing.risks", "RISK-002", "RISK-1", "metadata", "RISK-001 is defined 2 times"),
        (FS, ": Show a month", "", "metadata", "FS-003 has no title"),
        (FS, "- Acceptance: Given no data", "Given no data", "metadata", "FS-001 has no line"),
        (REQ, "should", "maybe", "metadata", "must be one of"),
        ("framing.risks", "### RISK-00", "### ", "metadata", "no entry"),
        ("framing.estimate", "Total: 12", "Total: some", "metadata", "Total"),
        (FS, "Add a transaction", "Add two Postings", "glossary", 'says "Transaction"'),
        (FS, "## Actors", "## Glossary\n- Limit: a wish.\n## Actors", "glossary", "redefined"),
        (REQ, "**Category**", "**Group**", "glossary", "keep these terms"),
        (REQ, "one dated movement", "any movement", "glossary", "redefined"),
        (REQ, "GOAL-004", "GOAL-003", "coverage", "GOAL-004"),
        (FS, "REQ-001, REQ-005", "REQ-001\n\nSee also REQ-005.", "coverage", "REQ-005"),
        ("spec.technical", "FS-002, FS-003", "FS-002", "coverage", "FS-003"),
        ("architecture.overview", "TS-003", "FS-004", "coverage", "TS-003"),
        ("architecture.decisions", "CMP-001", "ADR-002", "coverage", "in: ADR-001"),
        (FS, "on first use", "as REQ-042 says", "references", "REQ-042"),
        (FS, "on first use", "as TS-001 says", "references", "TS-001"),
    ],
)
def test_each_fault_is_found_by_its_guard_alone(artifact, old, new, guard, words):
    found = failures(artifact, edited(artifact, old, new))
    assert list(found) == [guard]
    assert words in found[guard]


STYLES = {
    "bold labels": (r"(?m)^- (\w+):", r"- **\1:**"),
    "bold before the colon": (r"(?m)^- (\w+):", r"* **\1**:"),
    "no bullets": (r"(?m)^- (\w+):", r"\1:"),
    "values below": (r"(?m)^- (Covers|Acceptance|Attributes): ", r"- \1:\n  - "),
    "labels as headings": (r"(?m)^- (Covers|Decision|Context): ", r"#### \1\n\n"),
    "numbered headings": (r"(?m)^## ", "## 2.1 "),
    "bold headings": (r"(?m)^(#+) (.*)", r"\1 **\2**"),
    "capitals": (r"Open points|must\b", lambda match: match[0].upper()),
    "typographic hyphens": (r"(?<=[A-Z])-(?=\d)", "\u2011"),
    "escaped hyphens": (r"(?<=[A-Z])-(?=\d)", r"\\-"),
    "short numbers": (r"-00(\d)", r"-\1"),
    "dash after the id": (r"(### \S+):", "\\1 \u2014"),
    "ids in code": (r"[A-Z]+-\d+", r"`\g<0>`"),
    "deeper entries": (r"### ", "#### "),
    "american": ("Behaviour", "Behavior"),
    "bold total": (r"Total: (.*)", r"**Total: \1**"),
    "other codes": ("## Assumptions\n", "## Assumptions\n- UTF-8, SHA-256, `posting`.\n"),
    "glossary table": (
        r"(?s)(?<=## Glossary\n).*?(?=\n\n)",
        lambda match: (
            "| Term | Meaning |\n|---|---|\n" + re.sub(r"- (.*?): (.*)", r"| \1 | \2 |", match[0])
        ),
    ),
}


@pytest.mark.parametrize("style", STYLES)
def test_a_change_of_style_costs_no_message(style):
    texts = {name: re.sub(*STYLES[style], text) for name, text in TEXTS.items()}
    assert texts != TEXTS
    assert {name: failures(name, text, texts) for name, text in texts.items()} == {
        name: {} for name in texts
    }


@pytest.mark.parametrize(
    "span", ["REQ-001 to REQ-005", "REQ-001..005", "REQ-001\u2013REQ-005", "REQ-1 through REQ-5"]
)
def test_a_range_covers_all_inside_it(span):
    text = re.sub("Covers: .*", f"Covers: {span}", TEXTS["framing.estimate"])
    assert not failures("framing.estimate", text)


def test_a_word_to_avoid_is_allowed_inside_a_term_or_a_required_heading():
    upstream = {REQ: edited(REQ, "**Limit**: the", "**Monthly cap**: Avoid: cap, actor\n- X: the")}
    assert not failures(FS, edited(FS, "a limit", "a monthly cap"), upstream)
    assert "glossary" in failures(FS, edited(FS, "a limit", "a cap"), upstream)


def test_findings_are_bounded():
    entries = "".join(f"### FS-{n}: x REQ-{n}\n" for n in range(100, 400))
    found = failures(FS, edited(FS, "## Assumptions", entries + "## Assumptions"))
    assert "260 more" in found["references"]
    assert "560 more" in found["metadata"]
