"""Hatchling, with one hook that tells pip in which folders Nova's other distributions are.

None of them is on a package index. pip chooses what to install from the metadata that this hook
prepares, and builds the wheels afterwards, so the wheels hold names and no path. uv needs no hook:
it reads `tool.uv.sources`.
"""

import re
from pathlib import Path
from zipfile import ZipFile

from hatchling.build import *  # noqa: F403
from hatchling.build import build_wheel

ROOT = Path(__file__).parents[1]


def _with_folder(requirement: re.Match[str]) -> str:
    name = requirement[1]
    # A plugin joins the core that the user has chosen, which may be a wheel or editable.
    if name == "nova-core" and not ROOT.samefile("."):
        return requirement[0]
    folder = name.replace("-", "_")
    (path,) = [*ROOT.glob(folder), *ROOT.glob(f"plugins/{folder}")]
    return f"Requires-Dist: {name} @ {path.as_uri()}"


def prepare_metadata_for_build_wheel(  # type: ignore[no-redef]
    metadata_directory: str, config_settings: object = None
) -> str:
    with ZipFile(Path(metadata_directory, build_wheel(metadata_directory))) as wheel:
        (member,) = [name for name in wheel.namelist() if name.endswith(".dist-info/METADATA")]
        metadata = Path(wheel.extract(member, metadata_directory))
    text = re.sub(r"(?m)^Requires-Dist: (nova-[\w-]+).*", _with_folder, metadata.read_text("utf-8"))
    metadata.write_text(text, "utf-8")
    return metadata.parent.name


prepare_metadata_for_build_editable = prepare_metadata_for_build_wheel
