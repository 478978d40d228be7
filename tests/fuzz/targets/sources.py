"""A project's file or a task's words: searched for secrets, checked for syntax, and outlined."""

from itertools import pairwise

from nova_code.finding.clues import clues
from nova_code.finding.outlines import outline
from nova_code.finding.pieces import File
from nova_code.parsing.dialects import simplified
from nova_code.parsing.faults import faults
from nova_core.system.text import decode_text
from nova_secrets_builtin.detector import BuiltinDetector
from tests.core.driver import token

NAMES = ("a.py", "a.json", "a.yml", "a.toml", "a.csv", "a.sql", "a.xml", "a.php", "a.md", None)
WORD = "pass" + "word"
SEEDS = [
    f"class A:\n    def f(self):\n        return dict({WORD}='h4x-Lq9!', key=\"{token()}\")\n",
    f'{{"db": {{"{WORD}": "h4x-Lq9!", "url": "postgres://u:h4x-Lq9@host/db"}}}}\n',
    f"env:\n  - name: DB_{WORD}\n    value: |\n      h4x-Lq9!\n[server]\n{WORD} = 'h4x-Lq9!'\n",
    f"user,{WORD}\nann,h4x-Lq9!\n\n| user | {WORD} |\n|---|---|\n| ann | h4x-Lq9! |\n",
    f"INSERT INTO users (name, {WORD}) VALUES ('ann', 'h4x-Lq9!');\n",
    f'<add key="{WORD}" value="h4x-Lq9!"/>\n<?php define("DB_{WORD}", "h4x-Lq9!");\n',
    "#if A\nint f(void) {\n#else\nint f(int x) {\n#endif\n}\n",
    'Crash in `Basket.total()`\n\n  File "src/a.py", line 3, in total\nKeyError: "x"\n',
]
TOKENS = [
    WORD,
    "secret",
    "token",
    " = ",
    " => ",
    ": ",
    "://",
    "(",
    ")",
    "'''",
    "${",
    "#if ",
    "def ",
]


def check(data, folder):
    text = decode_text(data)
    for found in BuiltinDetector().find(text, NAMES[len(data) % len(NAMES)], folder):
        assert 0 <= found.start < found.end <= len(text)
    # The grammars run in C, in a process that is ended if they hang, so they are left out here.
    faults(NAMES[len(data) % 4], None, text)
    assert simplified("c", text).count("\n") == text.count("\n")
    name = ("a.py", "a.c", "a.rb")[len(data) % 3]
    definitions = outline(None, name.replace(".c", ".unknown"), text)
    assert all(1 <= each.first <= each.last <= text.count("\n") + 1 for each in definitions)
    pieces = File(name, text, definitions, is_test=False).pieces
    assert all(a.first <= a.last < b.first for a, b in pairwise(pieces))
    clues(text, ["src/a.py"])
