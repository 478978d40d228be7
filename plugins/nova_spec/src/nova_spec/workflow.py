"""The orchestrator: the agents in turn, and a stop at each checkpoint."""

from pathlib import Path

from nova_core.api import Paused
from nova_spec import briefing, checkpoints, decisions, matrix, prompts, questions
from nova_spec.agent import AgentLoop, is_escalated
from nova_spec.contracts import CONTRACTS, REQUEST, Checkpoint
from nova_spec.documents import tidy
from nova_spec.exports import news
from nova_spec.features import Features
from nova_spec.registry.place import places
from nova_spec.registry.registry import NOVA, Registry, user
from nova_spec.registry.states import State
from nova_spec.request import file_meant, from_words, read_request


def start(features: Features, words: str, name: str | None) -> Registry:
    """A new feature, now the chosen one. The same request again means the feature that has it."""
    workspace = features.workspace
    path = file_meant(words, workspace.root)
    text = tidy(read_request(path) if path else from_words(words))
    if not (registry := features.with_request(text)):
        name = features.free_name(text.partition("\n")[0], name)
        with workspace.lock():
            registry = features.add(name)
            with registry.store.change():
                registry.record(REQUEST, text, user(), f"From {path.name}" if path else "Typed")
        workspace.person.tell(f"The new feature is called {name}.")
    elif len(features.all) > 1 or name:
        workspace.person.tell(f"That is the request of {registry.name}, which goes on.")
    features.choose(registry)
    return registry


def is_known(features: Features, path: Path, named: str | None) -> bool:
    """Whether a file, given with no feature's name, is the very request of one of them."""
    return not named and bool(features.with_request(tidy(read_request(path))))


def run(registry: Registry, request: Path | None) -> None:
    if request:
        _store_request(registry, request)
    _prepare(registry)
    _advance(registry, start_agents=True)


def regenerate(registry: Registry) -> None:
    """Redo what is in draft, rejected or escalated, and start nothing new."""
    _prepare(registry)
    with registry.store.change():
        _return_to_draft(registry)
    if not registry.among(registry.contracts.outputs, State.DRAFT):
        registry.workspace.person.tell("Nothing needs regenerating.")
    _advance(registry, start_agents=False)


def _store_request(registry: Registry, path: Path) -> None:
    text = tidy(read_request(path))
    news.require_none(registry)
    with registry.store.change():
        # Until something is built on the request, there is nothing to amend.
        in_use = registry.documents(registry.contracts.outputs) or questions.waiting(registry)
        if not in_use and len(places(registry.workspace)) <= 1:
            if registry.find(REQUEST) and registry.document(REQUEST).text != text:
                for each in registry.among(registry.contracts.outputs):
                    registry.update(each.id, attempts=0)
                    registry.set_results(each.id, {})
            registry.record(REQUEST, text, user(), f"From {path.name}")
    if registry.document(REQUEST).text == text:
        return
    notice = (
        f"{path} is not the request of {registry.name}, and taking it returns everything to draft."
        f' (`nova spec new "{path}"` would make it a feature of its own.)'
    )
    if registry.workspace.person.choose(f"{notice} Take it?", ("amend", "later")) != "amend":
        raise Paused(
            f'{notice} Take it with `nova spec amend request --file "{path}"`, or go on without it:'
            " `nova spec run`."
        )
    decisions.amend(registry, REQUEST, f"From {path.name}", path)


def _prepare(registry: Registry) -> None:
    decisions.settle_edits(registry)
    news.warn_of_edits(registry)
    with registry.store.change():
        registry.store.update_git()
        registry.record(CONTRACTS, prompts.all_contracts(registry.contracts), NOVA, "In force")
        registry.place.path("escalation.md").unlink(missing_ok=True)


def _return_to_draft(registry: Registry) -> None:
    checkpoint = checkpoints.current(registry)
    rejected = [each.id for each in registry.among(registry.contracts.outputs, State.REJECTED)]
    if checkpoint and rejected:
        decision = checkpoints.last_decision(registry, checkpoint, checkpoints.REJECT)
        reason = decision.comment if decision and decision.comment else "no reason was given"
        registry.reopen(rejected, user(), "To be regenerated")
        for artifact in rejected:
            registry.update(artifact, notes=f"This version was rejected ({reason}). Rework it.")
    for each in registry.among(registry.contracts.outputs, State.DRAFT):
        if is_escalated(registry, each):
            registry.update(each.id, attempts=0, by_hand=False)


def _advance(registry: Registry, *, start_agents: bool) -> None:
    loops: list[AgentLoop] = []
    try:
        for checkpoint in registry.contracts.checkpoints:
            if checkpoints.status(registry, checkpoint) == "rejected":
                raise Paused(f"{checkpoint.name} was rejected. {briefing.next_step(registry)}")
            for agent in (registry.contracts.agents[name] for name in checkpoint.agents):
                if not start_agents and not registry.among(agent.ids):
                    registry.workspace.person.tell(
                        registry.aimed("`nova spec run` goes on from here.")
                    )
                    return
                loops.append(AgentLoop(registry, agent))
                loops[-1].run()
            _pass_or_pause(registry, checkpoint)
    finally:
        if sent := sum(loop.messages for loop in loops):
            registry.workspace.person.tell(f"Messages used by this command: {sent}.")
    closing = f"{briefing.traceability(registry)}\n{briefing.next_step(registry)}"
    registry.workspace.person.show(closing)


def _pass_or_pause(registry: Registry, checkpoint: Checkpoint) -> None:
    person = registry.workspace.person
    with registry.store.change():
        is_open = checkpoints.status(registry, checkpoint) == "open"
        if is_open and (approval := checkpoints.valid_approval(registry, checkpoint)):
            why = f"{approval.who}'s approval of {approval.at} stands: same scope, same budget"
            waiting = registry.among(registry.contracts.reviewed_at(checkpoint), State.IN_REVIEW)
            for each in waiting:
                registry.move(each.id, State.VALIDATED, NOVA, f"{checkpoint.name}: {why}")
            changed = ", ".join(each.id for each in waiting if each.version != each.seen)
            person.tell(f"{checkpoint.name} is not asked again. {why}.")
            if changed:
                advice = registry.aimed("`nova spec show ID --diff` shows how.")
                person.tell(f"Changed: {changed}. {advice}")
        matrix.record(registry)
    if checkpoints.status(registry, checkpoint) == "open":
        person.show(briefing.checkpoint_brief(registry, checkpoint), markdown=True)
    if checkpoints.status(registry, checkpoint) != "approved":
        raise Paused(briefing.next_step(registry))
