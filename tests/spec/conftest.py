import shutil

import pytest

from nova_core.testing import Sandbox
from tests.spec.rig import ARCHITECTURE, FRAMING, REQUEST, SPECIFICATION, Project
from tests.spec.team import Member


def copy(source, target):
    # The default, copy2, needs a Windows call that Wine lacks.
    shutil.copytree(source, target, copy_function=shutil.copy, dirs_exist_ok=True)


@pytest.fixture
def nova(tmp_path, monkeypatch, capsys):
    return Project(Sandbox(tmp_path / "box"), monkeypatch, capsys)


@pytest.fixture(scope="session")
def reach(tmp_path_factory):
    """Take a project to a stage for real once, and copy it after that."""
    snapshots = {}

    def reach(nova, stage, steps):
        if stage in snapshots:
            copy(snapshots[stage], nova.root.parent)
        else:
            steps()
            snapshots[stage] = tmp_path_factory.mktemp(stage) / "box"
            copy(nova.root.parent, snapshots[stage])
        return nova

    return reach


@pytest.fixture
def at_pc1(nova, reach):
    return reach(nova, "pc1", lambda: nova("run", REQUEST, replies=[FRAMING], expect=3))


@pytest.fixture
def validated(nova, reach):
    def steps():
        nova("run", REQUEST, replies=[FRAMING], expect=3)
        nova("approve")
        nova("run", replies=[SPECIFICATION, ARCHITECTURE], expect=3)
        nova("approve")

    return reach(nova, "validated", steps)


@pytest.fixture
def ann(tmp_path, monkeypatch):
    return Member(tmp_path, "ann", monkeypatch)


@pytest.fixture
def bob(tmp_path, monkeypatch):
    return Member(tmp_path, "bob", monkeypatch)


@pytest.fixture
def specified(ann, reach):
    """Ann, with the example through both checkpoints."""
    return reach(ann, "specified", ann.specify)
