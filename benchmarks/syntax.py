"""The syntax check: false alarms, broken patches caught, and the time that it adds.

Run `python -m benchmarks.syntax [FOLDER]...`. Each file under a FOLDER of working code is also
tried as a new file, and then broken.
"""

import base64
import random
import re
import statistics
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from json import dumps
from pathlib import Path

from benchmarks.review import CASES, cases
from nova_code.languages import language_of
from nova_code.syntax import SyntaxCheck
from nova_core.api import decode_text
from tests.core.patching.damage import damaged_case

Change = tuple[str, str | None, str]
CHECK = SyntaxCheck()
FILES_A_LANGUAGE = 300
GENERATED = 2000
# Each makes one line of code wrong, as models do.
BREAKS = {
    "a closing line lost": (r"^\s*[})\]]+[;,]?$", ""),
    "a closing line doubled": (r"^\s*[})\]]+[;,]?$", r"\g<0>\n\g<0>"),
    "a parenthesis lost": (r"^([^\"'#/*]*\w\([^\"'#/*]*)\)([;:]| \{)$", r"\1\2"),
    "a quote lost": (r"^([^\"'#/*]*[(=:] ?\"[\w ]+)\"([^\"']*)$", r"\1\2"),
    "a diff's marker left in": (r"^\s*(return|if)\b.*[;:{]$", r"=======\n\g<0>"),
    "an operand lost": (r"^(\s*[\w ]+ =) [\w.]+(\(\))?(;)$", r"\1 \3"),
}
TIMED = """
import json, sys, time, psutil
from nova_core.api import PatchCheck, NovaError, hookimpl
changes = json.load(sys.stdin)
start = time.process_time()
import nova_code
check = nova_code.nova_patch_checks()[0]
for change in changes:
    check.faults(*change)
own = time.process_time() - start
print(own + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(True)))
"""


def true_changes(corpus: str) -> list[list[Change]]:
    def text(data: str | None) -> str | None:
        return None if data is None else decode_text(base64.b64decode(data))

    return [
        [
            (path, text(case["files"].get(path)), text(after) or "")
            for path, after in case["expect"].items()
            if after is not None
        ]
        for case in cases(corpus)
    ]


def report_alarms(title: str, patches: list[list[Change]]) -> None:
    loud = [x for patch in patches if (x := [(c[0], f) for c in patch for f in CHECK.faults(*c)])]
    parsed = sum(any(language_of(path) for path, _, _ in patch) for patch in patches)
    print(f"  {title}: {len(loud)} of {len(patches)} ({parsed} touch a file that has a parser)")
    for (path, (line, words)), count in Counter(x[0] for x in loud).most_common(12):
        print(f"    {count} x {path}:{line}: {words}")


def report_generated() -> None:
    """These edit Python's source blindly, so most do break it. Its compiler says which."""
    alarms = Counter[tuple[bool, bool]]()
    for seed in range(GENERATED):
        case = damaged_case(seed)
        before, after = decode_text(case.before), decode_text(case.after)
        try:
            is_valid = bool(compile(after, "sample.py", "exec"))
        except SyntaxError:
            is_valid = False
        alarms[is_valid, bool(CHECK.faults("sample.py", before, after))] += 1
    for is_valid, title in ((True, "still compile"), (False, "break the file")):
        total = alarms[is_valid, True] + alarms[is_valid, False]
        print(f"  Generated changes that {title}: {alarms[is_valid, True]} of {total}")


def broken(path: str, text: str, rng: random.Random) -> Iterator[tuple[str, Change]]:
    lines = text.split("\n")
    # Comments and long strings are blanked, since nothing that is done there is an error.
    prose = r'(?s)/\*.*?\*/|""".*?"""|`[^`]*`|//[^\n]*'
    code = re.sub(prose, lambda match: "/" + "\n" * match[0].count("\n"), text).split("\n")
    for kind, (pattern, replacement) in BREAKS.items():
        if rows := [
            row for row, line in enumerate(code) if line == lines[row] and re.match(pattern, line)
        ]:
            row = rng.choice(rows)
            wrong = re.sub(pattern, replacement, lines[row])
            yield kind, (path, text, "\n".join([*lines[:row], wrong, *lines[row + 1 :]]))


def report_caught(files: list[tuple[str, str]]) -> None:
    rng, tried, caught = random.Random(1), Counter[str](), Counter[str]()
    for path, text in files:
        for kind, change in broken(path, text, rng):
            keys = ["all", kind, f"in {language_of(path)}"]
            tried.update(keys)
            caught.update(keys if CHECK.faults(*change) else ())
    for key in sorted(tried, key=lambda key: (key != "all", key.startswith("in "), key)):
        print(f"  {key:26}{caught[key]:6} of {tried[key]:<6}{caught[key] / tried[key]:.1%}")


def report_time(changes: list[Change]) -> None:
    rng, times = random.Random(1), []
    for _ in range(15):
        patch = dumps(rng.sample(changes, 10))
        times.append(
            float(subprocess.check_output([sys.executable, "-c", TIMED], input=patch, text=True))
        )
    print(
        f"CPU time of ten random files, with imports and the parsers' process (target 0.2 s):"
        f" median {statistics.median(times):.3f} s, worst of 15 {max(times):.3f} s"
    )


def report_folders(folders: list[str]) -> None:
    paths: dict[str, list[Path]] = {}
    for path in sorted(path for folder in folders for path in Path(folder).rglob("*")):
        if (language := language_of(path.name)) and path.is_file():
            paths.setdefault(language, []).append(path)
    files = []
    print("Alarms on working files, each given as new")
    for language, found in sorted(paths.items()):
        drawn = random.Random(1).sample(found, min(len(found), FILES_A_LANGUAGE))
        texts = [(path.as_posix(), path.read_text("utf-8", "replace")) for path in drawn]
        report_alarms(language, [[(path, None, text)] for path, text in texts])
        files += texts
    print("The same files with one line broken")
    report_caught(files)


def main() -> None:
    if sys.argv[1:]:
        report_folders(sys.argv[1:])
        return
    if not CASES.is_dir():
        print("The patch cases are not in ../shared/bench/patches: nothing to measure.")
        return
    print("Alarms on true changes (target: at most 0.5% are false)")
    commits = true_changes("dev")
    report_alarms("Real changes", commits)
    report_alarms("Model-written changes", true_changes("real"))
    report_generated()
    changes = sorted({c for patch in commits for c in patch if language_of(c[0])}, key=str)
    print("Their files with one line broken")
    report_caught(sorted({path: after for path, _, after in changes}.items()))
    report_time(changes)


if __name__ == "__main__":
    main()
