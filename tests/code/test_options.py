"""An option leads past its table or its setter, to the code that acts on it."""

import pytest

from tests.code.shop import TROUBLE, WORDY, chosen, filler, message

STEPS = "".join(f"    width += measure(sheet, {n})\n" for n in range(12))
ACTING = f"def lay_out(sheet, style):\n{STEPS}    if style.keep_margin:\n        return MARK\n"
OTHERS = "".join(f'    parser.add_argument("--other-{n}")\n' for n in range(6))


@pytest.mark.parametrize(
    ("entry", "hint"),
    [
        (
            f'def declare(parser):\n{OTHERS}    parser.add_argument("--keep-margin")\n',
            "--keep-margin",
        ),
        (
            f'def declare(parser):\n{OTHERS}    parser.add_argument("--roomy",\n'
            '        dest="keep_margin")\n',
            "--roomy",
        ),
        ("def set_roomy(style, on):\n    style.keep_margin = on\n", "set_roomy(True)"),
    ],
)
def test_the_condition_that_reads_an_option_comes(crowded, entry, hint):
    layout = f"{WORDY}{filler('a', 20)}{ACTING}"
    crowded.write({"lib/style.py": entry, "billing/invoice_printer_footer.py": layout})
    assert "MARK" in message(crowded, f"{TROUBLE} with {hint}")


@pytest.mark.parametrize(
    ("path", "text", "hint"),
    [
        ("CMakeLists.txt", 'option(SHOP_WITH_INK "MARK" ON)\n', "cmake -DSHOP_WITH_INK=OFF"),
        ("Makefile", "SHOP_WITH_INK ?= MARK\n", "make SHOP_WITH_INK=0"),
        ("lib/pick.py", 'def pick(x):\n    return x == ":nth-row(" and MARK\n', "tr:nth-row(2)"),
        ("billing/stamp.js", "const tokens = {\n  QQQ: MARK,\n  hh: 2,\n};\n", "'QQQ'"),
    ],
)
def test_a_key_is_found_as_its_file_spells_it(crowded, path, text, hint):
    crowded.write({path: text})
    assert "MARK" in message(crowded, f"{TROUBLE} with {hint}")


def test_a_call_leads_through_a_table_to_a_function_of_another_name(shop):
    work = "static int f_pick(int row) {\n  return MARK;\n}\n"
    rest = "".join(f"int step{n}(int x) {{\n  return x * {n};\n}}\n\n" for n in range(500))
    table = 'struct entry natives[] = {\n  {f_pick, "_top_impl"},\n};\n'
    entry = "int top_row(int row) {\n  return _top_impl(row);\n}\n"
    shop.write({"src/natives.c": f"{work}\n{rest}{table}\n{entry}"})
    shop.configure(protocol={"maxContextChars": 5000})
    assert "MARK" in message(shop, "top_row() is wrong")


def test_a_name_with_its_module_leads_to_that_module_alone(shop):
    receiver = "class Receiver:\n    def %s(self):\n        return self.queue\n"
    shop.write({"src/mpsc/bounded.py": receiver % "recv", "src/broadcast.py": receiver % "len"})
    assert chosen(shop, "Add mpsc.Receiver.len")[0]["path"] == "src/mpsc/bounded.py"


def rows(row):
    return "".join(row.replace("N", str(n)) for n in range(60))


@pytest.mark.parametrize(
    ("path", "table", "row", "entry"),
    [
        (
            "lib/cli.py",
            "def declare(parser):\n%s",
            '    parser.add_argument("--other-N")\n',
            '    parser.add_argument(\n        "-K",\n        "--keep-margin",  # TABLE\n    )\n',
        ),
        (
            "lib/cli.js",
            "function declare(program) {\n%s}\n",
            "  program.option('--other-N');\n",
            "  program.option('-K, --keep-margin <cm>', TABLE);\n",
        ),
        (
            "lib/cli.go",
            "package cli\n\nfunc declare() {\n%s}\n",
            '\tflags.BoolVar(&xN, "other-N", false, "")\n',
            '\tflags.BoolVarP(&k, "keep-margin", "K", false, TABLE)\n',
        ),
        (
            "lib/cli.rs",
            "fn declare() {\n    App::new()\n%s}\n",
            '        .arg(Arg::new("other-N"))\n',
            '        .arg(\n            Arg::new("keep-margin")\n                .help(TABLE)\n'
            "                .short('K'),\n        )\n",
        ),
        (
            "lib/cli.rs",
            "pub struct Opts {\n%s}\n",
            '    #[arg(long = "other-N")]\n    pub other_N: bool,\n\n',
            "    #[arg(long, short = 'K', help = TABLE)]\n    pub keep_margin: bool,\n\n",
        ),
        (
            "lib/cli.rs",
            "pub struct Opts {\n%s}\n",
            '    #[arg(long = "other-N")]\n    pub other_N: bool,\n\n',
            "    #[arg(\n        long,\n        short = 'K',\n        help = TABLE,\n"
            '        long_help = "Unlike --other-1"\n    )]\n    pub keep_margin: bool,\n\n',
        ),
        (
            "lib/cli.c",
            "static struct option known[] = {\n%s};\n",
            '  {"other-N", no_argument, 0, 0},\n',
            "  {\"keep-margin\", no_argument, &TABLE, 'K'},\n",
        ),
    ],
)
def test_a_letter_leads_to_its_table_and_by_its_long_name_to_its_use(
    crowded, path, table, row, entry
):
    layout = f"{WORDY}{filler('a', 20)}{ACTING}"
    declared = table % (rows(row) + entry + rows(row))
    crowded.write({path: declared, "lib/__init__.py": filler("b", 300)})
    crowded.write({"billing/invoice_printer_footer.py": layout})
    crowded.configure(protocol={"maxContextChars": 8000})
    sent = message(crowded, f"{TROUBLE} with -K")
    assert ("TABLE" in sent, "MARK" in sent) == (True, True)
    assert "--keep-margin\n" not in sent.partition("FILE ")[0]
    assert "TABLE" not in message(crowded, f"{TROUBLE} with -k")
    assert "TABLE" not in message(crowded, f"{TROUBLE}\n\n$ sort -K | shop")


DECLARATIONS = {
    "cli.py": 'def flags(parser):\n    parser.add_argument("--footer", help=MARK)\n',
    "cli.rs": 'fn flags() {\n    Arg::new("x").long("footer").help(MARK);\n}\n',
    "opts.rs": "struct Opts {\n    #[arg(long, help = MARK)]\n    pub footer: bool,\n}\n",
    "cli.go": 'package cli\n\nfunc Flags() {\n\tflag.BoolVar(&x, "footer", false, MARK)\n}\n',
    "cli.c": 'static struct option flags[] = {\n  {"footer", no_argument, 0, MARK},\n};\n',
}


@pytest.mark.parametrize("name", DECLARATIONS)
def test_an_option_that_is_a_common_word_of_the_project_leads_to_its_declaration(crowded, name):
    reads = 'def footer(page):\n    return page.parts["footer"] or page.footer\n'
    crowded.write({f"paper/footer{n}.py": reads + WORDY for n in range(8)})
    crowded.write({f"src/{name}": DECLARATIONS[name]})
    assert "MARK" in message(crowded, "With --footer it drops the long receipt")


def test_a_case_that_passes_the_option_is_the_one_to_extend(crowded):
    passing = 'def test_last():\n    assert run("print --footer=no a.txt")\n'
    crowded.write({"src/cli.py": DECLARATIONS["cli.py"]})
    crowded.write(
        {f"tests/test_invoice_printer{n}.py": WORDY.replace("def ", "def test_") for n in range(16)}
    )
    crowded.write({"tests/test_runs.py": filler("test_b", 200) + passing})
    assert passing in message(crowded, "With --footer it drops the long receipt")


def test_an_option_that_is_written_without_its_dashes_leads_to_its_declaration(crowded):
    reads = 'def long_footer(page):\n    return page.parts["longFooter"] or page.long_footer\n'
    crowded.write({f"paper/footer{n}.py": reads + WORDY for n in range(8)})
    crowded.write({"src/cli.py": DECLARATIONS["cli.py"].replace("--footer", "--long-footer")})
    assert "MARK" in message(crowded, "With long-footer it drops the receipt")
