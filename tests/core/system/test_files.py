"""Reading a file within a limit."""

import os

import pytest

from nova_core.system.files import read_bounded, read_text


@pytest.mark.parametrize(("limit", "read"), [(9, b"abcd"), (4, b"abcd"), (2, b"abc")])
def test_a_file_or_a_pipe_is_read_to_one_byte_past_the_limit(tmp_path, limit, read):
    (tmp_path / "file").write_bytes(b"abcd")
    reader, writer = os.pipe()
    os.write(writer, b"abcd")
    os.close(writer)
    for source in (tmp_path / "file", reader):
        with open(source, "rb") as file:
            assert read_bounded(file, limit) == read


def test_a_small_file_is_read_under_a_limit_that_no_memory_could_hold(tmp_path):
    (tmp_path / "file").write_bytes(b"abcd")
    assert read_text(tmp_path / "file", 2**60) == "abcd"
