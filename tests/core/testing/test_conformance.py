"""Each suite must pass a sound plugin, and fail it once it is given a fault."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.core.testing import faulty

FAULTS = [name for name in vars(faulty) if name.startswith("Test") and "_" in name]


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suites")
    (folder / "test_all.py").write_bytes(Path(faulty.__file__).read_bytes())
    argv = [sys.executable, "-m", "pytest", "-v", "--tb=no", f"--basetemp={folder / 'temp'}"]
    output = subprocess.run(argv, cwd=folder, capture_output=True, text=True, check=False).stdout
    return re.findall(r"^test_all.py::(\w+)::(\w+)\S* ([A-Z]+)", output, re.MULTILINE)


@pytest.mark.parametrize("kind", ["Provider", "Detector", "Scanner", "Runner"])
def test_a_sound_plugin_passes(outcomes, kind):
    seen = {outcome for suite, _, outcome in outcomes if suite == f"Test{kind}"}
    assert seen - {"SKIPPED"} == {"PASSED"}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_caught_by_the_check_meant_for_it(outcomes, fault):
    check = getattr(faulty, fault).caught_by
    seen = {outcome for suite, name, outcome in outcomes if suite == fault and check in name}
    if seen == {"SKIPPED"}:
        pytest.skip("the check can't run on this system")
    assert "FAILED" in seen
