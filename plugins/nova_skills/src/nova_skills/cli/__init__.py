"""`nova skill`. What only one command needs is imported by that command."""

import click

from nova_skills.cli import library, marking, running, sharing

skill = click.Group(
    "skill",
    [*library.COMMANDS, *marking.COMMANDS, *running.COMMANDS, *sharing.COMMANDS],
    help="Run Markdown pages as skills, and share them.",
)
