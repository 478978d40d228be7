"""Enabling a skill. Consent lasts through a person's edits, and is asked again after a patch."""

from collections.abc import Sequence
from dataclasses import replace

from nova_core.api import NovaError, Paused, Workspace
from nova_skills import choices, marks, records, tools
from nova_skills.catalog import Catalog
from nova_skills.choices import Seen
from nova_skills.page import Page
from nova_skills.skill import Skill, read_page


def fresh(workspace: Workspace, skill: Skill) -> Skill:
    """The skill as its page is now. A project's page must be one that a model may see."""
    try:
        if not skill.in_project:
            page = read_page(skill.path)
        elif (text := workspace.read(skill.key)) is None:
            raise FileNotFoundError
        else:
            page = Page.parse(text, skill.page.default_name)
    except FileNotFoundError:
        raise NovaError(f"The skill {skill.name} is unavailable: {skill.place} is gone.") from None
    except NovaError as error:
        raise NovaError(
            f"The skill {skill.name} can't be used. {str(error).rstrip('.')}. A hidden page can be"
            " brought back with a `!` rule in .novaignore, or copied with `nova skill import`."
        ) from error
    return replace(skill, page=page.mapped(skill.keys))


def enable(workspace: Workspace, skills: Sequence[Skill]) -> None:
    patches = _applied_patches(workspace)
    for scope in {skill.scope(workspace.root) for skill in skills}:
        with choices.editing(scope) as stored:
            for skill in (each for each in skills if each.scope(workspace.root) == scope):
                choice = stored.of(skill.key)
                choice.enabled, choice.name, choice.seen = True, skill.name, _seen(skill, patches)


def load(workspace: Workspace, reference: str) -> Skill:
    """The enabled skill to run now."""
    skill = fresh(workspace, Catalog(workspace.root).runnable(reference))
    if not skill.page.body:
        raise NovaError(f"The skill {skill.name} has no instructions. Write some in {skill.place}.")
    before = skill.choice.seen
    if skill.origin in ("private", "builtin") or before is None:
        return skill
    now = _seen(skill, _applied_patches(workspace))
    if now.digest != before.digest:
        _confirm_change(workspace, skill, before, now)
    if now != before:
        with choices.editing(skill.scope(workspace.root)) as stored:
            choice = stored.of(skill.key)
            choice.name, choice.seen = skill.name, now
    return skill


def _confirm_change(workspace: Workspace, skill: Skill, before: Seen, now: Seen) -> None:
    person = workspace.person
    gained = [power for power in now.powers if power not in before.powers]
    wider = f" It may now also: {', '.join(gained)}." if gained else ""
    if not (patches := [each for each in now.patches if each not in before.patches]):
        person.warn(f"{skill.place} has changed since you last used it.{wider}")
        return
    # The patch may have landed under a standing approval, with nobody reading it.
    notice = f"The skill {skill.name} was changed by a patch: `nova diff {patches[-1]}`.{wider}"
    if person.choose(f"{notice} Use it as it is now?", ("yes", "no")) != "yes":
        raise Paused(f"{notice} To accept that, run `nova skill enable {skill.key}`.")


def _applied_patches(workspace: Workspace) -> dict[str, list[str]]:
    by_path: dict[str, list[str]] = {}
    for operation in workspace.operations():
        for path in operation.paths if operation.status == "APPLIED" else ():
            by_path.setdefault(path.casefold(), []).append(operation.id)
    return by_path


def _seen(skill: Skill, patches: dict[str, list[str]]) -> Seen:
    page = skill.page
    content = [page.body, *page.files, *(entry.source for entry in page.entries.values())]
    governing = (marks.FILE, skill.key.casefold()) if skill.in_project else ()
    return Seen(
        digest=records.digest("\0".join(content)),
        powers=tools.rights(page).names,
        patches=[each for path in governing for each in patches.get(path, ())],
    )
