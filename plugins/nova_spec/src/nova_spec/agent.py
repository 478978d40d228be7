"""The one loop that every agent runs: context, plan, generate, self-check, publish."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime

from nova_core.api import Conversation, Paused, markdown_text, write_atomic
from nova_spec import guards, handing_on, prompts, questions
from nova_spec.contracts import Agent
from nova_spec.registry.registry import NOVA, Registry
from nova_spec.registry.rows import Artifact
from nova_spec.registry.states import State
from nova_spec.registry.store import sha256
from nova_spec.replies import BEGIN, END, documents_in, files_in, questions_in

_REPLY, USAGE = "reply", "usage"
_NOT_DELIVERED = f"The reply did not hold it whole, between `{BEGIN} {{0}}` and `{END} {{0}}`."
_DOCUMENT_SIZE, _ENTRY_SIZE = 4000, 300


def is_escalated(registry: Registry, artifact: Artifact) -> bool:
    """Whether only a person can take a draft further. No model overwrites a faulty hand edit."""
    if artifact.state is not State.DRAFT:
        return False
    if artifact.by_hand and _is_ready(registry, artifact):
        return bool(registry.findings(artifact.id))
    return artifact.attempts > registry.contracts.options.retries


def _is_ready(registry: Registry, artifact: Artifact) -> bool:
    """Whether it is written, has no amendment or changed source waiting, and no draft upstream."""
    if not artifact.version or artifact.notes or registry.changed_sources(artifact.id):
        return False
    return not registry.among(registry.contracts.upstream(artifact.id), State.DRAFT)


class AgentLoop:
    def __init__(self, registry: Registry, agent: Agent) -> None:
        self.messages = 0
        self._registry = registry
        self._agent = agent
        self._workspace = registry.workspace
        self._author = f"agent:{agent.name}"
        self._chat: Conversation | None = None

    def run(self) -> None:
        """Bring each of the agent's drafts into review, or escalate."""
        registry = self._registry
        with registry.store.change():
            for artifact in self._agent.ids:
                registry.create(artifact, self._author)
            self._self_check()
        try:
            while drafts := self._drafts():
                if stuck := [each for each in drafts if is_escalated(registry, each)]:
                    raise self._escalation(stuck)
                questions.settle(registry)
                self._turn(drafts)
        finally:
            self._close_chat()

    def _turn(self, drafts: list[Artifact]) -> None:
        registry = self._registry
        batch, prompt = self._plan(drafts)
        reply, provider = self._generate(batch, prompt)
        found, asked = documents_in(reply, registry.contracts), questions_in(reply)
        with registry.store.change():
            if not (drafts := self._drafts()) or self._plan(drafts)[1] != prompt:
                self._workspace.person.warn("The documents changed while the model wrote.")
            elif asked and not found and questions.may_ask(registry, self._agent):
                questions.record(registry, self._agent, asked)
            else:
                self._publish(batch, found, provider)
        if files := files_in(reply):
            handing_on.keep(registry, files)
        registry.place.drop(_REPLY)
        # Answers given on the spot go to the chat that asked, which has read the code.
        if not questions.waiting(registry):
            self._close_chat()

    def _drafts(self) -> list[Artifact]:
        return self._registry.among(self._agent.ids, State.DRAFT)

    def _plan(self, drafts: list[Artifact]) -> tuple[list[Artifact], str]:
        """As many drafts as one reply can hold, and the message that asks for them."""
        batch: list[Artifact] = []
        total = 0
        for draft in drafts:
            size = self._expected_size(draft)
            if batch and total + size > self._registry.contracts.options.reply_characters:
                break
            batch.append(draft)
            total += size
        return batch, prompts.message(self._registry, self._agent, batch, total)

    def _expected_size(self, draft: Artifact) -> int:
        registry = self._registry
        entries = len(prompts.to_cover(registry, registry.contracts.kinds[draft.id]))
        return max(_DOCUMENT_SIZE + _ENTRY_SIZE * entries, len(registry.document(draft.id).text))

    def _generate(self, batch: list[Artifact], prompt: str) -> tuple[str, str]:
        """The reply and its provider. It is stored at once, so a kill doesn't cost the message."""
        place, key = self._registry.place, sha256(prompt)
        if (kept := place.load(_REPLY)).get("prompt") != key:
            names = ", ".join(each.id for each in batch)
            self._workspace.person.tell(f"The {self._agent.name} agent writes {names}.")
            if self._chat:
                place.drop(handing_on.RECORD)
            chat = self._chat = self._chat or self._open_chat()
            text = chat.ask(prompt, files=handing_on.named(self._registry))
            place.save(_REPLY, kept := {"prompt": key, "text": text, "provider": chat.provider})
        return kept["text"], kept["provider"]

    def _open_chat(self) -> Conversation:
        label, provider = f"spec: {self._agent.name}", self._registry.provider
        chat = self._workspace.chat(label, provider=provider, may_read=True)
        self._note_usage(chat)  # so that `nova resume` finds the provider after a kill too
        return chat

    def _close_chat(self) -> None:
        if not (chat := self._chat):
            return
        self._chat = None
        chat.close()
        self.messages += chat.messages
        self._note_usage(chat)

    def _note_usage(self, chat: Conversation) -> None:
        place = self._registry.place
        total = place.load(USAGE).get("messages", 0) + chat.messages
        at = datetime.now(UTC).isoformat()
        place.save(USAGE, {"provider": chat.provider, "messages": total, "at": at})

    def _publish(
        self, batch: list[Artifact], found: Mapping[str, str | None], provider: str
    ) -> None:
        registry, missing = self._registry, []
        for each in batch:
            if text := found.get(each.id):
                registry.write(each.id, text, f"{self._author} ({provider})")
            if text or (each.id in found and each.version):
                registry.mark_current(each.id)
                registry.update(each.id, notes="", by_hand=False)
                registry.set_results(each.id, {})
            else:
                missing.append(each.id)
                absence = {_REPLY: [_NOT_DELIVERED.format(each.id)]}
                registry.set_results(each.id, registry.results(each.id) | absence)
        amended = [each for each in batch if each.notes and each.id not in missing]
        if amended and all(registry.get(each.id).version == each.version for each in batch):
            self._workspace.person.warn("The model changed nothing in answer to your amendment.")
        self._count_failures(batch, missing)
        self._self_check()

    def _count_failures(self, batch: list[Artifact], missing: list[str]) -> None:
        registry, before = self._registry, len(self._drafts())
        self._check_drafts()
        progressed = len(self._drafts()) < before
        for each in registry.among([each.id for each in batch], State.DRAFT):
            # A reply that stops after some good documents was too long, not wrong.
            if (findings := registry.findings(each.id)) and not (each.id in missing and progressed):
                registry.update(each.id, attempts=each.attempts + 1)
                self._workspace.person.warn("\n  ".join([f"{each.id} fails:", *findings[:5]]))

    def _self_check(self) -> None:
        self._check_drafts()
        if self._drafts():
            return
        # A document may cite a later one, and that one may just have lost the id.
        for artifact in self._registry.among(self._agent.ids):
            if any(guards.references(self._subject(artifact.id))):
                self._registry.reopen([artifact.id], NOVA, "It cites an id that is gone")
                self._registry.update(artifact.id, attempts=artifact.attempts + 1)
        self._check_drafts()

    def _check_drafts(self) -> None:
        """Run the guards, and put into review each draft that needs nothing more."""
        registry = self._registry
        for draft in (each for each in self._drafts() if each.version):
            results = guards.check(self._subject(draft.id))
            if _is_ready(registry, draft) and not any(results.values()):
                registry.move(draft.id, State.IN_REVIEW, NOVA, "The guards passed")
                registry.update(draft.id, by_hand=False)
            elif absence := registry.results(draft.id).get(_REPLY):
                results[_REPLY] = absence
            registry.set_results(draft.id, results)

    def _subject(self, artifact: str) -> guards.Subject:
        registry, contracts = self._registry, self._registry.contracts
        upstream = registry.documents(contracts.upstream(artifact))
        siblings = registry.documents(self._agent.ids)
        return guards.Subject(registry.document(artifact), upstream, siblings, contracts)

    def _escalation(self, stuck: list[Artifact]) -> Paused:
        path = self._registry.place.path("escalation.md")
        write_atomic(path, self._report(stuck, markdown_text) + "\n")
        self._workspace.person.show(self._report(stuck, str), markdown=True)
        return Paused(
            f"Escalated, and nothing more is sent. The report is in {path}\nMend the draft and run"
            f" `nova spec amend {stuck[0].id}`, guide the model by adding `--comment TEXT`, or let"
            " it try afresh with `nova spec regenerate`."
        )

    def _report(self, stuck: list[Artifact], quoted: Callable[[str], str]) -> str:
        lines = [f"# Escalation from the {self._agent.name} agent"]
        for each in stuck:
            cause = "edited by hand" if each.by_hand else f"failed attempts: {each.attempts}"
            lines += ["", f"## {each.id} ({cause})", ""]
            lines += [f"- {quoted(finding)}" for finding in self._registry.findings(each.id)]
            if each.version:
                lines += ["", f"The draft: `{self._registry.store.file(each.id)}`"]
        return "\n".join(lines)
