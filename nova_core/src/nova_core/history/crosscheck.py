"""A second opinion from Git on the diff that Nova is about to show."""

from collections.abc import Sequence

from nova_core.errors import PatchRefused
from nova_core.patching.changes import FileChange
from nova_core.patching.render import diff_text
from nova_core.system.files import long_path, scratch_folder
from nova_core.system.git import run_git
from nova_core.system.process import find_program


def check_with_git(diff: str, changes: Sequence[FileChange]) -> None:
    """Run `git apply --check` on decoded copies, away from any repository and its settings."""
    if not find_program("git"):
        return
    with scratch_folder() as scratch:
        folder = scratch / "copy"
        folder.mkdir()
        for change in changes:
            if change.before is not None:
                copy = long_path(folder / change.path)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(diff_text(change.before).encode())
        arguments = ["apply", "--check", "--whitespace=nowarn", "-"]
        result = run_git(arguments, folder, stdin=diff.encode())
    if result.status != 0:
        cause = result.stderr.strip().splitlines()[-1:] or ["no answer"]
        raise PatchRefused(f"`git apply --check` refuses this change ({cause[0]}).")
