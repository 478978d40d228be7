"""A request for a specification, saved as YAML and as JSON."""

import json
from contextlib import suppress

from nova_core.errors import NovaError
from nova_spec.request import read_request

REQUEST = {
    "title": "Lending library",
    "description": "Members borrow tools.\nStaff check them in.",
    "goals": ["Reserve a tool", {"Import": "CSV files"}],
    "budget": 9000.5,
    "glossary": {"Loan": "a tool that is out"},
    "version": 1,
}
SEEDS = [
    json.dumps(REQUEST),
    json.dumps(REQUEST, indent="\t"),
    "title: Lending library\ndescription: |\n  Members borrow tools.\n\n  # Not a heading\n"
    "goals:\n  - Reserve a tool\n  - Import: CSV files\nusers: [members, staff]\n"
    "out of scope: |\n  1. Payments\nconstraints: &c\n  - No cloud\nbudget: 9000 EUR\n"
    "deadline: 2030-01-01\nlanguage: no\nglossary:\n  Loan: a tool that is out\n",
    "%YAML 1.1\n---\nName: 'x'\nDescription: >-\n  y\nfeatures: *c\n...\n",
]
TOKENS = [
    *(f"{key}: " for key in (*REQUEST, "users", "constraints", "deadline", "language")),
    *("---\n", "- ", "? ", "  - ", "a: ", "&c ", "*c", "<<: *c\n", "!!binary ", "!!map ", "|\n"),
    *("null", "~", "true", "NaN", "[]", "{}", '{"a":', '"\\ud800"', '"\\U99999999"', "\\x00"),
]


def check(data, folder):
    for name in ("request.yaml", "request.json"):
        file = folder / "project" / name
        file.write_bytes(data)
        with suppress(NovaError):
            assert read_request(file).encode().startswith(b"# ")
