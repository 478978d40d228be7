import codecs
import random

import pytest

from nova_core.system.text import NotText, decode, decode_text

RUSSIAN = "# Эта функция возвращает список всех пользователей системы\nx = 1\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("text", ["café = 1\r\n", "名前を入力してください\n終了\n"])
def test_unicode_is_read_with_or_without_a_bom(encoding, bom, text):
    data = (bom + text).encode(encoding)
    found = decode(data)
    assert (found.text, found.encoding, found.encode(text)) == (text, encoding, data)


@pytest.mark.parametrize(
    "text",
    ["café\n", "Größe: 5 €", "“ação” — não", "¿Qué?", "« été »", "// Author: José\n", "é1\r\n"],
)
def test_short_western_text_is_read_rightly(text):
    found = decode(text.encode("cp1252"))
    assert (found.text, found.guessed) == (text, True)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", RUSSIAN),
        ("koi8-r", f"# coding: koi8-r\n{RUSSIAN}"),
        ("cp1250", "x = 1  # Błąd: nie można otworzyć pliku\n"),
        ("cp932", "// この関数はすべてのユーザーの一覧を返します。\nint x;\n"),
        ("gbk", "// 这个函数返回系统中所有用户的列表，如果没有用户就返回空。\nint x;\n"),  # noqa: RUF001
    ],
)
def test_other_code_pages_are_detected(encoding, text):
    assert decode(text.encode(encoding)).text == text


@pytest.mark.parametrize(
    "data",
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        b"\0\1\2\3",
        b"\0" * 64,
        b"a\0b",
        codecs.BOM_UTF16_LE + b"a",
    ],
)
def test_binary_and_damaged_data_are_not_text(data):
    with pytest.raises(NotText):
        decode(data)


@pytest.mark.parametrize(
    "text", ["%PDF-1 is a format\n", "GIF89a\n", "\x1b[1mhi\x1b[0m\n", "# coding: latin-1\né\n"]
)
def test_valid_utf_8_is_never_a_guess(text):
    found = decode(text.encode())
    assert (found.text, found.guessed) == (text, False)


def test_a_guess_fits_the_end_of_a_long_file_too():
    data = b"x = 1\n" * 50_000 + "# Ѓ\n".encode("cp1251")  # a byte that cp1252 lacks
    found = decode(data)
    assert found.encode(found.text) == data


def test_whatever_is_read_gives_its_bytes_back():
    rng, read = random.Random(1), 0
    for _ in range(300):
        data = rng.choice([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_BE])
        data += rng.randbytes(rng.randrange(12))
        try:
            found = decode(data)
        except NotText:
            continue
        read += 1
        assert found.encode(found.text) == data
    assert read > 100


def test_decode_text_gives_lf():
    assert decode_text(codecs.BOM_UTF8 + b"a\r\nb\rc\n") == "a\nb\nc\n"
