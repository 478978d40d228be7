"""What a person is shown: the brief at a checkpoint, and the next step."""

import difflib
import re
import sys
from collections import Counter

from nova_spec import checkpoints, questions
from nova_spec.agent import is_escalated
from nova_spec.contracts import ESTIMATE, REQUEST, REQUIREMENTS, Checkpoint
from nova_spec.documents import Document, gist
from nova_spec.exports import news
from nova_spec.registry.registry import HOW_TO_START, Registry
from nova_spec.registry.rows import Artifact
from nova_spec.registry.states import State
from nova_spec.trace import Trace

MAX_DIFF_LINES = 80
_LEADING_MARK = re.compile(r"^(\d*)(>|(?:[-*+.)]|#+)(?=\s))")
_LEVELS = {"low": 1, "medium": 2, "high": 3}


def next_step(registry: Registry) -> str:
    return registry.aimed(news.notice(registry) or _next_step(registry))


def _next_step(registry: Registry) -> str:
    if not registry.find(REQUEST):
        return HOW_TO_START
    if not registry.store.trusted:
        return "This registry is not yours. Nova acts on it only after `nova trust`."
    if edits := registry.store.edits():
        return (
            f"Edited outside Nova: {', '.join(edits)}. `nova spec amend ID` takes an edit as an"
            " amendment, and `nova spec restore ID` sets it aside."
        )
    if not (checkpoint := checkpoints.current(registry)):
        return (
            "All is validated. `nova spec tasks` lists the work, `nova spec implement next` takes"
            " it on, and `nova spec export DIR` shares it."
        )
    if questions.waiting(registry):
        return f"Questions wait for you. {questions.HOW_TO_ANSWER}"
    drafts = registry.among(registry.contracts.outputs, State.DRAFT)
    if any(is_escalated(registry, each) for each in drafts):
        return "A document is escalated: `nova spec run` gives the report and the ways out."
    redo = any(each.version for each in drafts)
    pending = "`nova spec regenerate` redoes the drafts." if redo else "Next: `nova spec run`."
    return {
        "open": f"{checkpoint.name} waits for you: `nova spec approve`, `reject`, or"
        " `amend --comment TEXT`. Then `nova spec run` goes on.",
        "rejected": "`nova spec amend --comment TEXT` says what to change, and"
        " `nova spec regenerate` has the documents reworked for the reason you gave.",
        "pending": pending,
    }[checkpoints.status(registry, checkpoint)]


def checkpoint_brief(registry: Registry, checkpoint: Checkpoint) -> str:
    lines = [f"# {checkpoint.name}: {checkpoint.subject}", "", *_bullets(_overview(registry))]
    approval = checkpoints.last_decision(registry, checkpoint, checkpoints.APPROVE)
    if approval and (changed := checkpoints.changed_since(registry, approval)):
        lines += ["", f"Changed since {approval.who} approved it: {' and '.join(changed)}."]
    waiting = registry.among(registry.contracts.reviewed_at(checkpoint), State.IN_REVIEW)
    return "\n\n".join(["\n".join(lines), *(brief(registry, each) for each in waiting)])


def summary(document: Document) -> list[str]:
    """Three to five lines. A summary of another length is mended here, not by a message."""
    points, kind = document.points("Summary")[:5], document.kind
    facts = [f"Derived from {', '.join(kind.sources)}.", f"Standard: {kind.standard}."]
    return [*points, *facts][: max(3, len(points))]


def brief(registry: Registry, artifact: Artifact) -> str:
    document = registry.document(artifact.id)
    parts = [f"## {document.kind.title} ({artifact.id} v{artifact.version})"]
    parts.append("\n".join(_bullets(summary(document))))
    for name in ("Assumptions", "Open points"):
        points = [each for each in document.points(name) if gist(each) != "none"]
        parts.append("\n".join([f"{name}:", *_bullets(points)]) if points else f"{name}: none.")
    parts += [_change(registry, artifact), guard_report(registry, artifact.id)]
    path = registry.store.file(artifact.id).as_posix().rpartition("/.nova_agents/")[2]
    path = f".nova_agents/{path}"
    if registry.is_preview:
        path = registry.exports[0].documents[artifact.id].path
    return "\n\n".join([*parts, f"Read it: `{path}`"])


def guard_report(registry: Registry, artifact: str) -> str:
    results = registry.results(artifact)
    verdicts = [f"{name} {'FAILED' if found else 'passed'}" for name, found in results.items()]
    head = f"Guards: {', '.join(verdicts) or 'not run yet'}."
    return "\n".join([head, *_bullets(registry.findings(artifact))])


def difference(old: str, new: str, old_name: str, new_name: str) -> str:
    lines = difflib.unified_diff(old.split("\n"), new.split("\n"), old_name, new_name, lineterm="")
    return "\n".join(lines)


def between(registry: Registry, artifact: str, old: int, new: int) -> str:
    texts = (registry.store.content(artifact, version) for version in (old, new))
    return difference(next(texts), next(texts), f"{artifact} v{old}", f"{artifact} v{new}")


def _change(registry: Registry, artifact: Artifact) -> str:
    if not artifact.seen:
        return "This is the first version that you see."
    if not (diff := between(registry, artifact.id, artifact.seen, artifact.version)):
        return f"Unchanged since v{artifact.seen}."
    lines = diff.split("\n")
    if len(lines) > MAX_DIFF_LINES:
        lines[MAX_DIFF_LINES:] = [
            registry.aimed(f"... the rest: nova spec show {artifact.id} --diff")
        ]
    fence = "`" * max([2, *map(len, re.findall("`+", diff))]) + "`"
    return "\n".join([f"Changes since v{artifact.seen}:", "", f"{fence}diff", *lines, fence])


def _bullets(points: list[str]) -> list[str]:
    # Only a screen renders the Markdown, and would take these marks for layout.
    if sys.stdout.isatty():
        points = [_LEADING_MARK.sub(r"\1\\\2", each) for each in points]
    return [f"- {each}" for each in points]


def _overview(registry: Registry) -> list[str]:
    """Scope, budget and risks, counted from the documents and not taken from a summary."""
    request, requirements = registry.document(REQUEST), registry.document(REQUIREMENTS)
    counts = Counter(entry.choice("Priority") for entry in requirements.entries)
    priorities = ", ".join(f"{count} {name}" for name, count in counts.items())
    asked = f" (the request allows {limit})" if (limit := request.section("Budget")) else ""
    risks = sorted(
        registry.document("framing.risks").entries,
        key=lambda e: -_LEVELS.get(e.choice("Likelihood"), 0) * _LEVELS.get(e.choice("Impact"), 0),
    )
    left_out = "; ".join(each.rstrip(".") for each in requirements.points("Out of scope"))
    lines = [
        f"Scope of {request.title}: {len(requirements.entries)} requirements ({priorities}).",
        f"Out of scope: {left_out}.",
        f"Budget: {registry.document(ESTIMATE).total}{asked}.",
        f"Main risks: {'; '.join(f'{risk.id} {risk.title}' for risk in risks[:3])}.",
    ]
    return [*lines, traceability(registry)] if registry.find("architecture.overview") else lines


def traceability(registry: Registry) -> str:
    rows = list(Trace(registry).rows(with_patches=False))
    whole = sum(not row.gaps for row in rows)
    return f"Traced down to the architecture: {whole:,} of {len(rows):,} requirements."
