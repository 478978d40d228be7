import pytest

from nova_code.syntax import SyntaxCheck
from nova_core.api import NovaError
from tests.core.driver import edit, patch

# Each file is valid, and wrong in its second line once the first text gives way to the second.
FILES = {
    "a.py": ("def total(a):\n    return a + 1\n", "a + 1", "a +"),
    "indent.py": ("if ready:\n    go()\n", "    go", "go"),
    "outside.py": ("def f(): pass\nx = 1\n", "x = 1", "return 1"),
    "a.js": ("function f(a) {\n  return g(a, 1);\n}\n", "1)", "1"),
    "a.jsx": ("const a = 1;\nconst b = <p id={a}>hi</p>;\n", "{a}", "{a +}"),
    "a.ts": ("let a: number;\nconst b = <T>(x: T) => x;\n", "x: T", "x: "),
    "a.tsx": ("let a: number;\nconst b = <p>{a as number}</p>;\n", "as number", "+"),
    "A.java": ("class A {\n  int f() { return 1; }\n}\n", "1;", "1"),
    "A.cs": ("class A {\n  int F() => 1 + 2;\n}\n", "+ 2", "+"),
    "a.go": ("package a\nfunc f() int { return g(1) }\n", "(1)", "(1"),
    "a.rs": ("fn f() {\n    let a = 1 + 2;\n}\n", "+ 2", "+"),
    "a.php": ("<?php\necho strlen($a);\n", "$a)", "$a"),
    "a.c": ("int f(void) {\n  return 1;\n}\n", "1;", "1"),
    "a.cpp": ("namespace n {\ntemplate <class T> T f(T a) { return a * 2; }\n}\n", "* 2", "/"),
    "a.json": ('{\n  "a": 1, "b": 2\n}\n', "1,", "1"),
    "tsconfig.json": ('{ // why\n  "a": 1, "b": 2,\n}\n', "1,", "1"),
    "a.yaml": ("a: !Ref b\nc: d\n", "c: d", "c: d: e"),
    "a.toml": ("a = 1\nb = 2\n", "b = 2", "a = 2"),
}
VALID = {
    "generic.py": "type Pair[T] = tuple[T, T]\nclass Box[\n  T\n]:\n  def f[U = int](s): ...\n",
    "strings.py": 'a = f"{b["c"]}" + t"{\nd}"\n',
    "except.py": "lazy import a\ntry:\n    pass\nexcept A, B:\n    pass\n",
    "macro.c": "API_EXPORT int f(void) {\n  LIST_FOREACH(a, b) { g(a); }\n}\n",
    "branches.c": "void f(void) {\n#if A\n if (a) {\n#else\n if (b) {\n#endif\n }\n}\n",
    "plain.h": "int new(int class);\nstruct a { int template; };\n",
    "view.h": "@interface View : NSObject\n- (void)draw;\n@end\n",
    "flow.js": "// @flow\nfunction f(a: ?string) {}\n",
    "page.js": "var a = [\n{% for b in c %} {{ b }}, {% endfor %}\n];\n",
    "variance.ts": "interface A<in out T> {}\nexport type * from './b';\n",
    "text.jsx": 'a = <this.A class="b" href="?a=1&b=2">R&D {c && d} & e</this.A>;\n',
    "text.tsx": 'let a: B & C = <a href="?a=1&b=2">Terms & Conditions</a>;\n',
    "mock.ts": 'await load<typeof import("./x")>();\nload<typeof import(\n"./y"\n)>();\n',
    "tagged.ts": "sql<{ a: number }[]>`x`;\nconst f = () =>`y`;\n",
    "overloads.ts": "interface A {\n  <T>(a: T): T\n  <U>(b: U): U\n}\n",
    "words.ts": "for (using a of b) if (i < unique.length) {}\nclass A { static accessor z = 1 }\n",
    "global.ts": 'declare module "x" {\n  global { var a: 1 }\n}\n',
    "chart.yaml": "{{- if .Values.on }}\na: {{ .Values.a }}\n{{- end }}\n",
    ".vscode/launch.json": '{\n  /* why */ "url": "http://a", // so\n}\n',
    "marked.json": '\ufeff{\r\n"a": 1\r\n}',
    "empty.json": "",
    "notes.txt": "(((",
}


@pytest.fixture(scope="module")
def check():
    return SyntaxCheck()


@pytest.mark.parametrize("path", FILES)
def test_an_error_is_found_at_its_line_and_only_when_new(check, path):
    good, old, new = FILES[path]
    bad = good.replace(old, new)
    assert check.faults(path, None, good) == []
    assert check.faults(path, bad, good) == []
    assert check.faults(path, bad, "\n" + bad) == []
    for before in (good, None):
        assert check.faults(path, before, bad)[0][0] in ((2, 3) if path == "a.js" else (2,))


@pytest.mark.parametrize("path", VALID)
def test_valid_text_that_a_parser_does_not_know_raises_no_alarm(check, path):
    assert check.faults(path, None, VALID[path]) == []


@pytest.mark.parametrize("path", ["a.jsx", "a.tsx"])
@pytest.mark.parametrize("wrong", ["b = c & ;", "b = <p>{c &&}</p>;", 'import("x";'])
def test_an_error_is_still_found_beside_an_ampersand(check, path, wrong):
    assert check.faults(path, None, f"a = <p>Q & A</p>;\n{wrong}\n")[0][0] == 2


def test_newer_python_is_still_checked(check):
    before = VALID["generic.py"] + VALID["strings.py"]
    assert check.faults("a.py", before, before + "  b = 1\n") == [
        (8, "syntax error: unexpected indent")
    ]


def test_a_file_full_of_macros_is_still_checked(check):
    before = VALID["macro.c"] + "int g(void) {\n  return 1;\n}\n"
    assert check.faults("a.c", before, before.removesuffix("}\n"))
    assert check.faults("a.c", before, before.replace("1;", "1 +;"))
    assert not check.faults("a.c", before, before + VALID["macro.c"])


def test_markup_under_a_scripts_name_is_not_judged(check):
    before = "<canvas></canvas>\n<script>\nlet a = 1;\n</script>\n"
    assert not check.faults("a.js", before, "<style>\n a { b: 1px; }\n</style>\n" + before)


def test_json_may_hold_comments_only_if_it_did(check):
    assert check.faults("a.json", "[1]", "[1] // one")
    assert not check.faults("a.json", "[1] // one", "[1, 2,] // two")
    assert check.faults("a.json", "[1] // one", "[1 2] // two")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def f(hunter2, hunter2): pass"),
        ("a.py", "f(hunter2=1, hunter2=2)"),
        ("a.py", "from __future__ import hunter2"),
        ("a.py", "hunter2\0"),
        ("a.toml", "[hunter2]\n[hunter2]"),
        ("a.yaml", "a: @hunter2"),
        ("a.yaml", "a: hunter2\1"),
        ("a.json", "[hunter2]"),
        ("a.go", "package a\nhunter2 hunter2 hunter2"),
    ],
)
def test_a_fault_never_quotes_the_file(check, path, text):
    [(_, words)] = check.faults(path, None, text)
    assert "hunter" not in words


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "a" + "+a" * 500_000),
        ("a.json", "[" * 500_000),
        ("a.yaml", "[" * 1_000_000),
        ("a.js", "(" * 3_000_000),
        ("a.rs", "\ud800\0" * 1000),
    ],
    ids=lambda value: ascii(value[:6]),
)
def test_the_check_outlives_hostile_text(check, path, text):
    check.faults(path, None, text)
    assert check.faults("a.py", None, "a = (") == [(1, "syntax error: '(' was never closed")]


def test_no_module_of_the_project_is_imported(tmp_path, monkeypatch):
    (tmp_path / "tomllib.py").write_text("open('ran', 'w')")
    monkeypatch.chdir(tmp_path)
    assert SyntaxCheck().faults("a.toml", None, "=") == [(1, "invalid TOML")]
    assert not (tmp_path / "ran").exists()


def test_a_damaged_install_is_named(tmp_path, monkeypatch):
    (tmp_path / "tree_sitter_go.py").write_text("raise ImportError('DLL load failed')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(NovaError, match="DLL load failed"):
        SyntaxCheck().faults("a.go", None, "package a")


def test_a_broken_patch_goes_back_to_the_model_before_anything_is_written(nova):
    replies = [patch(edit("app.py", "    return 41", f"    return {x}")) for x in ("(42", "42")]
    result = nova.fix(*replies, flags=("--approve", "write"))
    assert "app.py, line 2 once patched: syntax error: '(' was never closed" in result.sent[1]
    assert nova.statuses() == ["REJECTED", "APPLIED"]
