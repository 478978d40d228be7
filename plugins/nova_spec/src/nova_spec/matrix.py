"""The traceability matrix, as Markdown, CSV, a Mermaid graph or JSON."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable
from typing import Any

from nova_core.api import markdown_text
from nova_spec.contracts import MATRIX
from nova_spec.registry.registry import NOVA, Registry
from nova_spec.trace import Delivery, Row, Trace

_COLUMNS = ("Requirement", "Title", "Priority", "State", "Specification", "Architecture", "Gaps")
# Where a spreadsheet may start a cell: it splits at `;` or a tab in many countries.
_FORMULA = re.compile('(?<![^;\t])(?=\\s*"?[=+\\-@\uff1d\uff0b\uff0d\uff20])')


def record(registry: Registry) -> None:
    """Keep the documents' part of the matrix in the registry, as a derived artifact."""
    rows = [_cells(row)[: len(_COLUMNS)] for row in Trace(registry).rows(with_patches=False)]
    registry.record(MATRIX, _table(_COLUMNS, rows), NOVA, "Derived")


def as_markdown(trace: Trace) -> str:
    return _table((*_COLUMNS, "Patch", "Files", "Tests"), _all_cells(trace))


def as_csv(trace: Trace) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    # Programs read these names, so a patch has the one that it has in the JSON.
    writer.writerow((*_COLUMNS, "Operation", "Files", "Tests"))
    writer.writerows(
        [cell and _FORMULA.sub("'", cell) for cell in row] for row in _all_cells(trace)
    )
    return output.getvalue()


def as_mermaid(trace: Trace) -> str:
    shown: dict[str, None] = {}
    extras: list[str] = []
    for row in trace.rows():
        name = row.requirement.id
        shown |= dict.fromkeys([name, *row.specifications, *row.architecture])
        if row.gaps:
            extras.append(f'  {_key(name)} -.-> {_key(name)}_gap["{_gaps(row)}"]:::gap')
        for number, each in enumerate(row.deliveries):
            label = _label(" / ".join(filter(None, _patch_cells([each]))))
            extras.append(f'  {_key(name)} ==> {_key(name)}_patch{number}["{label}"]')
    nodes = [trace.nodes[name] for name in shown]
    lines = ["flowchart LR", "  classDef gap stroke:#c00,stroke-dasharray:4"]
    lines += [f'  {_key(node.id)}["{_label(f"{node.id}: {node.title}")}"]' for node in nodes]
    for node in nodes:
        lines += [f"  {_key(up)} --> {_key(node.id)}" for up in node.covers.split() if up in shown]
    return "\n".join([*lines, *extras]) + "\n"


def as_json(trace: Trace) -> str:
    rows = [
        {
            "requirement": row.requirement.id,
            "title": row.requirement.title,
            "priority": row.requirement.priority,
            "state": row.state,
            "specifications": row.specifications,
            "architecture": row.architecture,
            "gaps": row.gaps,
            "implementations": [_delivery(each) for each in row.deliveries],
        }
        for row in trace.rows()
    ]
    return json.dumps(rows) + "\n"


FORMATS: dict[str, Callable[[Trace], str]] = {
    "markdown": as_markdown,
    "csv": as_csv,
    "mermaid": as_mermaid,
    "json": as_json,
}


def _delivery(delivery: Delivery) -> dict[str, Any]:
    patch = delivery.patch
    return {
        "operation": patch.id if patch else None,
        "status": _status(delivery),
        "files": patch.paths if patch else [],
        "tests": _tests(delivery),
        "outdated": delivery.outdated,
        "changedFiles": delivery.drift.paths,
    }


def _status(delivery: Delivery) -> str:
    if delivery.drift.paths:
        return delivery.drift.verdict.upper()
    if delivery.patch:
        return delivery.patch.status
    return "no patch" if delivery.finished else "under way"


def _tests(delivery: Delivery) -> str:
    """A result says nothing of code that has changed since, or was taken back."""
    if not (patch := delivery.patch):
        return ""
    is_stale = delivery.drift.paths or patch.status == "UNDONE"
    return "stale" if is_stale and patch.tests != "not run" else patch.tests


def _gaps(row: Row) -> str:
    return f"GAP: no {', no '.join(row.gaps)}" if row.gaps else ""


def _patch_cells(deliveries: list[Delivery]) -> list[str]:
    def describe(each: Delivery) -> str:
        name = f"{each.patch.id} " if each.patch else ""
        where = f" in {' and '.join(each.drift.paths)}" if each.drift.paths else ""
        pending = " (amendment pending)" if each.unsettled else ""
        remark = " (outdated: amended since)" if each.outdated else pending
        return name + _status(each) + where + remark

    paths = (path for each in deliveries if each.patch for path in each.patch.paths)
    tests = filter(None, map(_tests, deliveries))
    return [", ".join(each) for each in (map(describe, deliveries), dict.fromkeys(paths), tests)]


def _cells(row: Row) -> list[str]:
    node, links = row.requirement, (row.specifications, row.architecture)
    known = [node.id, node.title, node.priority, row.state.label, *map(", ".join, links)]
    patches = _patch_cells(row.deliveries) if row.deliveries else ["", "", ""]
    return [*known, _gaps(row), *patches]


def _all_cells(trace: Trace) -> list[list[str]]:
    rows = [_cells(row) for row in trace.rows()]
    for name in trace.dropped():
        patches = _patch_cells(trace.deliveries(name))
        rows.append([name, "", "", "removed", "", "", "GAP: no requirement", *patches])
    return rows


def _table(columns: tuple[str, ...], rows: Iterable[list[str]]) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(map(markdown_text, cells))} |"

    lines = [line(columns), "|" + "---|" * len(columns), *map(line, rows)]
    return "# Traceability matrix\n\n" + "\n".join(lines) + "\n"


def _key(entry: str) -> str:
    return entry.replace("-", "_")


def _label(text: str) -> str:
    return re.sub(r"[\"#<>&`%\\\x00-\x1f\x7f-\x9f]", lambda match: f"#{ord(match[0])};", text)
