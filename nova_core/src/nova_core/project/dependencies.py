"""Where a project's dependencies lie, and which package a path there belongs to."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from nova_core.config.outer import outer_folders
from nova_core.project.files import ProjectFiles

SITE_PACKAGES = "site-packages"
_HOLDERS = ("node_modules", SITE_PACKAGES, "dist-packages", "vendor", "bower_components")
_IN_SITE_PACKAGES = re.compile(rf"(?:^|/){SITE_PACKAGES}(?:/|$)")
_GO_MODULE_DEPTH = 3  # host, owner, name


def dependency_folders(files: ProjectFiles) -> dict[str, Path]:
    """Those that a model can't see, by the names that it is told. The outermost come first."""
    found, root = {}, files.root
    for name in sorted(files.listing().hidden_folders, key=lambda each: (each.count("/"), each)):
        if (root / name).name in _HOLDERS:
            found[name] = root / name
        elif (root / name / "pyvenv.cfg").is_file() or (root / name / "conda-meta").is_dir():
            found |= {f"{x.relative_to(root).as_posix()}/": x for x in _site_packages(root / name)}
    found = {name: place for name, place in found.items() if not files.is_private(f"{name}file")}
    for folder in (root, *reversed(outer_folders(root))):  # a link, or a monorepo's shared one
        if (folder / "node_modules").is_dir():
            found.setdefault("node_modules/", folder / "node_modules")
    active = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    has_own = any(SITE_PACKAGES in name for name in found)
    if active and not has_own and any(path.endswith(".py") for path in files.paths()):
        found |= {f"{SITE_PACKAGES}/": each for each in _site_packages(Path(active))}
    return found


def place_of(name: str, files: ProjectFiles) -> Path:
    """Where a name leads. A model can't know the Python version, or where packages are hoisted."""
    place = Path(os.path.normpath(files.root / os.path.expanduser(name)))
    if os.path.lexists(place) or ".." in name.split("/"):
        return place
    if match := _IN_SITE_PACKAGES.search(name):
        holder, rest = SITE_PACKAGES, name[match.end() :]
    elif name.startswith("node_modules/"):
        holder, rest = "node_modules", name.removeprefix("node_modules/")
    else:
        return place
    start = rest.lstrip("/").partition("/")[0]
    holders = (each for each in dependency_folders(files).values() if each.name == holder)
    if os.path.lexists(files.root / name.removesuffix(rest) / start):
        return place
    return next((x / rest.lstrip("/") for x in holders if os.path.lexists(x / start)), place)


def holder_of(place: Path) -> Path | None:
    """The folder of packages at or above a place. A package's own `vendor/` is part of it."""
    holders = [each for each in (place, *place.parents) if each.name in _HOLDERS]
    return next(
        (each for each in holders if each.name != "vendor"), holders[-1] if holders else None
    )


def package_of(place: Path) -> Path | None:
    """A folder, or the one file of a small Python package."""
    if (holder := holder_of(place)) is None or not (steps := place.relative_to(holder).parts):
        return None
    depth = 2 if steps[0].startswith("@") or (holder / "composer").is_dir() else 1
    if holder.name == "vendor" and "." in steps[0] and (holder / "modules.txt").is_file():
        depth = min(_GO_MODULE_DEPTH, len(steps) - (not place.is_dir()))
    is_named = 0 < depth <= len(steps) and not steps[0].startswith(".")
    return holder.joinpath(*steps[:depth]) if is_named else None


def _site_packages(environment: Path) -> Iterator[Path]:
    for pattern in (f"lib/*/{SITE_PACKAGES}", f"Lib/{SITE_PACKAGES}"):
        yield from sorted(environment.glob(pattern))[-1:]
