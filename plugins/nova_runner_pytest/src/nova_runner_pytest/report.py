"""Reading pytest's JUnit report."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from nova_core.api import TestFailure

_MESSAGE_LINES = 20
_MESSAGE_CHARACTERS = 2000
_PLACE = re.compile(r'^(?:E? *File "(.+)", line (\d+)|(\S.*?\.py):(\d+):)', re.MULTILINE)


@dataclass(frozen=True)
class Report:
    passed: int
    failures: tuple[TestFailure, ...]


def read_report(path: Path, folder: Path) -> Report | None:
    """None if pytest didn't get to finish the report."""
    passed, failures = 0, []
    try:
        for _, case in ElementTree.iterparse(path):
            if case.tag == "testcase":
                faults = [child for child in case if child.tag in ("failure", "error")]
                failures += [_failure(case, fault, folder) for fault in faults]
                # An interrupted run leaves a case without a name.
                passed += "name" in case.attrib and not faults and case.find("skipped") is None
                case.clear()
    except (OSError, ElementTree.ParseError, ValueError, LookupError):
        return None
    return Report(passed, tuple(failures))


def _failure(case: ElementTree.Element, fault: ElementTree.Element, folder: Path) -> TestFailure:
    trace, message = fault.text or "", fault.get("message", "")
    if message in ("", "collection failure"):
        message = "\n".join(re.findall(r"(?m)^E {1,3}(.*)", trace)) or trace or message
    line = case.get("line", "")
    places = [(case.get("file", ""), int(line) + 1 if line.isdecimal() else None)]
    places += [(m[1] or m[3], int(m[2] or m[4])) for m in _PLACE.finditer(trace)]
    ours = ((name, number) for file, number in reversed(places) if (name := _own(file, folder)))
    return TestFailure(_node_id(case), _shorten(message), *next(ours, (None, None)))


def _node_id(case: ElementTree.Element) -> str:
    """`file::Class::test`, which pytest accepts as an argument."""
    file, owner = case.get("file", "").replace("\\", "/"), case.get("classname", "")
    module, name = file.removesuffix(".py").replace("/", "."), case.get("name", "")
    if not owner:
        return file or name
    if not file or not f"{owner}.".startswith(f"{module}."):
        return f"{owner}::{name}"
    return "::".join([file, *owner.removeprefix(module).split(".")[1:], name])


def _own(file: str, folder: Path) -> str | None:
    """The relative path of a file that belongs to the project and not to a library."""
    path, root = Path(os.path.realpath(folder / file)), folder.resolve()
    if os.path.isfile(path) and path.is_relative_to(root) and "site-packages" not in path.parts:
        return path.relative_to(root).as_posix()
    return None


def _shorten(message: str) -> str:
    """Cut between lines only: half a secret would pass the detectors."""
    lines = message.strip().split("\n")
    kept = lines[:_MESSAGE_LINES]
    while sum(map(len, kept)) > _MESSAGE_CHARACTERS:
        kept.pop()
    return "\n".join(kept if kept == lines else [*kept, "[... see the full output ...]"])
