"""A specification: as an agent's reply, and as a file of a teammate's export."""

import json
from contextlib import suppress
from types import SimpleNamespace

from nova_core.api import NovaError, decode_text
from nova_spec import replies
from nova_spec.contracts import Contracts, Options
from nova_spec.documents import Document
from nova_spec.exports.reading import read_export

STAMP = 'id: "input.request"\nversion: 1\nsha256: "0"\nvalidated_at: "2026-01-01T00:00:00+00:00"\n'
PAGE = (
    "# Budget\n\n## Summary\n- 12.5 days\n1. One. Two.\n\n## Glossary\n- Tag: a label. Avoid: x\n"
    "\n## Requirements\n### REQ-001: Add\n- Covers: GOAL-001..GOAL-003\n- Priority: must\n"
)
PATCH = {"id": "p", "paths": ["a.py"], "tests": "passed", "footprints": [{"path": "a.py"}]}
BUILT = {"task": "t", "requirement": "REQ-001", "chain": "", "patches": [PATCH]}
SEEDS = [
    f'---\n{STAMP}validated_by: "a"\n---\n\n{PAGE}',
    f"BEGIN DOCUMENT framing.requirements\n```\n{PAGE}```\nEND DOCUMENT\nFILES NEEDED: a.py, b\n",
    "BEGIN QUESTIONS\n1. Which year?\n- Why?\nEND QUESTIONS\n",
    json.dumps({"version": 1, "name": "a", "validated": {"input.request": "0"}, "built": [BUILT]}),
    'Requirement,Operation,Files,Tests\nREQ-001,p APPLIED,"a.py, b.py",passed\n',
    f"Requirement,Operation,Files,Tests\nREQ-001,p APPLIED,{'a' * 300}.py,passed\n",
]
TOKENS = [
    "### ",
    "## ",
    "REQ-",
    "..",
    "- ",
    "**",
    "---\n",
    "BEGIN QUESTIONS\n",
    "null",
    "../",
    ", ",
]


def check(data, folder):
    text, contracts = decode_text(data), Contracts(Options())
    replies.files_in(text)
    replies.questions_in(text)
    replies.documents_in(text, contracts)
    document = Document(contracts.kinds["framing.requirements"], text)
    document.points("Summary")
    assert all(each.id for each in document.entries)
    workspace = SimpleNamespace(files=list, root=folder / "project")
    for name in ("input/request.md", "trace/matrix.csv", "feature.json"):
        for path in ("input/request.md", name):
            (file := workspace.root / path).parent.mkdir(exist_ok=True)
            file.write_bytes(data if path == name else SEEDS[0].encode())
        with suppress(NovaError):
            read_export(workspace, ".")
        file.unlink()
