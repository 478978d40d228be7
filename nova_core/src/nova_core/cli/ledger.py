"""`sent` and `usage`: two views of the ledger."""

import re
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

import click

from nova_core.api.options import pass_app
from nova_core.app.parts import App
from nova_core.cli.reporting import json_option, local_time, show_json, show_table
from nova_core.errors import NovaError, UsageError
from nova_core.outbound.ledger import Ledger, LedgerEntry
from nova_core.system.display import counted, one_line
from nova_core.system.records import now

since_option = click.option("--since", metavar="WHEN", help="Such as 5h, 7d, 2w or 2026-01-31.")
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def _entries(app: App, since: str | None) -> list[LedgerEntry]:
    entries = Ledger(app.state).entries()
    if since is None:
        return entries
    try:
        span = re.fullmatch(r"(\d+) ?([mhdw])", since.lower())
        start = now() - timedelta(**{_UNITS[span[2]]: int(span[1])}) if span else None
        start = start or datetime.fromisoformat(since).astimezone()
    except (ValueError, OverflowError, OSError):
        raise UsageError(f"--since takes 30m, 5h, 7d, 2w or a date, not {since!r}.") from None
    return [entry for entry in entries if entry.time.astimezone() >= start]


@click.command()
@since_option
@json_option
@pass_app()
def sent(app: App, since: str | None, as_json: bool) -> None:
    entries = _entries(app, since)
    if as_json:
        show_json(app.person, [entry.to_record() for entry in entries])
        return
    lines = []
    for entry in entries:
        size = counted(entry.characters, "character")
        lines.append(f"{local_time(entry.time)}  {entry.provider}  {size}  {entry.task}")
        if not entry.delivered:
            lines.append("    No model had it, but the provider may have.")
        for source in entry.sources:
            span = ":{}-{}".format(*source.lines) if source.lines else ""
            name = f"{source.path or source.kind}{span}"
            lines.append(f"    {source.sha256[:12]} {source.characters:>7,}  {name}")
    app.person.show("\n".join(lines) or "Nothing has been sent.")


@click.command()
@since_option
@json_option
@pass_app()
def usage(app: App, since: str | None, as_json: bool) -> None:
    show_usage(app, since, as_json)


def show_usage(app: App, since: str | None, as_json: bool = False) -> None:
    entries = [entry for entry in _entries(app, since or None) if entry.delivered]
    by_provider = _totals(entries, "provider", lambda entry: entry.provider)
    by_task = _totals(entries, "task", lambda entry: entry.task)
    if as_json:
        show_json(app.person, _total(entries) | {"providers": by_provider, "tasks": by_task})
        return

    def row(totals: dict[str, Any], name: str) -> tuple[str, ...]:
        return f"{totals['messages']:,}", f"{totals['characters']:,}", name

    rows = [("Messages", "Characters", ""), row(_total(entries), "in all")]
    rows += [row(each, f"provider {each['provider']}") for each in by_provider]
    rows += [row(each, f"task {each['task']} {_title(app, each['task'])}") for each in by_task]
    show_table(app.person, rows)


def _total(entries: list[LedgerEntry]) -> dict[str, Any]:
    return {"messages": len(entries), "characters": sum(entry.characters for entry in entries)}


def _totals(
    entries: list[LedgerEntry], name: str, key: Callable[[LedgerEntry], str]
) -> list[dict[str, Any]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return [{name: value} | _total(group) for value, group in groups.items()]


def _title(app: App, task: str) -> str:
    try:
        return one_line(app.sessions.look_at(task).title, 40)
    except NovaError:  # a plugin's chat, which has a label and no session
        return ""
