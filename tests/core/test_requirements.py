import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from nova_core import __version__

ROOT = Path(__file__).parents[2]
PYPROJECT = ROOT / "nova_core" / "pyproject.toml"


def test_our_distributions_require_one_another_at_a_version_that_no_public_index_serves():
    folders = [ROOT, *ROOT.glob("nova_*/"), *ROOT.glob("plugins/*/")]
    projects = [
        tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
        for folder in folders
    ]
    ours = {project["name"] for project in projects}
    needs = [Requirement(each) for project in projects for each in project["dependencies"]]
    assert {project["version"] for project in projects} == {f"{__version__}+nova"}
    assert {str(x.specifier) for x in needs if x.name in ours} == {f"=={__version__}+nova"}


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
