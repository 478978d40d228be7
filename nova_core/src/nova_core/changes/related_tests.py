"""Which tests bear on a change, as far as names and imports tell."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from nova_core.contracts.running import TestFailure
from nova_core.errors import NovaError
from nova_core.project.files import ProjectFiles

_TEST_FILE = re.compile(
    r"(?:^|/)(?:(?:unit)?test_[^/]*\.py|[^/]*_test\.(?:py|go)|[^/]*\.(?:test|spec)\.[cm]?[jt]sx?)$"
    r"|(?:^|/)(?:tests?|__tests__|spec)/(?!(?:.*/)?(?:fixtures|support|helpers)/).*\.[cm]?[jt]sx?$"
)
_PROSE = re.compile(
    r"(?i)\.(?:md|markdown|rst|adoc)$"
    r"|(?:^|/)(?:readme|changes|changelog|history|news|authors|licen[cs]e|copying)(?:\.txt)?$"
)
_TEST_DATA = re.compile(r"(?i)(?:^|/)(?:tests?|__tests__|spec|fixtures|testdata|templates?)/")
_MOST_RELATED = 20
_MOST_READ = 2000
_LONGEST_TEST = 60


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def is_prose(path: str) -> bool:
    return bool(_PROSE.search(path)) and not _TEST_DATA.search(path)


def files_named(commands: Sequence[str]) -> set[str]:
    words = re.findall(r"[\w./\\-]+\.\w+", " ".join(commands))
    return {word.replace("\\", "/").removeprefix("./") for word in words}


def related_tests(
    files: ProjectFiles, changed: Sequence[str], suggested: Sequence[str]
) -> list[str]:
    """Empty if that would be all of them. What very many tests import tells nothing."""
    tests = [path for path in files.paths() if is_test_file(path)]
    sources = [PurePosixPath(path) for path in changed if not is_test_file(path)]
    stems = {x.parent.name if x.stem in ("__init__", "index") else x.stem for x in sources} - {""}
    packages = {source.parent for source in sources if source.suffix == ".go"}
    named = {*changed, *files_named(suggested)}
    found = {
        path
        for path in tests
        if path in named or _subject(path) in stems or PurePosixPath(path).parent in packages
    }
    if stems and len(tests) <= _MOST_READ:
        names = "|".join(map(re.escape, stems))
        imports = re.compile(rf"(?m)^.{{0,80}}\b(?:import|from|require)\b.{{0,200}}\b(?:{names})\b")
        importing = {path for path in tests if imports.search(_text(files, path))}
        found |= importing if len(importing) <= _MOST_RELATED else set()
    return sorted(found) if len(found) < len(tests) else []


def file_of(failure: TestFailure) -> str | None:
    """The file that holds a failed test."""
    first = re.split("::| > ", failure.test)[0]
    return first if is_test_file(first) else failure.file


def own_name(failure: TestFailure) -> str:
    """Without its file, its groups and its parameters."""
    name = re.split("::| > | \u203a ", re.sub(r"\[.*\]$", "", failure.test))[-1]
    return re.sub(r"^(\w+) \([\w.]+\).*|^(Test\w+)/.*", r"\1\2", name)


def source_of(failure: TestFailure, files: ProjectFiles) -> str | None:
    """A failed test's lines, as `path:first-last`."""
    if (path := file_of(failure)) is None:
        return None
    lines, name = _text(files, path).split("\n"), re.escape(own_name(failure))
    opening = re.compile(rf"""\b(?:def|func|fn) {name}\b|\(\s*['"`]{name}['"`]""")
    starts = [number for number, line in enumerate(lines) if opening.search(line)]
    at = (failure.line or 0) if failure.file == path else 0
    if owners := [re.escape(each) for each in failure.test.split("::")[1:-1]]:
        inside = (n for n, line in enumerate(lines) if re.match(rf"\s*class {owners[-1]}\b", line))
        at = at or next((start + 1 for n in inside for start in starts if start > n), 0)
    if not (starts := [each for each in starts if each < at][-1:] or starts[:1]):
        return (
            f"{path}:{max(at - 5, 1)}-{min(at + 2, len(lines))}" if at and lines != [""] else None
        )
    first, depth = starts[0], len(lines[starts[0]]) - len(lines[starts[0]].lstrip())
    last = first
    for number, line in enumerate(lines[first + 1 : first + _LONGEST_TEST], first + 1):
        is_inside = line[: depth + 1].isspace() or line[depth:].startswith((")", "}"))
        if line.strip() and not is_inside:
            break
        last = number if line.strip() else last
        if line[depth:].startswith("}"):
            break
    while first and lines[first - 1].lstrip().startswith("@"):
        first -= 1
    return f"{path}:{first + 1}-{last + 1}"


def _subject(path: str) -> str:
    return re.sub(r"^(?:unit)?test_|_test$|\.(?:test|spec)$", "", PurePosixPath(path).stem)


def _text(files: ProjectFiles, path: str) -> str:
    with suppress(NovaError):
        return files.source_text(path) or ""
    return ""
