"""What a model asks for: an MCP client's line, and a command or a name in a skill's task."""

import io
import json
from contextlib import suppress

from nova_core.api import NovaError
from nova_core.project.files import ProjectFiles
from nova_core.project.resources import Resources
from nova_core.system.shell import Shell
from nova_core.tools.table import requests_from
from nova_mcp.catalogue import OFFERS
from nova_mcp.server import _lines
from nova_skills.scripts.guide import SkillGuide
from tests.core.driver import edit

ARGUMENTS = [
    {"files": ["a.py:1-2"], "patterns": '["x"]', "paths": ["src"], "command": "ls", "reason": ""},
    {"summary": "s", "patch": edit("a.py", "x", "y"), "replace": [{"find": "a", "with": "b"}]},
]
SEEDS = [
    *(json.dumps({"id": 1, "method": "tools/call", "arguments": each}) for each in ARGUMENTS),
    'X=1 python3 -u "{baseDir}/scripts/a b.py" --in=pdf:/notes.md > out.txt && cat project:/a',
    "uv run -m scripts.run ${CLAUDE_SKILL_DIR}/*.md; ./scripts/run.py <<EOF\nnotes.md\nEOF",
    "~/.claude/skills/pdf/scripts\\run.py:1-5",
]
TOKENS = ["../", "pdf:/", "project:/", "{baseDir}/", "$SKILL_", "skill/", " -m ", "null", "{a,b}"]


def check(data, folder):
    for line in (each for each in _lines(io.BytesIO(data)) if isinstance(each, str)):
        given = json.loads(line).get("arguments")
        for offer in OFFERS.values() if isinstance(given, dict) else ():
            with suppress(NovaError):
                requests_from({"status": offer.status, **offer.taken_from(given)})
    home, text = folder / "home" / "pdf", data.decode(errors="replace")
    for name in ("scripts/run.py", "scripts/a b.py", "notes.md"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(b"x\n")
    own = Resources(
        ProjectFiles(folder / "project", guide=SkillGuide, warn=lambda _: None), str(home)
    )
    for shell in ("bash", "cmd", "pwsh"):
        with suppress(NovaError):
            SkillGuide().place(own, text, (), Shell(shell), own.project_root)
    for name in own.meant_by(text):
        assert ".." not in name.split("/") or not name.startswith(own.label)
