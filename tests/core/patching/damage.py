"""True edits of real source files, written down with the faults that models and chat pages add."""

import base64
import codecs
import inspect
import random
import re
import shlex
import textwrap
from dataclasses import dataclass, field

NAME = "src/sample.txt"
SOURCES = [inspect.getsource(module) for module in (shlex, textwrap, base64)]
SOURCES.append(SOURCES[0].replace("    ", "\t"))


@dataclass
class Hunk:
    lines: list
    start: int
    new_start: int
    counts: tuple
    header: str = "@@ -{0},{2} +{1},{3} @@"
    marks: dict = field(default_factory=dict)

    def map(self, change, marks=" -+"):
        self.lines = [(m, change(text) if m in marks else text) for m, text in self.lines]

    def side(self, marks):
        return [text for mark, text in self.lines if mark in marks]

    def body(self):
        return [self.marks.get((m, not text), m) + text for m, text in self.lines]


def true_edit(rng, lines):
    """Hunks that are apart from one another, and the lines after them."""
    hunks, after, done = [], [], 0
    solid = [row for row in range(4, len(lines) - 9) if lines[row].strip()]
    for row in sorted(rng.sample(solid, min(len(solid), rng.randint(1, 4)))):
        if hunks and row < done + 7:
            continue
        context, removed = rng.choice((1, 2, 3, 3, 3)), rng.choice((0, 1, 1, 2, 4))
        near = [line for line in lines[row - 1 : row + 3] if line.strip()]
        added = [
            f"{rng.choice(near).rstrip()} v{rng.randrange(10**6)}"
            for _ in range(rng.randint(0 if removed else 1, 3))
        ]
        if len(added) == 3 and rng.random() < 0.5:
            added[1] = ""
        body = [(" ", line) for line in lines[row - context : row]]
        body += [("-", line) for line in lines[row : row + removed]] + [("+", x) for x in added]
        body += [(" ", line) for line in lines[row + removed : row + removed + context]]
        after += lines[done:row]
        counts = (2 * context + removed, 2 * context + len(added))
        hunks.append(Hunk(body, row - context + 1, len(after) - context + 1, counts))
        after += added
        done = row + removed
    return hunks, after + lines[done:]


def wrong_counts(rng, hunks):
    for hunk in hunks:
        hunk.counts = tuple(max(1, count + rng.randint(-3, 3)) for count in hunk.counts)


def wrong_lines(rng, hunks):
    for hunk in hunks:
        hunk.start = hunk.new_start = max(1, hunk.start + rng.randint(-40, 40))


def bare_headers(rng, hunks):
    for hunk in hunks:
        hunk.header = rng.choice(("@@", "@@ @@", "@@ ... @@", "@@ -X,Y +X,Y @@"))


def shuffled(rng, hunks):
    rng.shuffle(hunks)


def repeated(rng, hunks):
    hunks.append(rng.choice(hunks))


def blank_unmarked(rng, hunks):
    for hunk in hunks:
        hunk.marks[" ", True] = ""


def context_unmarked(rng, hunks):
    for hunk in hunks:
        if not any(text.startswith(("+", "-", "@@", "\\")) for text in hunk.side(" ")):
            hunk.marks |= {(" ", True): "", (" ", False): ""}


def blank_skipped(rng, hunks):
    for hunk in hunks:
        hunk.lines = [(m, text) for m, text in hunk.lines if m != " " or text.strip()]


def blank_doubled(rng, hunks):
    for hunk in hunks:
        marks = "".join(mark for mark, _ in hunk.lines)
        if marks.startswith("  ") and hunk.lines[0][1].strip():
            hunk.lines.insert(1, (" ", ""))


def trailing_space(rng, hunks):
    for hunk in hunks:
        hunk.map(lambda text: text.rstrip() + rng.choice(("", " ")), " -")


def inner_space(rng, hunks):
    for hunk in hunks:
        hunk.map(lambda text: re.sub(r"(?<=\S)[ \t]+", " ", text), " -")


def _reindent(hunks, change):
    for hunk in hunks:
        hunk.map(lambda text: re.sub(r"^[ \t]+(?=\S)", lambda m: change(m[0]), text))


def tabs_to_spaces(rng, hunks):
    width = rng.choice((2, 4, 4, 8))
    if all(any(text.startswith("\t") for text in hunk.side(" -")) for hunk in hunks):
        _reindent(hunks, lambda indent: indent.expandtabs(width))


def no_break_spaces(rng, hunks):
    _reindent(hunks, lambda indent: indent.replace(" ", "\xa0"))


def outdented(rng, hunks):
    for hunk in hunks:
        texts = [text for text in hunk.side(" -+") if text.strip()]
        margin = len(texts[0]) - len(textwrap.dedent("\n".join(texts)).split("\n")[0])
        hunk.map(lambda text, margin=margin: text[margin:] if text.strip() else text)


def indented(rng, hunks):
    for hunk in hunks:
        if not any("\t" in text for text in hunk.side(" -+")):
            hunk.map(lambda text: f"    {text}" if text.strip() else text)


FAULTS = (
    *(wrong_counts, wrong_lines, bare_headers, shuffled, blank_unmarked, context_unmarked),
    *(blank_skipped, blank_doubled, trailing_space, inner_space, tabs_to_spaces, outdented),
    *(indented, no_break_spaces, repeated),
)


def unified(rng, hunks):
    old, new = rng.choice((("a/", "b/"), ("", ""), ("./", "./"), ("a/", "a/")))
    lines = [f"--- {old}{NAME}", f"+++ {new}{NAME}"]
    for hunk in hunks:
        lines += [hunk.header.format(hunk.start, hunk.new_start, *hunk.counts), *hunk.body()]
    return lines


def envelope(rng, hunks):
    body = [line for hunk in hunks for line in ("@@", *hunk.body())]
    return ["*** Begin Patch", f"*** Update File: {NAME}", *body, "*** End Patch"]


def blocks(rng, hunks):
    lines = [NAME]
    for hunk in hunks:
        lines += [
            "<<<<<<< SEARCH",
            *hunk.side(" -"),
            "=======",
            *hunk.side(" +"),
            ">>>>>>> REPLACE",
        ]
    return lines


def fenced(lines):
    return ["Here it is:", "", "````diff", *lines, "````", "", "- It changes a little."]


WRAPPERS = (
    lambda lines: lines,
    fenced,
    lambda lines: ["1. Apply this:", "", *(f"   {x}" if x else x for x in fenced(lines))],
    lambda lines: ["```json", '{"protocol": "nova-agent/1"}', "```", *fenced(lines)],
    lambda lines: ["Try this.", "", *lines, "", "That should do it. Notes:", "- one thing"],
)
SAVED_AS = (
    lambda text: text.encode(),
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: codecs.BOM_UTF8 + text.encode(),
    lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    lambda text: text.removesuffix("\n").encode(),
)


@dataclass
class Case:
    before: bytes
    after: bytes
    reply: str
    faults: list


def damaged_case(seed, most_faults=3, spoil=None):
    rng = random.Random(seed)
    lines = SOURCES[seed % len(SOURCES)].rstrip().split("\n")
    hunks, after = true_edit(rng, lines)
    faults = sorted(rng.sample(FAULTS, rng.randint(0, most_faults)), key=FAULTS.index)
    if spoil:
        spoil(rng, hunks)
    for fault in faults:
        fault(rng, hunks)
    form = rng.choice((unified, unified, envelope, blocks))
    reply = rng.choice(("\n", "\r\n")).join([*rng.choice(WRAPPERS)(form(rng, hunks)), ""])
    save = rng.choice(SAVED_AS)
    before, after = (save("\n".join([*side, ""])) for side in (lines, after))
    return Case(before, after, reply, [step.__name__ for step in (*faults, form)])
