"""A traceback's frames, whose line numbers are often those of another version."""

import pytest

from nova_code.finding.places import places
from tests.code.shop import TROUBLE, message

PATHS = ["web/feed.go", "src/feed.rs", "src/feed.c", "src/feed.js", "src/feed.cs", "feed.py"]


@pytest.mark.parametrize(
    "frame",
    [
        "x.org/shop/web.(*Feed).advance.func1({0x1, 0x2})\n\t/m/shop@v1.3.2/web/feed.go:12 +0x1d",
        "   2: shop::feed::Feed::advance::{{closure}}\n             at ./src/feed.rs:12:9",
        "    #0 0x4f5 in advance /build/src/feed.c:12:3",
        "#1  0x00007 in paper::advance<int> (roll=0x0) at src/feed.c:12",
        "shop: src/feed.c:12: advance: Assertion `roll' failed.",
        "advance@http://localhost:3000/src/feed.js:12:3",
        "    at Feed.advance (http://localhost:5173/src/feed.js?t=17:12:3)",
        r"   at Shop.Feed.advance(Int32 roll) in C:\shop\src\feed.cs:line 12",
        '  File "feed.py", line 12, in advance',
    ],
)
def test_a_frame_gives_its_line_and_its_function(frame):
    assert [(x.line, x.function) for x in places(frame, PATHS) if x.line] == [(12, "advance")]


@pytest.mark.parametrize(
    "frame",
    [
        "\t/usr/local/go/src/net/web/feed.go:12 +0x1d",
        r"	C:\Program Files\Go\src\net\web\feed.go:12",
        "    at /rustc/90b35a62/library/std/src/feed.rs:12:5",
        '  File "/usr/lib/python3.9/feed.py", line 12, in run',
        r'  File "C:\Python311\Lib\feed.py", line 12, in run',
    ],
)
def test_a_frame_of_the_standard_library_is_not_the_projects(frame):
    assert not [x for x in places(frame, PATHS) if x.line]


def test_the_function_counts_where_the_line_has_moved(crowded):
    others = "".join(f"func turn{n}() int {{\n\treturn {n}\n}}\n\n" for n in range(400))
    crowded.write({"web/feed.go": f"package web\n\n{others}func run() int {{\n\treturn MARK\n}}\n"})
    frames = "x.org/shop/web.run()\n\t/m/web/feed.go:12"
    calls = "setUp(), openTray(), loadRoll(), cutPaper()"
    assert "MARK" in message(crowded, f"{TROUBLE}\n\nAfter {calls}:\n{frames}")
