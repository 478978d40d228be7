"""The command that runs a project's tests, as far as its files suggest one."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import filter as matching

from nova_core.errors import NovaError
from nova_core.project.files import ProjectFiles

# A file in the folder, what it must hold, and the command. Earlier rows win.
_SIGNS = (
    ("package.json", r'"test"\s*:\s*"(?!echo\b)', "npm test"),
    ("Cargo.toml", "", "cargo test"),
    ("go.mod", "", "go test ./..."),
    ("pom.xml", "", "mvn test"),
    ("build.gradle*", "", "gradle test"),
    ("*.sln*", "", "dotnet test"),
    ("*.??proj", r"(?i)\btest|IsTestProject|MSTest|[xn]unit", "dotnet test"),
    ("composer.json", "pestphp/pest", "php vendor/bin/pest"),
    ("phpunit.xml*", "", "php vendor/bin/phpunit"),
    (".rspec", "", "bundle exec rspec"),
    ("Gemfile", r"""gem ["']rspec""", "bundle exec rspec"),
    ("Rakefile", r"TestTask|task :?test\b|load_tasks", "bundle exec rake test"),
    ("mix.exs", "", "mix test"),
    ("pubspec.yaml", r"sdk: *flutter", "flutter test"),
    ("pubspec.yaml", "", "dart test"),
    ("Package.swift", "", "swift test"),
    ("build.sbt", "", "sbt test"),
    ("pytest.ini", "", "python -m pytest"),
    ("pyproject.toml", "pytest", "python -m pytest"),
    ("manage.py", "django", "python manage.py test"),
    ("Makefile", r"(?m)^test\s*:", "make test"),
    ("Makefile.am", r"(?m)^TESTS\s*\+?=", "make check"),
)
# A file that shows which program the project uses in place of the usual one.
_INSTEAD = {
    "npm": {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun run"},
    "mvn": {"mvnw": f".{os.sep}mvnw"},
    "gradle": {"gradlew": f".{os.sep}gradlew"},
}
# How a command begins, and the suffixes of the files that it tests.
_TESTED = {
    "p?npm|yarn|bun ": "js jsx mjs cjs ts tsx mts cts vue svelte",
    "cargo": "rs",
    "go": "go",
    r"\S*(mvn|gradle|sbt)": "java kt scala",
    "dotnet": "cs fs vb",
    "php": "php",
    "bundle": "rb",
    "mix": "ex exs",
    "flutter|dart": "dart",
    "swift": "swift",
    "python": "py",
    "ctest": "c cc cpp cxx h hpp",
}
_PYTHON_TEST = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$")


def usual_test_command(files: ProjectFiles) -> str | None:
    found = [*declared_test_commands(files, ""), *implied_test_commands(files)]
    return first_to_test(files.paths(), found) or None


def first_to_test(paths: Iterable[str], commands: list[str]) -> str:
    """Many a program has a `package.json` only for its pages, so the paths' language decides."""
    suffixes = Counter(path.rpartition(".")[2] for path in paths)
    counts = {runner: sum(suffixes[x] for x in own.split()) for runner, own in _TESTED.items()}
    others = [runner for runner in counts if counts[runner] < max(counts.values())]
    return min(commands, key=lambda x: any(re.match(other, x) for other in others), default="")


def implied_test_commands(files: ProjectFiles) -> list[str]:
    """By the names of the tests alone."""
    return ["python -m pytest"] if any(map(_PYTHON_TEST.search, files.paths())) else []


def declared_test_commands(files: ProjectFiles, folder: str) -> Iterator[str]:
    """To be run in `folder`, which is empty for the root and otherwise ends in a slash."""
    names = names_in(files, folder)
    for pattern, sign, command in _SIGNS:
        if any(re.search(sign, _text(files, folder + name)) for name in matching(names, pattern)):
            program, arguments = command.split(" ", 1)
            yield f"{next(_used_instead(files, folder, program), program)} {arguments}"


def _used_instead(files: ProjectFiles, folder: str, program: str) -> Iterator[str]:
    """A package shares the lock file or the wrapper of the workspace above it."""
    for up in range(folder.count("/") + 1):
        for name, other in _INSTEAD.get(program, {}).items():
            if (files.root / folder / ("../" * up) / name).exists():
                yield other.replace(".", os.sep.join([".."] * up) or ".")


def names_in(files: ProjectFiles, folder: str) -> list[str]:
    start = len(folder)
    return [x[start:] for x in files.paths() if "/" not in x[start:] and x.startswith(folder)]


def _text(files: ProjectFiles, path: str) -> str:
    with suppress(NovaError):
        return files.forms.source_text(path, files.read(path) or b"")
    return ""
