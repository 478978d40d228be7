"""What a model would otherwise guess of a project: its language's version, tests and Git state."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import filter as matching
from itertools import accumulate

from nova_core.changes.test_command import (
    declared_test_commands,
    first_to_test,
    implied_test_commands,
    names_in,
)
from nova_core.config.schema import TestCommand
from nova_core.errors import NovaError
from nova_core.project.files import ProjectFiles
from nova_core.system.display import one_line
from nova_core.system.git import Git
from nova_core.visibility.repository import find_top

_NUMBER = r"([<>=~^! ]*\d(?:[\d.*x]|[, |]{1,4}[<>=~^!]{0,2} ?\d){0,20})"
# What is versioned, the file that says so, and how. The first row that fits decides for each.
_VERSIONS = (
    ("Python", "pyproject.toml", rf"""(?m)^(?:requires-)?python *= *["']{_NUMBER}"""),
    ("Python", "setup.*", rf"""python_requires *= *["']?{_NUMBER}"""),
    ("Python", ".python-version", _NUMBER),
    ("Node.js", "package.json", rf'"node": *"{_NUMBER}'),
    ("Node.js", ".nvmrc", _NUMBER),
    ("TypeScript", "package.json", rf'"typescript": *"{_NUMBER}'),
    ("Go", "go.mod", rf"(?m)^go {_NUMBER}"),
    ("Rust", "Cargo.toml", rf'rust-version *= *"{_NUMBER}'),
    ("Rust edition", "Cargo.toml", rf'edition *= *"{_NUMBER}'),
    ("Java", "pom.xml", rf"<(?:java\.version|[\w.]*(?:release|source|src\.version))>{_NUMBER}"),
    ("Java", "build.gradle*", r"(?:sourceCompatibility|JavaLanguageVersion)\D{1,30}(\d[\d._]*)"),
    ("C++", "CMakeLists.txt", r"(?:CXX_STANDARD |cxx_std_)(\d\d)"),
    ("C", "CMakeLists.txt", r"(?:\b|_)(?:C_STANDARD |c_std_)(\d\d)"),
    (".NET", "*.??proj", r"<TargetFrameworks?>([\w.;-]{1,40})"),
    (".NET Framework", "*.??proj", rf"<TargetFrameworkVersion>v{_NUMBER}"),
    ("C#", "*.csproj", rf"<LangVersion>{_NUMBER}"),
    ("PHP", "composer.json", rf'"php": *"{_NUMBER}'),
    ("Ruby", ".ruby-version", _NUMBER),
    ("Ruby", "*.gemspec", rf"""required_ruby_version *= *["']{_NUMBER}"""),
    ("Ruby", "Gemfile", rf"""(?m)^ruby ["']{_NUMBER}"""),
    ("Kotlin", "build.gradle*", rf"""kotlin\W{{1,2}}(?:jvm|android)\W+version ["']{_NUMBER}"""),
    ("Dart", "pubspec.yaml", rf"""sdk: *["']?{_NUMBER}"""),
    ("Swift", "Package.swift", rf"swift-tools-version:{_NUMBER}"),
    ("Elixir", "mix.exs", rf'elixir: *"{_NUMBER}'),
)
_TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
_CMAKE = "CMakeLists.txt"
_CTEST = re.compile(r"(?i)\benable_testing *\(|\binclude *\( *CTest")
_GIT_SECONDS = 5
_MOST_NAMED = 8


def facts(files: ProjectFiles, tests: Sequence[str | TestCommand], near: Sequence[str]) -> str:
    """`near` are the files that the message holds, the likeliest first."""
    commands = [x if isinstance(x, str) else " ".join([x.command, *x.args]) for x in tests]
    sentences = [
        ", ".join(f"{name} {number}" for name, number in _versions(files, near).items()),
        _tests(files, "`, then `".join(commands), near),
        *_git_state(files, near),
    ]
    return " ".join(f"{each}." for each in sentences if each)


def _folders(near: Sequence[str]) -> list[str]:
    """From the root down to the likeliest file's, which may lie in one package of several."""
    parts = near[0].split("/")[:-1] if near else []
    return list(accumulate((f"{part}/" for part in parts), initial=""))


def _tests(files: ProjectFiles, configured: str, near: Sequence[str]) -> str:
    if configured:
        return f"Tests: `{one_line(configured, 200)}`"
    places: dict[str, str] = {}
    for folder in _folders(near):
        for command in declared_test_commands(files, folder):
            places.setdefault(command, folder and f" in {one_line(folder, 80)}")
    # `ctest` builds nothing, so it is not among the commands that Nova offers to run.
    with suppress(NovaError):
        if _CMAKE in files.paths() and _CTEST.search(files.source_text(_CMAKE) or ""):
            places["ctest"] = ", in the build folder, after a build"
    command = first_to_test(near[:1] or files.paths(), [*places, *implied_test_commands(files)])
    return command and f"Tests: `{command}`{places.get(command, '')}"


def _versions(files: ProjectFiles, near: Sequence[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for folder in reversed(_folders(near)):
        names = names_in(files, folder)
        for what, pattern, sign in _VERSIONS:
            for name in matching(names, pattern):
                with suppress(NovaError):
                    if match := re.search(sign, files.source_text(folder + name) or ""):
                        found.setdefault(what, match[1].strip().replace("_", "."))
    scripts = (x for x in near if x.endswith((*_TYPESCRIPT, *_JAVASCRIPT)) and ".d." not in x[-6:])
    if near and not next(scripts, "").endswith(_TYPESCRIPT):
        found.pop("TypeScript", None)  # JavaScript projects install it to check their declarations
    return found


def _git_state(files: ProjectFiles, near: Sequence[str]) -> Iterator[str]:
    """Only visible files are named, or counted."""
    if (top := find_top(files.root)) is None:
        return
    folder = "".join(f"{part}/" for part in files.root.relative_to(top).parts)
    options = ("--porcelain", "--branch", "--no-renames", "--no-ahead-behind")
    git = Git(top, personal=True, timeout=_GIT_SECONDS)
    try:
        head, *rows = git.entries("status", *options, "--ignore-submodules", "-unormal")
    except NovaError:  # The task can do without.
        return
    branch = head.removeprefix("## ").partition("...")[0]
    if branch.startswith("No commits yet"):
        yield "Git has no commits yet"
        return
    yield "Git is on no branch" if " " in branch else f"Git branch: {one_line(branch, 80)}"
    # Nova itself writes these two when it sets a project up.
    listed = {row[3:] for row in rows} - {f"{folder}.gitignore", f"{folder}.novaignore"}
    new_folders = tuple(name for name in listed if name.endswith("/"))
    changed = [
        x for x in files.paths() if folder + x in listed or (folder + x).startswith(new_folders)
    ]
    changed.sort(key=lambda path: path not in near)
    names = one_line(", ".join(changed[:_MOST_NAMED]), 240)
    more = f" and {len(changed) - _MOST_NAMED} more" if len(changed) > _MOST_NAMED else ""
    gone = sum("D" in row[:2] and files.shows(row[3 + len(folder) :], False) for row in rows)
    yield f"Uncommitted, and shown as on disk: {names}{more}" if changed else ""
    yield f"Deleted files, uncommitted: {gone}" if gone else ""
    yield "" if changed or gone else "All code is committed"
