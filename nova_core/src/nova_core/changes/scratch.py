"""A throwaway copy of the project's visible files, in which tests can run on other contents."""

import os
import shutil
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from nova_core.project.files import ProjectFiles
from nova_core.system.files import long_path, scratch_folder


@contextmanager
def scratch_copy(files: ProjectFiles, contents: Mapping[str, bytes | None]) -> Iterator[Path]:
    """With these contents in place of the files' own, where None leaves a file out."""
    with scratch_folder() as scratch:
        for path in files.paths():
            copy = long_path(scratch / path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):
                shutil.copy(files.protected(path), copy)
            if copy.name == "package.json":
                _lend_packages(files.root, files.protected(path).parent, copy.parent)
        for path, data in contents.items():
            copy = long_path(scratch / path)
            if copy.is_file():
                copy.chmod(copy.stat().st_mode | stat.S_IWUSR)  # the original may be read-only
            if data is None:
                copy.unlink(missing_ok=True)
            else:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(data)
        yield scratch


def import_roots(scratch: Path, paths: Mapping[str, bytes | None]) -> dict[str, str]:
    """A PYTHONPATH by which the copy's changed packages win over any install of the original."""
    roots = [scratch / "src"] * (scratch / "src").is_dir()
    for path in (each for each in paths if each.endswith(".py")):
        packages = [
            each for each in Path(path).parents if (scratch / each / "__init__.py").exists()
        ]
        roots.append((scratch / packages[-1]).parent if packages else (scratch / path).parent)
    entries = [*dict.fromkeys(map(str, roots)), os.environ.get("PYTHONPATH", "")]
    return {"PYTHONPATH": os.pathsep.join(filter(None, entries))} if roots else {}


def _lend_packages(root: Path, folder: Path, copy: Path) -> None:
    """Not where they lead back to the project's own code, as in a workspace."""
    packages = folder / "node_modules"
    installed = (each.resolve() for pattern in ("*", "@*/*") for each in packages.glob(pattern))
    is_own = (x.is_relative_to(root) and "node_modules" not in x.parts for x in installed)
    if packages.is_dir() and not any(is_own):
        with suppress(OSError):
            if sys.platform == "win32":
                import _winapi  # a symbolic link would need an administrator

                _winapi.CreateJunction(str(packages), str(copy / packages.name))
            else:
                (copy / packages.name).symlink_to(packages)
