"""An encoding that was confirmed to an earlier release still counts."""

import os

from nova_core.project.confirmed_encodings import ConfirmedEncodings
from nova_core.system.records import fingerprint

VERSION_1 = '{"version": 1, "project": "/project", "files": {"src/a.py": "cp1250"}}'


def test_a_confirmed_encoding_is_recalled(private_home, tmp_path):
    (folder := private_home / "encodings").mkdir()
    (folder / f"{fingerprint(os.path.normcase(tmp_path))[:24]}.json").write_text(VERSION_1)
    assert ConfirmedEncodings(tmp_path).read() == {"src/a.py": "cp1250"}
