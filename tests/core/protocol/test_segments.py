import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nova_core.protocol.segments import cut, missing_ranges, split_range


@settings(derandomize=True, deadline=None)
@given(st.text("aé😀\n\x0c", max_size=400), st.integers(4, 60))
def test_segments_join_up_to_the_text_and_keep_to_their_size(text, size):
    segments = cut(text, size=size)
    assert "".join(text[s.start : s.end] for s in segments) == text
    assert all(len(text[s.start : s.end].encode()) <= size for s in segments)
    assert all(s.first == text.count("\n", 0, s.start) + 1 for s in segments)


def test_a_segment_holds_300_lines_at_most():
    assert [(s.first, s.last) for s in cut("x\n" * 700, 51)] == [(51, 350), (351, 650), (651, 700)]


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("a.py", (1, None)),
        ("a.py:3-9", (3, 9)),
        ("a.py#L9-L3", (3, 9)),
        ("a.py:7-", (7, None)),
        ("a.py:100", (60, 140)),
    ],
)
def test_ranges(request_, expected):
    assert split_range(request_) == ("a.py", *expected)


def test_missing_ranges():
    assert missing_ranges(1, 20, [(15, 30), (3, 5), (4, 8)]) == [(1, 2), (9, 14)]
    assert missing_ranges(5, 6, [(1, 2), (9, 9)]) == [(5, 6)]
