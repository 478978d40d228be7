"""`nova check`."""

import re
import sys
from contextlib import suppress
from pathlib import Path

import click

from nova_core.api import (
    FileDiff,
    NovaError,
    UsageError,
    Workspace,
    decode_text,
    json_option,
    pass_workspace,
    read_patch,
    read_text,
    show_json,
)
from nova_review.check.report import assess

_EXIT = {"allow": 0, "warn": 0, "needs_human": 3, "block": 1}
_MOST_BYTES = 16 * 1024 * 1024
_NUMBERED_HUNK = re.compile(r"^@@ -\d+(?:,\d+)? \+\d+(?:,\d+)? @@", re.MULTILINE)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_COLOURED_HUNK = re.compile(rf"^{_COLOUR.pattern}@@ -", re.MULTILINE)


@click.command()
@click.argument("patch_id", metavar="[ID]", required=False)
@click.option("--patch", "source", metavar="FILE", help="A diff or a chat reply; - for stdin.")
@json_option
@pass_workspace()
def check(workspace: Workspace, patch_id: str | None, source: str | None, as_json: bool) -> None:
    """Read a patch for risks, with no model: by default the latest prepared or applied one.

    Exit status: 0 for allow and warn, 3 for needs_human, 1 for block.
    """
    if patch_id and source:
        raise UsageError("Give a patch's ID or --patch FILE, not both.")
    if source:
        files = _from_file(workspace, source)
    else:
        files = read_patch(workspace.diff(patch_id or _latest(workspace)))
    report = assess(files, workspace.find_secrets)
    if as_json:
        show_json(workspace.person, report.to_json())
    else:
        for risk in report.findings:
            workspace.person.show(f"{risk.level:<12}{risk} [{risk.tag}]")
        workspace.person.show(f"Verdict: {report.verdict}")
    raise click.exceptions.Exit(_EXIT[report.verdict])


def _latest(workspace: Workspace) -> str:
    live = [each for each in workspace.operations() if each.status not in ("REJECTED", "UNDONE")]
    if not live:
        raise NovaError("No patch is prepared or applied. Name a file with --patch FILE.")
    return live[-1].id


def _from_file(workspace: Workspace, source: str) -> list[FileDiff]:
    text = _piped() if source == "-" else read_text(Path(source), _MOST_BYTES)
    if _COLOURED_HUNK.search(text):  # Git with color.ui = always
        text = _COLOUR.sub("", text)
    # A diff with line numbers is read as it stands: it may be applied already, in whole or part.
    if text.strip() and not _NUMBERED_HUNK.search(text):
        with suppress(NovaError):
            return read_patch(workspace.render(text))
    if not (files := read_patch(text)) and text.strip():
        name = "Standard input" if source == "-" else source
        raise NovaError(f"{name} holds no patch. Give a unified diff, or a chat reply with one.")
    return files


def _piped() -> str:
    data = sys.stdin.buffer.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise NovaError(f"The patch is larger than {_MOST_BYTES:,} bytes. Check it in parts.")
    return decode_text(data)
