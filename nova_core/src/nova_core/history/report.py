"""The Markdown report on one operation."""

from nova_core.history.step import Remarks, Step
from nova_core.patching.render import diff_stats
from nova_core.system.display import fenced, markdown_text, visible


def _bullets(title: str, items: list[str]) -> list[str]:
    return [f"## {title}", "\n".join(f"- {markdown_text(item)}" for item in items)] if items else []


def render_report(operation: Step, remarks: Remarks, diff: str, shown_diff: str) -> str:
    """`shown_diff` is `diff` without its secrets."""
    facts = {
        "Status": operation.status,
        "Prepared": f"{operation.created_at:%Y-%m-%d %H:%M:%S} UTC",
        "Provider": operation.provider,
        "Task": operation.session,
        "History commit": operation.commit,
        "Error": operation.error,
    }
    rows = [
        f"| {markdown_text(file.path)} | {file.kind} | +{file.added} | -{file.removed} |"
        for file in diff_stats(diff)
    ]
    objections = [f"{name}: {why}" for name, why in operation.verdicts.items() if why]
    blocks = [
        f"# Patch {operation.id}",
        f"Summary: {markdown_text(operation.summary)}",
        "\n".join(f"- {name}: {markdown_text(value)}" for name, value in facts.items() if value),
        "## Files",
        "\n".join(["| File | Change | Added | Removed |", "|---|---|--:|--:|", *rows]),
        *_bullets("Carried over from an earlier reply", remarks.carried),
        *(
            ["## The reply also says", fenced(visible(remarks.prose), "text")]
            if remarks.prose
            else []
        ),
        *_bullets("Objections", objections),
        *_bullets("Warnings", operation.warnings),
        *_bullets("Repaired by Nova", operation.repairs),
        *_bullets("Tests that the model suggests (not run)", operation.suggested_tests),
        "## Tests",
    ]
    for test in operation.tests:
        blocks.append(f"{markdown_text(test.command)}: **{test.status}**")
        blocks += [fenced(visible(test.details), "text")] if test.details else []
    blocks += [] if operation.tests else ["None were run."]
    return "\n\n".join([*blocks, "## Diff", fenced(visible(shown_diff), "diff")]) + "\n"
