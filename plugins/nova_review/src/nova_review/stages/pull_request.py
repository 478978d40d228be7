"""The draft of a pull request: what changed, why, and what the review found and mended."""

from collections.abc import Iterator, Sequence

from nova_core.api import FileDiff, markdown_text
from nova_review.handoffs import clipped
from nova_review.judgement import Judgement
from nova_review.memory import similar
from nova_review.records import Round, Run


def draft(judgement: Judgement, files: Sequence[FileDiff], evidence: Sequence[str]) -> str:
    run, current = judgement.run, judgement.round
    sections = {
        "What changed": [
            markdown_text(current.summary),
            _listed([_changed(each) for each in files]),
        ],
        "Why": [*map(markdown_text, dict.fromkeys([run.task, *run.follow_ups])), _criteria(run)],
        "What the review found": _findings(run),
        f"Evidence (round {len(run.rounds)})": [_listed(evidence)],
        "Known risks": [_listed(_risks(run))],
        "Not ready": [_listed(judgement.obstacles)],
    }
    parts = [f"# {markdown_text(clipped(current.summary, 72).removesuffix('.'))}"]
    for title, paragraphs in sections.items():
        parts += [f"## {title}", *filter(None, paragraphs)] if any(paragraphs) else []
    return "\n\n".join(parts) + "\n"


def _listed(items: Sequence[str]) -> str:
    return "\n".join(f"- {markdown_text(each)}" for each in items)


def _changed(file: FileDiff) -> str:
    how = f"renamed from {file.old_path}" if file.old_path else file.status
    return f"{file.path}: {how}, +{len(file.lines('+'))} -{len(file.lines('-'))}"


def _criteria(run: Run) -> str:
    return f"It is done when:\n\n{_listed(run.criteria)}" if run.criteria else ""


def _findings(run: Run) -> list[str]:
    """A finding counts as mended once the last patch has had the same check without it."""
    last = run.rounds[-1]
    left = list(_found_in(last))
    checked = {"check", *["tests"] * bool(last.tests), *["review"] * ("review" in last.reviews)}
    mended, unknown = list[str](), list[str]()
    for number, each in enumerate(run.rounds[:-1], 1):
        for source, gist, text in _found_in(each):
            if not any(source == other and similar(gist, again) for other, again, _ in left):
                (mended if source in checked else unknown).append(f"Round {number}: {text}")
    lists = {
        "Found and mended:": mended,
        "Found earlier, and not checked again:": unknown,
        "Found and not mended:": [text for _, _, text in left],
    }
    told = [f"{title}\n\n{_listed(items)}" for title, items in lists.items() if items]
    return told or ["Nothing." if "review" in checked else "It has not been reviewed yet."]


def _found_in(current: Round) -> Iterator[tuple[str, str, str]]:
    """Each finding's source, the words by which to know it again, and its text."""
    for review in current.reviews.values():
        for issue in review.issues:
            yield "review", issue.summary, str(issue) + (f" ({issue.why})" if issue.why else "")
        for claim in (each for each in review.criteria if each.met is False):
            yield "review", f"criterion{claim.id}", f"criterion {claim.id}: {claim.evidence}"
    for test in current.failed_tests:
        yield "tests", test.command, f"{test.command} ended with: {test.status}"
    for risk in current.check.at("block"):
        yield "check", f"{risk.file} {risk.tag}", str(risk)


def _risks(run: Run) -> list[str]:
    written = [each for each in run.handoffs.values() if each.stage == "implement"]
    local = [str(each) for each in run.rounds[-1].check.findings if each.level != "block"]
    return [*(written[-1].risks if written else ()), *local]
