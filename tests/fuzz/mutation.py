"""Damage that keeps enough of an input's shape to get past a parser's first lines."""

MAX_BYTES = 200_000
NUISANCES = [
    *"\n\r\t\0 \"'`\\/:*#-+@[]{}<>|&!%,.09",
    *"\x0b\x0c\x1a\x1b\x1c\x85\xa0\xb2\xdf\u0130\u0301\u0663\u200b\u2028\u202e\ufeff\U0001f600",
    *("\r\n", "\n\n", "    ", "```", "\\u0000", "\\ud800", "-1", "1e999", "9" * 30),
]
ENCODINGS = ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp932")


def mutate(data, target, chance):
    """`data` after one to four changes, made from the target's own seeds and tokens."""
    for _ in range(chance.choice((1, 1, 2, 4))):
        (change,) = chance.choices(list(CHANGES), list(CHANGES.values()))
        data = change(data, target, chance)[:MAX_BYTES]
    return data


def _token(target, chance):
    return chance.choice(chance.choice((target.TOKENS, NUISANCES))).encode()


def _place(data, chance):
    """Anywhere, or just after a line's end or a separator."""
    at = chance.randint(0, len(data))
    return chance.choice((at, data.find(chance.choice(b'\n\n "/:'), at) + 1))


def _insert(data, target, chance):
    at = _place(data, chance)
    return data[:at] + _token(target, chance) + data[at + chance.choice((0, 0, 1, 5)) :]


def _drop(data, target, chance):
    at = _place(data, chance)
    return data[:at] + data[at + chance.choice((1, 3, 10, len(data))) :]


def _splice(data, target, chance):
    """Put some lines, its own or a seed's, beside or over others."""
    lines = data.splitlines(keepends=True)
    donor = chance.choice((lines, chance.choice(target.SEEDS).encode().splitlines(keepends=True)))
    start, at = chance.randint(0, len(donor)), chance.randint(0, len(lines))
    lines[at : at + chance.choice((0, 1, 2))] = donor[start : start + chance.choice((0, 1, 3, 30))]
    return b"".join(lines)


def _flood(data, target, chance):
    """A long repetition, which is what finds recursion and a pattern that backtracks."""
    at = _place(data, chance)
    own = data[at : at + chance.randint(1, 20)]
    unit = chance.choice((own, _token(target, chance), _token(target, chance) + own[:1])) or b" "
    return data[:at] + unit * (chance.choice((60, 300, 5000, 100_000)) // len(unit)) + data[at:]


def _resave(data, target, chance):
    text = data.decode(errors="replace").replace("\n", chance.choice(("\n", "\r\n", "\r")))
    return text.encode(chance.choice(ENCODINGS), "replace")


CHANGES = {_insert: 40, _drop: 15, _splice: 35, _flood: 3, _resave: 1}
