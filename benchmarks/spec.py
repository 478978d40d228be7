"""`nova spec impact`, `matrix` and `tasks` on 5,000 requirements, as whole commands.

The baseline is the same command on 5 requirements, which is nearly all start-up.
"""

import json
import os
import tempfile
import time
from pathlib import Path

from nova_core.testing import Sandbox
from nova_spec.contracts import Contracts, Kind, Options

LARGE, SMALL, ROUNDS, TARGET = 5000, 5, 5, 1.0
COMMANDS = (
    "impact requirements",
    "impact REQ-003",
    "matrix",
    "matrix --format csv",
    "matrix --format mermaid",
    "tasks",
)
_RUN = "run request.yaml --provider mock --max-messages 0"
_SENTENCE = "The program keeps this figure exact, and says so plainly when it cannot."


def _document(contracts: Contracts, kind: Kind, size: int) -> str:
    """One FS and one TS for each requirement, and an entry of the other kinds for every ten."""
    sections = dict.fromkeys(contracts.sections(kind), _SENTENCE)
    if "Budget" in sections:
        sections["Budget"] = f"Total: {size} person-days"
    if items := kind.items:
        step = 1 if items.prefix in ("REQ", "FS", "TS") else 10
        above = "TS" if items.traces else items.covers_all if items.must_trace else None
        lines = []
        for number, first in enumerate(range(1, size + 1, step), 1):
            lines.append(f"\n### {items.prefix}-{number:03}: Keep figure {number} exact")
            if above:
                covered = range(first, min(first + step, size + 1))
                lines.append(f"- Covers: {', '.join(f'{above}-{each:03}' for each in covered)}")
            lines += [f"- {f}: {items.choices.get(f, [_SENTENCE])[0]}" for f in items.fields]
        sections[items.section] = "\n".join(lines)
    body = "".join(f"\n## {name}\n{text}\n" for name, text in sections.items())
    return f"# {kind.title}\n{body}"


def _nova(box: Sandbox, command: str, status: int = 0) -> str:
    done = box.run("spec", *command.split())
    if done.status != status:
        raise SystemExit(f"nova spec {command} ended with {done.status}:\n{done.stderr}")
    return done.stdout


def _project(folder: Path, size: int) -> Sandbox:
    """Taken through both checkpoints by the real commands, so the guards have passed it."""
    box, contracts = Sandbox(folder), Contracts(Options())
    # An installed Nova has its bytecode, whatever this shell says.
    box.env |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder.parent / "pyc")}
    box.write({"request.yaml": "title: Large\ndescription: Many figures.\n"})
    # Given as files, since no chat could send documents of this size.
    for checkpoint in contracts.checkpoints:
        for agent in checkpoint.agents:
            _nova(box, _RUN, 3)
            for kind in contracts.agents[agent].outputs:
                box.write({"document.md": _document(contracts, kind, size)})
                _nova(box, f"amend {kind.id} --file document.md")
        _nova(box, _RUN, 3)
        _nova(box, "approve")
    rows = json.loads(_nova(box, "matrix --json"))
    if len(rows) != size or any(row["gaps"] for row in rows):
        raise SystemExit("The matrix is incomplete.")
    return box


def _best(box: Sandbox, command: str) -> tuple[float, float]:
    """The least wall time and the least CPU time. Windows reports no CPU time for children."""
    samples = []
    for _ in range(ROUNDS):
        cpu, wall = sum(os.times()[2:4]), time.perf_counter()
        _nova(box, command)
        samples.append((time.perf_counter() - wall, sum(os.times()[2:4]) - cpu))
    return min(each[0] for each in samples), min(each[1] for each in samples)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (_project(Path(folder, str(size)), size) for size in (SMALL, LARGE))
        print(f"{LARGE:,} requirements, best of {ROUNDS}; target: under {TARGET:.0f} s")
        for command in COMMANDS:
            (base, base_cpu), (wall, cpu) = _best(small, command), _best(large, command)
            print(
                f"{command:24} {wall:.2f} s (CPU {cpu:.2f} s), {wall / TARGET:.2f} of the target;"
                f" {wall / base:.1f} times the {base:.2f} s (CPU {base_cpu:.2f} s) of {SMALL}"
            )


if __name__ == "__main__":
    main()
