"""The gate. A channel sends nothing but `Cleared` text, and only this module makes any."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from nova_core.config.approvals import Approvals
from nova_core.contracts import events, questions
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.providers import Image
from nova_core.contracts.questions import GateChoice as Choice
from nova_core.errors import NovaError
from nova_core.masking import allow_comments
from nova_core.masking.secrets import Secrets
from nova_core.outbound.ledger import TextSource
from nova_core.project.files import ProjectFiles
from nova_core.protocol import prompts
from nova_core.protocol.segments import Segment
from nova_core.state.folder import StateFolder
from nova_core.system.display import fenced
from nova_core.system.records import read_record, sha256, write_record

DECISIONS = "decisions.json"
_KEPT_CONSENTS = 2000


@dataclass(frozen=True)
class Cleared:
    """Text that may leave. `source` is its entry in the ledger; Nova's own words have none."""

    text: str
    source: TextSource | None = None
    image: Image | None = None

    def excerpt(self, segment: Segment) -> "Cleared":
        text = self.text[segment.start : segment.end]
        lines = (segment.first, segment.last)
        update = {"lines": lines, "characters": len(text)}
        return Cleared(text, self.source and self.source.model_copy(update=update))

    def below(self, heading: "Cleared", *, fence: bool = False) -> "Cleared":
        return replace(self, text=f"{heading.text}\n{fenced(self.text) if fence else self.text}")


class Gate:
    """Decides for one provider: a yes for a local model is no yes for a website."""

    def __init__(
        self,
        files: ProjectFiles,
        secrets: Secrets,
        state: StateFolder,
        approvals: Approvals,
        ui: FrontEnd,
        provider: str,
    ) -> None:
        self._files = files
        self._secrets = secrets
        self._state = state
        self._approvals = approvals
        self._ui = ui
        self.provider = provider
        self._choices: dict[str, Choice] = {}
        self._announced: set[str] = set()
        self._accepted_doubts: set[str] = set()

    def words(self, text: str) -> Cleared:
        """Nova's own words, which may hold a name or a command from elsewhere."""
        return Cleared(self._secrets.mask(text))

    def output(self, kind: str, text: str, quoted: Iterable[tuple[str, str]] = ()) -> Cleared:
        """Generated text, masked without asking. `quoted` are the files that it draws on."""
        self._settle_doubts()
        masked = self._secrets.mask_quotes(text, quoted)
        if masked != text:
            self._ui.report(events.OutputMasked(kind))
        return _cleared(masked, kind, None, text.encode(errors="replace"))

    def writing(self, kind: str, text: str, path: str | None = None) -> Cleared | None:
        """What a person wrote: a task, an answer, instructions. None if they withhold it."""
        data = text.encode(errors="replace")
        return self._clear(text, data, kind, path, unattended="mask")

    def file(self, path: str, data: bytes) -> Cleared | None:
        """A whole file, before it is cut. None if it is withheld."""
        text = self._files.forms.text(path, data)
        return self._clear(text, data, "file", path, unattended="rejected")

    def file_to_quote(self, path: str, data: bytes) -> Cleared | None:
        """A whole file to take a few lines from: masked without asking, unless it was withheld."""
        self._settle_doubts()
        if not self.may_quote(path, data):
            return None
        text = self._files.forms.text(path, data)
        return _cleared(self._secrets.mask(text, path), "file", path, data)

    def image(self, image: Image, name: str, *, must_ask: bool = False) -> Cleared | None:
        """No detector can read a picture, so each one needs a yes. None if it is withheld."""
        question = questions.SendImage(name, len(image.data), self.provider)
        if not ((self._approvals.has("read") and not must_ask) or self._ui.ask(question)):
            return None
        words = self.words(prompts.image(image.path.name)).text
        return replace(_cleared(words, "image", name, image.data), image=image)

    def forget_refusals(self) -> None:
        """Ask again about what was withheld: with a new instruction, the answer may differ."""
        self._choices = {key: each for key, each in self._choices.items() if each != "rejected"}

    def may_quote(self, path: str, data: bytes = b"") -> bool:
        """Whether lines of this file may go out, masked, without the person being asked."""
        withheld = self._choices and self._choices.get(self._key(path, data)) == "rejected"
        return not (withheld or self._refused(path, data))

    def _settle_doubts(self) -> None:
        for cause in set(self._files.doubts) - self._accepted_doubts:
            if not self._ui.ask(questions.SendDespiteDoubt(cause)):
                raise NovaError(
                    f"{cause}, so Nova can't tell which files you hide, and sends none."
                    " Mend that, or confirm in a terminal."
                )
            self._accepted_doubts.add(cause)

    def _refused(self, path: str, data: bytes) -> bool:
        """The person's last word on a path holds whatever the file has become since.

        A no to one provider counts for any other that they have not been asked about.
        """
        if not (stored := self._stored_choices()):
            return False
        keys = (
            self._path_key(path, self.provider),
            self._path_key(path, ""),
            self._key(path, data),
        )
        return next((stored[key] for key in keys if key in stored), None) == "rejected"

    def _clear(
        self, text: str, data: bytes, kind: str, path: str | None, unattended: Choice
    ) -> Cleared | None:
        self._settle_doubts()
        every, refused = self._secrets.find(text, path), bool(path and self._refused(path, data))
        hits, doubtful = (
            [x for x in every if not x.is_doubtful],
            [x for x in every if x.is_doubtful],
        )
        if not hits and not refused:
            return _cleared(self._secrets.hide(text, doubtful), kind, path, data)
        key = self._key(path or kind, data)
        found = events.SecretsFound(kind, path, [(hit.line, hit.kind) for hit in hits], refused)
        choice = self._choices.get(key) or self._stored(key)
        if refused and choice != "rejected":
            choice, unattended = None, "rejected"
        if choice is None and kind == "file" and self._approvals.has("read") and not refused:
            if key not in self._announced:
                self._announced.add(key)
                self._ui.report(found)
                self._ui.report(events.SecretsHandled("approve"))
        elif choice is None:
            self._ui.report(found)
            if self._secrets.disregards_comments_in(text):
                self._ui.report(events.Trouble(allow_comments.UNTRUSTED))
            choice = self._choices[key] = self._decide(key, path, unattended, refused)
        if choice == "rejected":
            return None
        masked = self._secrets.hide(text, every if choice == "mask" else doubtful)
        return _cleared(masked, kind, path, data)

    def _decide(self, key: str, path: str | None, unattended: Choice, refused: bool) -> Choice:
        if (answer := self._ui.ask(questions.SendSecrets(self.provider))) is None:
            self._ui.report(events.SecretsHandled("still rejected" if refused else unattended))
            return unattended
        keys = [key]
        if path:
            keys.append(self._path_key(path, self.provider))
            keys += [self._path_key(path, "")] if answer == "rejected" else []
        self._store(dict.fromkeys(keys, answer))
        return answer

    def _key(self, name: str, data: bytes) -> str:
        # Keyed, since a plain hash of a short answer would give a weak password away.
        return self._state.signer.digest(f"{self.provider}\n{name}\n{sha256(data)}")

    def _path_key(self, path: str, provider: str) -> str:
        return self._state.signer.digest(f"{provider}\n{path}")

    def _stored(self, key: str) -> Choice | None:
        """A refusal is asked about again when the file itself is next wanted."""
        choice = self._stored_choices().get(key)
        return (
            choice if choice == "mask" or (choice == "approve" and self._ui.interactive) else None
        )

    def _stored_choices(self) -> dict[str, Choice]:
        record = read_record(self._state.path(DECISIONS))
        ours = record is not None and self._state.signer.vouches_for(record)
        return record.get("choices", {}) if record and ours else {}

    def _store(self, new: dict[str, Choice]) -> None:
        with self._state.lock():
            choices = self._stored_choices() | new
            recent = set(list(choices)[-_KEPT_CONSENTS:])
            kept = {k: each for k, each in choices.items() if k in recent or each == "rejected"}
            write_record(self._state.path(DECISIONS), self._state.signer.sign({"choices": kept}))


def _cleared(text: str, kind: str, path: str | None, data: bytes) -> Cleared:
    digest = sha256(data if path else text.encode(errors="replace"))
    return Cleared(text, TextSource(kind=kind, path=path, sha256=digest, characters=len(text)))
