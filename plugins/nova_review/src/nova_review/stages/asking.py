"""The stage `ask`: what the project itself says about a task, with no model."""

from collections.abc import Sequence
from contextlib import suppress

from nova_core.api import NovaError, Workspace
from nova_review.case import Case
from nova_review.check.rules import all_rules, kind_of, matches, words_of
from nova_review.handoffs import clipped
from nova_review.records import Handoff
from nova_review.stages.planning import named_files

_RISKY_WORDS = {
    "deploy": ("deploy", "deployment", "production", "release", "terraform", "kubernetes"),
    "destructive": ("delete", "drop", "purge", "wipe", "truncate", "migration", "migrate"),
    "secret": ("secret", "secrets", "token", "tokens"),
    "dependency": ("dependency", "dependencies", "upgrade"),
    "ci": ("ci", "pipeline", "workflow"),
}
_CHARACTERS_OF_CODE = 20_000
_MOST_LIKELY = 5


def ask(case: Case) -> str:
    """Store the stage's note, and give it as the person reads it."""
    run, workspace = case.run, case.workspace
    named = list(dict.fromkeys([*run.attached, *named_files(case, run.task)]))
    places = {path: f"{path}: you named it" for path in named} | _likely(case, named)
    scope = [path for path in places if kind_of(path) != "tests" or path in named]
    tests = [path for path in places if path not in scope]
    commands = [workspace.redact(each) for each in workspace.test_commands()]
    criteria = [*run.criteria, *(f"`{each}` passes" for each in commands)]
    tags = _tags(run.task, scope)
    risks = [f"{tag}: {why}" for tag, why in tags.items()]
    risks += [f"{path} has uncommitted changes" for path in _uncommitted(workspace, scope)]
    risks += ["no `tests` are configured, so no patch will be tested"] * (not commands)
    questions = {
        "Which files may change? Name them with --file.": not scope,
        "Are those the right files? Name them with --file.": scope and not named,
        "What will show that it works? State it with --criterion, or run `nova plan`.": (
            not run.criteria
        ),
        "What is the worst that a mistake could do, and how is it taken back?": tags,
    }
    handoff = Handoff(
        stage="ask",
        decided=[
            f"Goal: {run.task}",
            f"Scope: {', '.join(scope) or 'not stated'}",
            f"Success criteria: {'; '.join(criteria) or 'not stated'}",
        ],
        risks=risks,
        files=scope,
        remaining=[question for question, unanswered in questions.items() if unanswered],
    )
    case.hand_off(handoff, goal=run.task, tags=sorted(tags), criteria=run.goals)
    parts = {
        "Scope": [places[path] for path in scope],
        "Tests that may cover it": [places[path] for path in tests],
        "Risks": risks,
        "Success criteria": criteria,
        "Open questions": handoff.remaining,
    }
    blocks = (
        "\n  ".join([f"{title}:", *map(clipped, lines)]) for title, lines in parts.items() if lines
    )
    return "\n\n".join([f"Goal: {clipped(run.task)}", *blocks]) + "\n"


def _likely(case: Case, named: Sequence[str]) -> dict[str, str]:
    """The best place in each file, and why."""
    found: dict[str, str] = {}
    for path, line, why in case.workspace.likely_places(case.run.task, _CHARACTERS_OF_CODE):
        if path not in named and len(found) < _MOST_LIKELY:
            found.setdefault(path, f"{path}:{line}: {why}")
    return found


def _tags(task: str, scope: Sequence[str]) -> dict[str, str]:
    """Each sensitive area that the work may touch, and its sign."""
    areas = {rule.tag: rule.words for rule in all_rules() if rule.words} | _RISKY_WORDS
    found = {
        tag: f"the task says {min(said)!r}"
        for tag, signs in areas.items()
        if (said := words_of(task).intersection(signs))
    }
    for rule in all_rules():
        for path in scope:
            by_path = rule.paths and not (rule.added or rule.lost or rule.deleted)
            if (by_path and matches(rule.paths, path)) or not words_of(path).isdisjoint(rule.words):
                found.setdefault(rule.tag, f"it may touch {path}")
    return found


def _uncommitted(workspace: Workspace, paths: Sequence[str]) -> Sequence[str]:
    with suppress(NovaError):  # there is no Git, or no repository
        return workspace.own_changes(only=paths).paths
    return ()
