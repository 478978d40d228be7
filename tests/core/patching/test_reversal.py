import pytest

from nova_core.errors import PatchRefused
from nova_core.patching.changes import FileChange
from nova_core.patching.document import rewrite
from nova_core.patching.reversal import reverse

CHANGE = FileChange("f", b"a\nb\nc\nd\n", b"a\nB\nc\nd\n")


@pytest.mark.parametrize(
    ("current", "merged"),
    [
        (CHANGE.after, CHANGE.before),
        (b"0\na\nB\nc\r\nD", b"0\na\nb\nc\r\nD"),
        (b"a\r\nB\r\nnew\r\nc\r\nd\r\n", b"a\r\nb\r\nnew\r\nc\r\nd\r\n"),
        (b"a\nb\nc\nD\n", b"a\nb\nc\nD\n"),
    ],
)
def test_later_edits_survive(current, merged):
    assert reverse(CHANGE, current) == FileChange("f", current, merged)


@pytest.mark.parametrize(
    ("change", "current"),
    [
        (CHANGE, b"a\nB2\nc\nd\n"),
        (CHANGE, None),
        (FileChange("f", None, b"a\n"), b"a\nmine\n"),
        (FileChange("f", b"a\n", None), b"mine\n"),
    ],
)
def test_a_conflict_is_refused(change, current):
    with pytest.raises(PatchRefused, match="since"):
        reverse(change, current)


def test_rewrite_keeps_the_encoding_and_line_ends():
    assert (
        rewrite("f", b"caf\xe9\r\nb\nc\r\n", "café\nx\nb\nc\n").after == b"caf\xe9\r\nx\r\nb\nc\r\n"
    )
    assert rewrite("f", None, "é\n") == FileChange("f", None, "é\n".encode())
