import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PYPROJECT = Path(__file__).parents[2] / "nova_core" / "pyproject.toml"


@pytest.mark.parametrize(("platform", "newer_allowed"), [("darwin", False), ("win32", True)])
def test_macos_gets_the_last_re2_with_wheels_for_13_and_14(platform, newer_allowed):
    listed = tomllib.loads(PYPROJECT.read_text("utf-8"))["project"]["dependencies"]
    bounds = [
        each.specifier
        for each in map(Requirement, listed)
        if each.name == "google-re2"
        and (not each.marker or each.marker.evaluate({"sys_platform": platform}))
    ]
    assert all("1.1.20251105" in bound for bound in bounds)
    assert all("1.1.20261208" in bound for bound in bounds) == newer_allowed
