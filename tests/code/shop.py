"""A project to find code in, and two ways to see what was found."""

TOTALS = {
    "cart.py": "import tax\n\n\ndef basket_total(items):\n    return sum(items) - MARK\n",
    "cart.go": "package cart\n\nfunc BasketTotal(items []int) int {\n\treturn MARK\n}\n",
    "Cart.java": "class Cart {\n  int basketTotal(int[] items) {\n    return MARK;\n  }\n}\n",
    "cart.rs": "pub fn basket_total(items: &[i32]) -> i32 {\n    MARK\n}\n",
    "cart.ts": "export const basketTotal = (items: number[]) => {\n  return MARK;\n};\n",
    "cart.rb": "def basket_total(items)\n  MARK\nend\n",
}
TROUBLE = "The invoice printer drops the footer of a long receipt"
WORDY = "".join(
    f"def print_invoice_{part}(printer, receipt):\n"
    + f"    printer.drop_footer(receipt.long_{part}, receipt.invoice)\n" * 12
    + "\n\n"
    for part in ("head", "body", "tail")
)


def filler(name, count=25):
    return "".join(
        f"def {name}_{k}(value):\n    return value * {k} + 1\n\n\n" for k in range(count)
    )


def message(nova, task):
    result = nova.run("fix", "--dry-run", "--auto-context", "--provider", "scripted", task)
    assert result.status == 0, result.err
    return result.out


def chosen(nova, task):
    return nova.run("context", "likely", task, "--json", "--provider", "scripted").json()
