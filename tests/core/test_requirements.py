import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PYPROJECT = Path(__file__).parents[2] / "nova_core" / "pyproject.toml"


@pytest.mark.parametrize(
    ("platform", "python", "newer_allowed"),
    [("darwin", "3.14", False), ("darwin", "3.15", True), ("win32", "3.14", True)],
)
def test_macos_gets_the_last_re2_with_wheels_for_13_and_14(platform, python, newer_allowed):
    system = {"sys_platform": platform, "python_version": python}
    listed = tomllib.loads(PYPROJECT.read_text("utf-8"))["project"]["dependencies"]
    bounds = [
        each.specifier
        for each in map(Requirement, listed)
        if each.name == "google-re2" and (not each.marker or each.marker.evaluate(system))
    ]
    assert all("1.1.20251105" in bound for bound in bounds)
    assert all("1.1.20261208" in bound for bound in bounds) == newer_allowed
