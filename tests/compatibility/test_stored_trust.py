"""The `!` rules and allow comments that an earlier release was told to trust still count."""

from pathlib import Path

from tests.compatibility.recording import unpack

FIXTURE = Path(__file__).with_name("fixtures") / "trust" / "exceptions.json"


def test_trusted_exceptions_hold_until_the_record_goes(nova, private_home):
    def in_force():
        listed = nova.run("context", "files").out.split()
        return "local.env" in listed, nova.run("secrets", "scan", "a.py").status == 0

    unpack(FIXTURE, nova.root, private_home)
    assert in_force() == (True, True)
    next(private_home.glob("trust/*.json")).unlink()
    assert in_force() == (False, False)
