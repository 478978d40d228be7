"""A private archive or database, damaged in any way, that is searched for what a program prints."""

import gzip
import io
import zipfile

from nova_core.masking.private_files import parts_of
from nova_core.masking.private_lines import Clock, Haystack

ROW = "Ada Example,ada@example.org,12 High Street\n"


def zipped(compression):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in ("rows.csv", "caf\u00e9/cells.xml"):
            archive.writestr(zipfile.ZipInfo(name), ROW * 3, compression)
    return packed.getvalue()


FILES = [
    *map(zipped, (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)),
    gzip.compress(ROW.encode("utf-16"), mtime=0),
    b"SQLite format 3\0" + ROW.encode(),
]
# Seeds are text, so each character stands for a byte.
SEEDS = [each.decode("latin-1") for each in FILES]
TOKENS = ["PK\x03\x04", "PK\x01\x02", "PK\x05\x06", "PK\x06\x06", "\x1f\x8b", "\xff" * 4, "\0" * 4]


def check(data, folder):
    content = data.decode(errors="ignore").encode("latin-1", "ignore")
    (file := folder / "project" / "private.zip").write_bytes(content)
    found, output = set(), Haystack(ROW)
    output.collect_rows(found, parts_of(file, binary=True), Clock(), tables=True)
    assert content not in FILES or "ada@example.org" in found
