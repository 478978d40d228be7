import re
import shutil
from pathlib import Path

import pytest

from tests.core.testing.packages import install, run_own_tests

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "nova-provider-pipe"
PAGE = (ROOT / "docs" / "guides" / "plugin.md").read_text(encoding="utf-8")
SOURCES = sorted(EXAMPLE.glob("src/*/*.py"))


def test_the_page_shows_the_examples_code_and_no_other():
    shown = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    assert "\n\n".join(shown) == "\n\n".join(path.read_text(encoding="utf-8") for path in SOURCES)


def test_the_provider_is_under_50_lines():
    assert 0 < sum(len(path.read_text(encoding="utf-8").splitlines()) for path in SOURCES) < 50


@pytest.mark.install
def test_the_example_builds_installs_and_runs(tmp_path):
    package = shutil.copytree(EXAMPLE, tmp_path / "package")
    install([package], tmp_path / "site")
    assert "5 passed" in run_own_tests(package, tmp_path / "site")
