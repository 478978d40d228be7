"""A model's reply: in the protocol, in a plugin's schema, and as a file given to `nova apply`."""

import json
from contextlib import suppress

from pydantic import BaseModel

from nova_core.contracts.providers import Reply
from nova_core.protocol import parsing
from nova_core.protocol.replies import BadReply
from nova_core.tools.table import parse_requests, patch_in_reply, statuses
from nova_provider_paste.recognising import recognise
from tests.core.driver import command, edit, need, patch, reply

DIFF = edit("app.py", "x = {'a': 1}", 'x = {"status": "DONE"}')
OBJECTS = [
    need("a.py:1-9", {"path": "b"}, patterns=["x"], acknowledgedMessageId="m1"),
    reply("SEARCH", patterns="def .*", paths=["src"]),
    reply("FILE_RECEIVED", receivedFile="a.py", chunkIndex=1),
    reply("NEED_INFO", question=["Which?", "Why?"]),
    reply("done", summary="Nothing to do.", reason=None),
    command("python -m pytest"),
    patch(DIFF, tests=[{"command": "pytest"}]),
    patch(replace=[{"find": "a", "with": "b", "paths": ["*.py"], "wholeWord": True}]),
    {"verdict": "pass", "notes": [{"line": 3}], "acknowledgedMessageId": "m1"},
]
HEAD = json.dumps(reply("PATCH_READY", summary="a change"))
SEEDS = [
    *map(json.dumps, OBJECTS),
    "~" * 50_000 + "`",
    *(f"Sure:\n\n```json\n{json.dumps(each, indent=2)}\n```\nAnything else?" for each in OBJECTS),
    f"```json\n{HEAD}\n```\n\n````diff\n{DIFF}````\n",
    f"{HEAD}\napp.py\n<<<<<<< SEARCH\nx\n=======\ny\n>>>>>>> REPLACE\n",
    f"*** Begin Patch\n*** Add File: a.json\n+{HEAD}\n*** End Patch\n{HEAD}",
    '{"status": "NEED_FILES", // why\n "files": ["src\\app.py",],}',
]
TOKENS = [
    *statuses(),
    *(f'"{key}": ' for each in OBJECTS for key in each),
    *('{"', '{"a":', "{'", "{\u201c", "null", "true", "NaN", "[]", "{}", "//", "~~~", "```\n"),
    *("--- a\n", "+++ b\n", "@@\n", "<<<<<<< SEARCH\n", ">>>>>>> REPLACE\n", "diff --git "),
]


class Verdict(BaseModel):
    verdict: str
    notes: list[dict[str, int]] = []


def check(data, folder):
    try:
        text = data.decode(errors="surrogatepass")  # a page's text can hold half a pair
    except UnicodeDecodeError:
        text = data.decode(errors="replace")
    text = parsing.readable_text(Reply(text), 1_000_000)
    with suppress(BadReply):
        for request in parse_requests(text, "m1"):
            assert request.status in ("", *statuses())
            request.model_dump_json()
    with suppress(BadReply):
        parsing.parse_as(text, "m1", Verdict).model_dump_json()
    parsing.is_answer(text, "m1", parse_requests)
    recognise(text, "m1", SEEDS[0])
    patch_in_reply(text)
