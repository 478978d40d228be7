import codecs

import pytest

from tests.core.driver import create, edit, need, reply, token

DONE = reply("DONE")
OLD, NEW = "# 测试\r\nB = 2\r\n", "# 测试\r\nB = 3  # 最大值\r\n"
CHANGE = edit("src/n.py", "B = 2", "B = 3  # 最大值")
STATEMENTS = [
    {"nova.toml": '[encodings]\n"*.py" = "gbk"\n'},
    {"nova.toml": '[encodings]\n"*" = "cp1252"\n"src/" = "GBK"\n'},
    {"nova.toml": '[encodings]\n"src/n.py" = "gbk"\n', ".editorconfig": "[*]\ncharset = utf-8\n"},
    {".editorconfig": "[*]\ncharset = utf-8\nnonsense\n[src/**.{py,c}]\nCharset = gbk ; old\n"},
    {".editorconfig": "[*]\ncharset=utf-8\n", "src/.editorconfig": "[/n.py]\ncharset=gbk\n"},
    {".editorconfig": "[[]\ncharset = utf-8\r\n[*.py]\r\ncharset = gbk\r\n".encode("utf-16")},
]


@pytest.mark.parametrize("statement", STATEMENTS)
def test_a_stated_encoding_is_read_searched_shown_and_written(nova, statement):
    nova.write(statement | {"src/n.py": OLD.encode("gbk")})
    sent = nova.fix(reply("SEARCH", patterns=["测试"]), need("src/n.py"), DONE).sent
    assert "1:# 测试" in sent[1]
    assert "# 测试" in sent[2]
    result = nova.land(CHANGE)
    assert (nova.root / "src/n.py").read_bytes() == NEW.encode("gbk")
    assert " # 测试\n" in result.out
    assert "+B = 3  # 最大值" in result.out
    assert "guess" not in result.text


@pytest.mark.parametrize(
    "files",
    [
        {".editorconfig": "[*]\ncharset = latin1\n[*.py]\ncharset = unset\n"},
        {".editorconfig": "[*]\ncharset = latin1\n", "src/.editorconfig": "root = true\n"},
        {".editorconfig": "[/n.py]\ncharset = latin1\n[n{1..3}.py]\ncharset = latin1\n"},
        {".editorconfig": f"[{'**a' * 200}]\ncharset = latin1\n"},
        {".editorconfig": "[*]\ncharset = cp037\n"},
    ],
)
def test_rules_that_state_nothing_for_a_file(nova, files):
    nova.write(files | {"src/n.py": OLD})
    nova.land(CHANGE)
    assert nova.read("src/n.py") == NEW


@pytest.mark.parametrize(
    ("charset", "data", "cause"),
    [
        ("utf-8", "B = 2\n# café\n".encode("cp1252"), "line 2 is not valid"),
        ("latin1", "B = 2\n# café\n".encode(), "it is UTF-8"),
        ("latin1", codecs.BOM_UTF8 + b"B = 2\n", "byte order mark"),
        ("utf-16le", b"B = 2\n", "not text in that encoding"),
        ("utf-16be", "B = 2\n".encode("utf-16"), "not text in that encoding"),
    ],
)
def test_bytes_that_do_not_fit_get_an_error_and_stay(nova, charset, data, cause):
    nova.write({".editorconfig": f"[src/*]\ncharset = {charset}\n", "src/n.py": data})
    told = nova.fix(need("src/n.py"), DONE).sent[1]
    for text in (told, nova.land(edit("src/n.py", "B = 2", "B = 3")).err):
        assert "src/n.py is stated to be" in text
        assert ".editorconfig" in text
        assert cause in text
    assert (nova.root / "src/n.py").read_bytes() == data
    nova.land("diff --git a/src/n.py b/m.py\nrename from src/n.py\nrename to m.py\n")
    assert (nova.root / "m.py").read_bytes() == data


def test_a_wrong_statement_hides_no_secret_from_a_scan(nova):
    nova.write({".editorconfig": "[*.py]\ncharset = utf-16le\n", "k.py": f"k = '{token()}' \n"})
    assert "k.py:1" in nova.run("secrets", "scan").out


def test_a_character_that_the_encoding_lacks_is_refused(nova):
    nova.write({".editorconfig": "[*]\ncharset = latin1\n", "src/n.py": "B = 2\n"})
    assert "U+6700" in nova.land(CHANGE).err
    assert nova.read("src/n.py") == "B = 2\n"


@pytest.mark.parametrize(
    ("charset", "data"),
    [
        ("latin1", b"\xe9\n"),
        ("utf-8", b"\xc3\xa9\n"),
        ("utf-8-bom", b"\xef\xbb\xbf\xc3\xa9\n"),
        ("utf-16be", b"\xfe\xff\0\xe9\0\n"),
    ],
)
def test_a_new_file_gets_the_stated_encoding_and_keeps_it(nova, charset, data):
    nova.write({".editorconfig": f"[*.txt]\ncharset = {charset}\n"})
    nova.land(create("n.txt", "e"))
    assert "+é" in nova.land(edit("n.txt", "e", "é")).out
    assert (nova.root / "n.txt").read_bytes() == data


def test_a_merged_undo_and_a_diff_in_the_files_own_bytes(nova):
    nova.write(STATEMENTS[0] | {"src/n.py": OLD.encode("gbk"), "p.diff": CHANGE.encode("gbk")})
    nova.run("apply", "--patch", "p.diff", "--yes")
    assert (nova.root / "src/n.py").read_bytes() == NEW.encode("gbk")
    nova.write({"src/n.py": f"# 开始\r\n{NEW}".encode("gbk")})
    nova.run("undo", "--merge", "--yes")
    assert (nova.root / "src/n.py").read_bytes() == f"# 开始\r\n{OLD}".encode("gbk")


def test_an_editorconfig_that_names_no_encoding_of_files_states_nothing(nova):
    nova.write({".editorconfig": "[*]\ncharset = idna\n", "a.txt": "a..b\n"})
    assert nova.land(edit("a.txt", "a..b", "c..d")).status == 0
    assert nova.read("a.txt") == "c..d\n"


@pytest.mark.parametrize(
    "name", ["klingon", "rot13", "utf-7", "unicode_escape", "idna", "punycode", "undefined", "hex"]
)
def test_the_setting_takes_only_encodings_of_text(nova, name):
    nova.write({"nova.toml": f'[encodings]\n"*.py" = "{name}"\n'})
    result = nova.run("status")
    assert result.status == 1
    assert "not an encoding" in result.err


def test_an_editorconfigs_charset_may_be_quoted(nova):
    nova.write({".editorconfig": '[*]\ncharset = "utf-8-bom"\n'})
    nova.land(create("new.txt", "x"))
    assert (nova.root / "new.txt").read_bytes() == codecs.BOM_UTF8 + b"x\n"


@pytest.mark.parametrize("held", ["", "č"])
@pytest.mark.parametrize(
    ("path", "head"),
    [
        ("a.py", "#!/usr/bin/python\n# -*- coding: cp1250 -*-"),
        ("a.config", '<?xml version="1.0" encoding="windows-1250"?>'),
        ("a.html", '<html>\n<META http-equiv="Content-Type" content="text/html; charset=cp1250">'),
    ],
)
def test_a_files_own_declaration_says_how_a_new_character_is_written(nova, path, head, held):
    nova.write({path: f"{head}\n#{held}\nold\n".encode("cp1250")})
    nova.land(edit(path, "old", "řeka"))
    assert (nova.root / path).read_bytes() == f"{head}\n#{held}\nřeka\n".encode("cp1250")


def test_a_declaration_that_the_bytes_belie_is_passed_over(nova):
    nova.write({"a.html": "<meta charset=iso-8859-1>\ncafé\nold\n"})
    nova.land(edit("a.html", "old", "thé"))
    assert (nova.root / "a.html").read_bytes().endswith("café\nthé\n".encode())


@pytest.mark.parametrize("line", ["# coding: utf-8", "import os"])
def test_the_bytes_follow_a_declaration_that_a_patch_changes(nova, line):
    nova.write({"a.py": "# coding: latin-1\nA = 'é'\n".encode("latin-1")})
    nova.land(edit("a.py", "# coding: latin-1", line))
    assert (nova.root / "a.py").read_bytes() == f"{line}\nA = 'é'\n".encode()
