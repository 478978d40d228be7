import re
from pathlib import Path

from tests.compatibility.surface import surface

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


def test_the_api_and_the_command_line_are_as_pinned():
    pinned = set((HERE / "surface.txt").read_text(encoding="utf-8").splitlines())
    offered = set(surface())
    assert sorted(pinned - offered) == [], "a promise was broken"
    assert sorted(offered - pinned) == [], "this is kept for ever: pin it, see surface.py"


def test_first_party_plugins_use_the_public_api_alone():
    sources = [*ROOT.glob("plugins/*/src/**/*.py"), *ROOT.glob("nova_provider_*/src/**/*.py")]
    imports = re.compile(r"^\s*(?:from|import) (nova_core\S*)", re.MULTILINE)
    used = {name for path in sources for name in imports.findall(path.read_text(encoding="utf-8"))}
    assert used == {"nova_core.api"}
