"""The tools that a command may read outside the project, and none of the logins kept beside them.

They are found from Nova's own environment. A command can rewrite the project, so no link or
setting there leads to anything here.
"""

# ruff: noqa: SIM905

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_IN_HOME = """
.local/lib .local/pipx/venvs .local/share/pipx/venvs .local/share/uv/python .local/share/uv/tools
.virtualenvs .local/share/virtualenvs .local/share/hatch/env .local/share/pypoetry/venv
.cache/pypoetry/virtualenvs .conda/envs miniconda3 anaconda3 miniforge3 .rye/py .python-version
.volta/tools .local/share/fnm .fnm .nodenv/versions .nodenv/libexec .bun/bin .deno/bin
.cache/node/corepack .cache/ms-playwright .local/share/pnpm
.asdf/installs .asdf/plugins .asdf/lib .asdf/bin .tool-versions .local/share/mise/installs
.rbenv/versions .rbenv/libexec .sdkman/candidates sdk .nix-profile .config/git/ignore
""".split()
_BY_VARIABLE = {
    "PYENV_ROOT": (".pyenv", [""]),
    "NVM_DIR": (".nvm", ["versions"]),
    "RUSTUP_HOME": (".rustup", [""]),
    "CARGO_HOME": (".cargo", ["bin", "registry", "git"]),
    "GOPATH": ("go", ["bin", "pkg"]),
}
"""Each with its usual place in the home folder, and the parts of it that are needed."""
_NAMING_A_TOOL = "GOROOT GOMODCACHE JAVA_HOME VIRTUAL_ENV CONDA_PREFIX NODE_PATH".split()
_BESIDE_BIN = ("lib", "lib64", "libexec", "include")
_MARKS_OF_A_PREFIX = ("pyvenv.cfg", "conda-meta", "pkg/tool")
_LOGIN = re.compile(rb"(?i)token|passw|secret|://[^/\s]+@")
_WINDOWS_DRIVE = re.compile(r"/mnt/[a-z](/|$)")


def toolchains(project: Path) -> list[Path]:
    """Each as it is named and as it really lies, outermost first."""
    home, found = Path.home(), set[Path]()
    for path in {*_candidates(home)}:
        if path.is_absolute() and not path.is_relative_to(project) and os.path.exists(path):
            spellings = {Path(os.path.normpath(path)), Path(os.path.realpath(path))}
            if not any(_is_too_much(each, home, project) for each in spellings):
                found |= spellings
    return sorted(found)


def _is_too_much(path: Path, home: Path, project: Path) -> bool:
    holds_home = home.is_relative_to(path) or home.resolve().is_relative_to(path)
    return holds_home or path.is_relative_to(project) or path == Path("/tmp")


def _candidates(home: Path) -> Iterator[Path]:
    yield from (home / name for name in _IN_HOME)
    for variable, (usual, parts) in _BY_VARIABLE.items():
        yield from (top / part for top in _listed(variable) or [home / usual] for part in parts)
    for variable in _NAMING_A_TOOL:
        yield from _listed(variable)
    for folder in _listed("PATH"):
        if not _WINDOWS_DRIVE.match(str(folder)):
            yield from _installation(folder, home)
    cargo = Path(os.environ.get("CARGO_HOME") or home / ".cargo")
    for settings in (cargo / "config.toml", cargo / "config", home / ".config/go/env"):
        with suppress(OSError):
            if not _LOGIN.search(settings.read_bytes()):
                yield settings


def _installation(folder: Path, home: Path) -> Iterator[Path]:
    """A folder of programs, with the libraries that belong to it."""
    yield folder
    if folder.name == "bin" and (prefix := folder.parent) != home:
        if any(os.path.exists(prefix / mark) for mark in _MARKS_OF_A_PREFIX):
            yield prefix
        yield from (prefix / name for name in _BESIDE_BIN)


def _listed(variable: str) -> list[Path]:
    return [Path(each) for each in os.environ.get(variable, "").split(os.pathsep) if each]
