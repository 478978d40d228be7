"""The environment variables of a command that Nova runs for the user or the model."""

import os
import sys
from collections.abc import Collection
from pathlib import Path

from nova_core.system.programs import nearest_environment, path_entries, scripts_folder

_FOR_ALL = {
    "NOVA_INSIDE_COMMAND": "1",
    # What a pager shows could not be sent.
    "PAGER": "cat",
    "GIT_PAGER": "cat",
    # A .pyc is trusted if size and second match, and a patch and its undo can keep both.
    "PYTHONDONTWRITEBYTECODE": "1",
    # Keeps stdout and stderr in order, and keeps what was printed before a timeout.
    "PYTHONUNBUFFERED": "1",
    "NODEFAULTCURRENTDIRECTORYINEXEPATH": "1",
}
_UNATTENDED = {
    "NO_COLOR": "1",
    "TERM": "dumb",
    "GIT_TERMINAL_PROMPT": "0",
    # Git takes ":" to mean that its own text stands. The others fail rather than wait.
    **dict.fromkeys(("GIT_EDITOR", "GIT_SEQUENCE_EDITOR"), ":"),
    **dict.fromkeys(("EDITOR", "VISUAL", "HGEDITOR", "SVN_EDITOR"), "false"),
}
_COLOUR_SWITCHES = ("FORCE_COLOR", "CLICOLOR_FORCE", "PY_COLORS")


def command_environment(
    folder: Path,
    project: Path,
    without: Collection[str] = (),
    inside: Path | None = None,
    *,
    attended: bool = False,
) -> dict[str, str]:
    """For a command run in `folder`, which is `project`, a folder of it, or a scratch copy.

    `inside` is the folder that the command works in, if it begins by going there.
    """
    left_out = {*without, *([] if attended else _COLOUR_SWITCHES)}
    env = {name: value for name, value in os.environ.items() if name not in left_out}
    env |= _FOR_ALL if attended else _FOR_ALL | _UNATTENDED
    if sys.platform == "win32":
        # In a pipe, Python writes the ANSI code page, and fails on what a console would show.
        env.setdefault("PYTHONIOENCODING", "utf-8")
    path = path_entries(env.get("PATH", os.defpath))
    if environment := nearest_environment(inside or folder, project):
        path.insert(0, str(scripts_folder(environment)))
        env["VIRTUAL_ENV"] = str(environment)
        env.pop("PYTHONHOME", None)
        if not folder.is_relative_to(project) and (
            sources := _editable_sources(environment, project)
        ):
            # An editable install would make the copy's tests import the original's code.
            copies = [str(folder.absolute() / source) for source in sources]
            env["PYTHONPATH"] = os.pathsep.join(filter(None, [*copies, env.get("PYTHONPATH")]))
    env["PATH"] = os.pathsep.join(path) or os.defpath.lstrip(".;")
    return env


def _editable_sources(environment: Path, project: Path) -> list[Path]:
    patterns = ("lib/*/site-packages/*.pth", "Lib/site-packages/*.pth")
    files = sorted(file for each in patterns for file in environment.glob(each) if file.is_file())
    lines = [line for file in files for line in file.read_text("utf-8", "replace").splitlines()]
    targets = [Path(os.path.realpath(line)) for line in lines if os.path.isabs(line)]
    root, installed = project.resolve(), environment.resolve()
    return [
        target.relative_to(root)
        for target in targets
        if target.is_relative_to(root) and not target.is_relative_to(installed)
    ]
