import base64
import json
import random
import sys

import pytest

from nova_core.errors import ChatLost
from nova_core.project.files import ProjectFiles
from nova_core.project.forms import Original, View
from nova_notebooks.form import NotebookForm
from tests.core.driver import command, create, edit, need, patch, reply, token

DONE = reply("DONE")
IMAGE = base64.b64encode(random.Random(1).randbytes(3000)).decode()
PASSWORD = "Wq7" + "hT2xKp9LmZ4v"
LOGIN = f'smtp.login("kim@corp.test", "{PASSWORD}")'
LAYOUTS = {
    "jupyter": lambda book: json.dumps(book, indent=1, sort_keys=True, ensure_ascii=False) + "\n",
    "two spaces": lambda book: json.dumps(book, indent=2, sort_keys=True, ensure_ascii=False),
    "escaped": lambda book: json.dumps(book, indent=4, sort_keys=True),
    "one line": lambda book: json.dumps(book, separators=(",", ":"), sort_keys=True),
    "windows": lambda book: "\ufeff" + LAYOUTS["jupyter"](book).replace("\n", "\r\n"),
    "tabs": lambda book: json.dumps(book, indent="\t", sort_keys=True),
}


def code(source, *outputs, **fields):
    lines = source.splitlines(keepends=True)
    cell = {"cell_type": "code", "execution_count": None, "metadata": {}, "source": lines}
    return cell | {"outputs": list(outputs)} | fields


def markdown(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source.splitlines(keepends=True)}


def printed(text):
    return {"name": "stdout", "output_type": "stream", "text": text.splitlines(keepends=True)}


def plot(image=IMAGE):
    data = {"image/png": image, "text/plain": ["<Figure>"]}
    return {"data": data, "metadata": {}, "output_type": "display_data"}


def book(*cells, layout="jupyter", minor=4):
    fields = {"metadata": {"title": "Café"}, "nbformat": 4, "nbformat_minor": minor}
    return LAYOUTS[layout]({"cells": list(cells)} | fields)


def diff(*lines, path="n.ipynb"):
    return "\n".join(["````diff", f"--- a/{path}", f"+++ b/{path}", "@@", *lines, "````", ""])


def cells_of(nova, path="n.ipynb"):
    return json.loads(nova.read(path))["cells"]


A, B, C = code("a = 1\nprint(a)", printed("1\n")), markdown("# Résumé"), code("draw(a)", plot())


def test_a_model_reads_cells_with_no_images_and_short_outputs(nova):
    rows = "".join(f"row {number}\n" for number in range(5000))
    photo = markdown(f"See ![it](data:image/png;base64,{IMAGE}) here")
    nova.write({"n.ipynb": book(A, B, code("go()", printed(rows), plot(IMAGE * 400)), photo)})
    sent = nova.fix(need("n.ipynb"), DONE).sent[1]
    assert "# %%\na = 1\nprint(a)\n#out> 1\n# %% [markdown]\n# Résumé\n" in sent
    assert "row 9\n#out> [4,980 lines left out]\n#out> row 4990\n" in sent
    assert "[image left out]" in sent
    assert "left out]) here" in sent
    assert len(sent) < 1500


def test_search_and_ranges_count_the_same_lines(nova):
    nova.write({"n.ipynb": book(A, B, C)})
    search = reply("SEARCH", patterns=[r"^draw\(", IMAGE[:12].replace("+", ".")])
    result = nova.fix(search, need("n.ipynb:9-9"), DONE)
    assert "9:draw(a)" in result.sent[1]
    assert "No match" in result.sent[1]
    assert "\ndraw(a)\n" in result.sent[2]
    assert "Résumé" not in result.sent[2]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("lines", "after"),
    [
        (["-a = 1", '+a = "é"'], [A | {"source": ['a = "é"\n', "print(a)"]}, B, C]),
        ([" draw(a)", "+show()"], [A, B, C | {"source": ["draw(a)\n", "show()"]}]),
        ([" # Résumé", "+", "+# %%", "+b = 2"], [A, B, code("b = 2"), C]),
        ([" print(a)", "+# %%", "+print(a + 1)"], [A, code("print(a + 1)"), B, C]),
        (["+# %% [markdown]", "+Hi", " # %%", " a = 1"], [markdown("Hi"), A, B, C]),
        ([" #out> [image left out]", "+# %% Last", "+z"], [A, B, C, code("# Last\nz")]),
        (["-# %%", "-a = 1", "-print(a)", "-#out> 1", " # %% [markdown]"], [B, C]),
        (["-# %%", "-a = 1", "-print(a)", " # %% [markdown]"], [B, C]),
        (["-# %% [markdown]", "-# Résumé", " # %%"], [A, C]),
    ],
)
def test_a_patch_to_cells_changes_no_other_byte(nova, layout, lines, after):
    nova.write({"n.ipynb": book(A, B, C, layout=layout)})
    result = nova.land(diff(*lines))
    assert nova.read("n.ipynb") == book(*after, layout=layout)
    assert "# %%" in result.out
    assert "cell_type" not in result.out
    assert ("with outputs not shown" in result.err) == (len(after) == 2 and after[0] == B)
    nova.run("undo", "--yes")
    assert nova.read("n.ipynb") == book(A, B, C, layout=layout)


def test_the_stored_diff_lands_again(nova):
    nova.write({"n.ipynb": book(A, B, C)})
    nova.land(diff("-print(a)", "+print(a, a)"))
    landed, stored = nova.read("n.ipynb"), nova.run("diff", "--json").json()["diff"]
    nova.run("undo", "--yes")
    assert nova.land(stored).status == 0
    assert nova.read("n.ipynb") == landed


def test_cells_keep_their_outputs_when_moved_or_all_edited(nova):
    first, second = code("load(a)", printed("A\n")), code("load(b)", printed("B\n"))
    nova.write({"n.ipynb": book(first, second, B)})
    nova.land(diff("-load(a)", "+load(b)", " #out> A", " # %%", "-load(b)", "+load(c)"))
    first, second = first | {"source": ["load(b)"]}, second | {"source": ["load(c)"]}
    assert cells_of(nova) == [first, second, B]
    moved = ["# %%", "load(b)", "#out> A"]
    nova.land(diff(*(f"-{x}" for x in moved), "@@", " # Résumé", *(f"+{x}" for x in moved)))
    assert cells_of(nova) == [second, B, first]


def test_of_two_equal_cells_the_one_that_is_named_goes(nova):
    first, second = code("head()", printed("A\n")), code("head()", printed("B\n"))
    nova.write({"n.ipynb": book(first, second)})
    nova.land(diff("-# %%", "-head()", "-#out> A"))
    assert cells_of(nova) == [second]


@pytest.mark.parametrize(
    "source",
    [
        "# %% not a cell\n#out> no output\n\\# %%\nx = 1",
        f"url = 'data:image/png;base64,{IMAGE}'\nx = 1",
        "a\r\nb\r\nx = 1",
        "half = '\ud83d'\n\nx = 1\n",
    ],
)
@pytest.mark.parametrize("as_list", [True, False])
def test_odd_lines_survive_an_edit_beside_them(nova, source, as_list):
    def written(text):
        return book(code(text) | ({} if as_list else {"source": text}), layout="escaped")

    nova.write({"n.ipynb": written(source)})
    nova.land(diff("-x = 1", "+x = 2"))
    assert nova.read("n.ipynb") == written(source.replace("x = 1", "x = 2"))


def test_a_line_with_an_image_can_be_edited(nova):
    nova.write({"n.ipynb": book(markdown(f"![old](data:image/png;base64,{IMAGE})"))})
    sent = nova.fix(need("n.ipynb"), DONE).sent[1]
    line = next(each for each in sent.split("\n") if each.startswith("![old]"))
    nova.land(diff(f"-{line}", f"+{line.replace('old', 'new')}"))
    assert cells_of(nova) == [markdown(f"![new](data:image/png;base64,{IMAGE})")]


def test_outputs_are_not_patched_and_that_is_said(nova):
    nova.write({"n.ipynb": book(A)})
    assert "outputs were left out" in nova.land(diff("-#out> 1", "+#out> 2")).err
    assert nova.read("n.ipynb") == book(A)
    result = nova.land(diff("-print(a)", "-#out> 1", "+print(2)", "+#out> 2"))
    assert "outputs were left out" in result.err
    assert cells_of(nova) == [A | {"source": ["a = 1\n", "print(2)"]}]


def test_a_diff_of_the_json_lands_beside_one_of_cells(nova):
    nova.write({"n.ipynb": book(A), "m.ipynb": book(A)})
    raw = diff('-    "a = 1\\n",', '+    "a = 2\\n",', path="m.ipynb")
    result = nova.land(raw, diff("-a = 1", "+a = 2"))
    assert nova.read("m.ipynb") == nova.read("n.ipynb") == book(A).replace("a = 1", "a = 2")
    assert result.out.count("+a = 2") == 2


def test_a_change_outside_the_cells_is_shown_as_json(nova):
    nova.write({"n.ipynb": book(A)})
    lines = ['-    "a = 1\\n",', '+    "a = 2\\n",', "@@", '-  "title": "Café"', '+  "title": "x"']
    assert '+  "title": "x"' in nova.land(diff(*lines)).out


def test_a_diff_that_would_break_the_json_is_refused(nova):
    nova.write({"n.ipynb": book(A)})
    result = nova.land(diff('-    "a = 1\\n",', '+    "a = "x"\\n",'))
    assert "not be a valid notebook" in result.err
    assert nova.read("n.ipynb") == book(A)


def test_a_refusal_quotes_the_form_that_the_patch_is_in(nova):
    nova.write({"n.ipynb": book(A)})
    assert "\na = 1\n" in nova.land(diff("-a = 7", "+a = 2", " print(a)")).err
    assert '"a = 1\\n",' in nova.land(diff('-    "a = 7\\n",', '+    "a = 2\\n",')).err


@pytest.mark.parametrize("existing", [False, True])
def test_a_new_notebook_is_written_as_cells(nova, existing):
    lines = ["# %% [markdown]", "Hi", "", "# %%", "x", "# %%", "x"]
    nova.write({"n.ipynb": ""} if existing else {})
    nova.land(diff(*(f"+{x}" for x in lines)) if existing else create("n.ipynb", *lines))
    cells = cells_of(nova)
    assert len({cell.pop("id") for cell in cells}) == 3
    assert cells == [markdown("Hi"), code("x"), code("x")]


def test_a_new_notebook_may_be_json_but_not_broken(nova):
    assert "valid notebook" in nova.land(create("n.ipynb", *book(A).splitlines()[:-1])).err
    nova.land(create("n.ipynb", *book(A).splitlines()))
    assert nova.read("n.ipynb") == book(A)


@pytest.mark.parametrize("verb", ["rename", "copy"])
@pytest.mark.parametrize("hunk", ["", "--- a/n.ipynb\n+++ b/m.ipynb\n@@\n-a = 1\n+a = 2\n"])
def test_a_renamed_or_copied_notebook_keeps_its_outputs(nova, verb, hunk):
    nova.write({"n.ipynb": book(A, C)})
    nova.land(f"diff --git a/n.ipynb b/m.ipynb\n{verb} from n.ipynb\n{verb} to m.ipynb\n{hunk}")
    assert nova.read("m.ipynb") == book(A, C).replace("a = 1", "a = 2" if hunk else "a = 1")


def test_format_3_is_read_and_patched_as_cells(nova):
    def old(*sources):
        cell = {"cell_type": "code", "language": "python", "metadata": {}, "outputs": []}
        cells = [cell | {"input": [source]} for source in sources]
        cells[0]["outputs"] = [{"output_type": "pyout", "png": IMAGE, "text": ["one"]}]
        return LAYOUTS["jupyter"]({"nbformat": 3, "worksheets": [{"cells": cells}]})

    nova.write({"n.ipynb": old("a = 1")})
    assert "a = 1\n#out> one\n#out> [image left out]" in nova.fix(need("n.ipynb"), DONE).sent[1]
    nova.land(diff("-a = 1", "+a = 2", "+# %%", "+b"))
    assert nova.read("n.ipynb") == old("a = 2", "b")


def test_a_damaged_notebook_is_its_json_and_can_be_mended(nova):
    nova.write({"n.ipynb": book(A, C).replace(' "nbformat": 4', '=======\n "nbformat": 4')})
    assert "not as cells: it is not valid JSON" in nova.land(diff("-a = 1", "+a = 2")).err
    fix = patch(diff("-=======", '  "nbformat": 4,'))
    result = nova.fix(need("n.ipynb"), fix, flags=("--approve", "write"))
    assert '"a = 1\\n",' in result.sent[1]
    assert IMAGE[:40] not in result.all_sent
    assert nova.read("n.ipynb") == book(A, C)


def test_undo_can_merge(nova):
    nova.write({"n.ipynb": book(A, C)})
    nova.land(diff("-a = 1", "+a = 2"))
    nova.write({"n.ipynb": nova.read("n.ipynb").replace("draw", "paint")})
    assert "+a = 1" in nova.run("undo", "--merge", "--yes").out
    assert nova.read("n.ipynb") == book(A, C).replace("draw", "paint")


KEY = [base64.b64encode(random.Random(n).randbytes(48)).decode() for n in range(30)]
PEM = "\n".join(["-----BEGIN RSA " + "PRIVATE KEY-----", *KEY, "-----END RSA PRIVATE KEY-----"])
HIDDEN = {
    "escaped": (code(f"x = 1\n{LOGIN}"), PASSWORD),
    "own words": (code('x = 1\npassword = "sunflower"'), "sunflower"),
    "cut in the line": (code("x = 1", printed(f"{'.' * 279} {token()}")), token()[:16]),
    "cut from its start": (code("x = 1", printed("log\n" * 12 + PEM)), KEY[-1]),
    "cut from its end": (code("x = 1", printed("log\n" * 8 + PEM + "\nlog" * 12)), KEY[0]),
    "coloured": (code("x = 1", printed(LOGIN.replace("(", "\x1b[38;5;1m(\x1b[0m"))), PASSWORD),
}


@pytest.mark.parametrize("name", HIDDEN)
@pytest.mark.parametrize("damaged", [False, True])
@pytest.mark.parametrize(
    "asked",
    [
        need("n.ipynb"),
        reply("SEARCH", patterns=["."]),
        patch(diff("-x = 1", "-y = 1", "+x = 2")),
        patch(diff('    "source": [', '-    "y = 1\\n",', '+    "x = 2\\n",')),
        command("git diff --no-index app.py n.ipynb"),
    ],
    ids=["read", "search", "refusal", "refusal of json", "command"],
)
def test_no_secret_leaves(nova, name, damaged, asked):
    cell, secret = HIDDEN[name]
    nova.write({"n.ipynb": book(cell)[: -3 if damaged else None]})
    result = nova.fix(asked, DONE, flags=("--approve", "command"))
    assert len(result.sent) == 2
    assert secret not in result.all_sent


@pytest.mark.parametrize("name", HIDDEN)
@pytest.mark.parametrize("as_json", [False, True])
def test_no_secret_is_in_an_earlier_patch_or_a_report(nova, name, as_json):
    cell, secret = HIDDEN[name]
    nova.write({"n.ipynb": book(B, cell)})
    nova.configure(tests=[{"command": sys.executable, "args": ["-c", "exit(1)"]}])
    if as_json:
        lines = [f"-{line}" for line in book(B, cell).splitlines()] + [
            f"+{book(layout='one line')}"
        ]
    else:
        lines = ["-# %%", *(f"-{line.rstrip()}" for line in cell["source"])]
    result = nova.fix(patch(diff(*lines)), ChatLost("Full."), DONE, flags=("--approve", "write"))
    assert "x = 1" not in nova.read("n.ipynb")
    assert "An earlier patch" in result.sent[2]
    for text in (result.sent[2], nova.stored_text("diff")):
        assert "x = 1" in text
        assert secret not in text


def test_a_masked_line_can_be_patched(nova):
    nova.write({"n.ipynb": book(code(LOGIN))})
    sent = nova.fix(need("n.ipynb"), DONE, answers=["mask"]).sent[1]
    line = next(each for each in sent.split("\n") if each.startswith("smtp"))
    nova.fix(patch(edit("n.ipynb", line, f"ok = {line}")), flags=("--approve", "write"))
    assert cells_of(nova) == [code(f"ok = {LOGIN}")]


@pytest.mark.parametrize("name", HIDDEN)
def test_a_scan_names_the_line_of_the_file(nova, name):
    cell, secret = HIDDEN[name]
    text = book(C, cell)
    nova.write({"n.ipynb": text})
    (row,) = map(json.loads, nova.run("secrets", "scan", "--json").out.splitlines())
    start = "BEGIN RSA" if secret in KEY else secret
    assert row["line"] - text.count("\n", 0, text.index(start)) in (
        (1, 2) if secret in KEY else (1,)
    )


def test_real_notebooks_keep_all_but_the_edited_cell(shared, tmp_path):
    forms = ProjectFiles(tmp_path, forms=lambda: {"notebook": NotebookForm()}, warn=print).forms
    edited = 0
    for file in (shared / "bench" / "notebooks").glob("*/*.ipynb"):
        data = file.read_bytes()
        for form in (View.SHOWN, View.SOURCE):
            text, original = forms.to_edit("n.ipynb", data, form), Original("n.ipynb", data)
            assert forms.to_save("n.ipynb", text, original) == (data, []), file
            if b"# %%\n" not in text or "cells" not in (before := json.loads(data)):
                continue
            new = text.replace(b"# %%\n", b"# %%\nadded = 1\n")
            after = json.loads(forms.to_save("n.ipynb", new, original)[0])
            for was, now in zip(before["cells"], after["cells"], strict=True):
                if was["cell_type"] == "code":
                    old, new = ("".join(each.pop("source")) for each in (was, now))
                    assert new.replace("\r", "") == f"added = 1{old and chr(10)}{old}".replace(
                        "\r", ""
                    )
            assert after == before, file
            edited += 1
    if not edited:
        pytest.skip("needs the real notebooks")


def test_a_notebook_that_was_run_meanwhile_costs_no_message(nova):
    nova.write({"n.ipynb": book(A, C)})
    rerun = A | {"outputs": [printed("one\n")], "execution_count": 7}

    def after_a_run():
        nova.write({"n.ipynb": book(rerun, C)})
        return "approve"

    change = patch(diff("-a = 1", "+a = 2"))
    result = nova.fix(need("n.ipynb"), change, answers=[after_a_run, "approve"])
    assert len(result.sent) == 2
    assert nova.read("n.ipynb") == book(rerun, C).replace("a = 1", "a = 2")


@pytest.mark.parametrize("name", HIDDEN)
@pytest.mark.parametrize("mark", ["", "<<<<<<< HEAD\n"])
def test_without_the_plugin_a_notebook_is_json_and_keeps_its_secrets(nova, monkeypatch, name, mark):
    monkeypatch.setenv("NOVA_DISABLE_PLUGINS", "notebooks")
    cell, secret = HIDDEN[name]
    nova.write({"n.ipynb": mark + book(cell)})
    result = nova.fix(need("n.ipynb"), DONE, answers=["mask"])
    assert '"cell_type": "code"' in result.sent[1]
    assert secret not in result.all_sent


def test_a_patch_of_cells_applies_and_is_undone_after_the_plugin_is_gone(nova, monkeypatch):
    nova.write({"n.ipynb": book(A, C)})
    nova.fix(patch(diff("-a = 1", "+a = 2")))
    monkeypatch.setenv("NOVA_DISABLE_PLUGINS", "notebooks")
    nova.run("apply", "--yes")
    assert nova.read("n.ipynb") == book(A, C).replace("a = 1", "a = 2")
    nova.run("undo", "--yes")
    assert nova.read("n.ipynb") == book(A, C)


@pytest.mark.parametrize("step", [1, 2])
@pytest.mark.parametrize("hunk", [[], [diff("+# %%", "+first()", " # %%", " v0 = load(0)")]])
def test_many_cells_keep_their_outputs_through_a_rename(nova, step, hunk):
    cells = [
        code(f"v{n} = {'make' if n % step else 'load'}({n})", printed(f"{n}")) for n in range(250)
    ]
    nova.write({"n.ipynb": book(*cells)})
    nova.fix(patch(*hunk, replace=[{"find": "load", "with": "get"}]), flags=("--approve", "write"))
    expected = book(*[code("first()")] * len(hunk), *cells)
    assert nova.read("n.ipynb") == expected.replace("load", "get")
