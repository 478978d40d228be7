"""Asking for trust in what came with a project."""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nova_core.config.merging import PROVIDER
from nova_core.config.settings import Claim, LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import TrustSettings
from nova_core.errors import NovaError
from nova_core.history.history import History
from nova_core.masking.allow_comments import has_allow_comment
from nova_core.outbound.providers import Providers
from nova_core.state.folder import StateFolder
from nova_core.state.stored import ANY_FORMAT, adopt
from nova_core.system.display import counted, some_of
from nova_core.system.nesting import refuse_inside_command
from nova_core.system.records import read_record

_SIGNED = (
    "journal-*.json",
    "decisions.json",
    "steps/journal.json",
    "steps/running-*.json",
    "sessions/*.json",
    "output/*.kept.json",
    "*/records/*.json",
)


@dataclass
class Trusting:
    settings: LayeredSettings
    state: StateFolder
    history: History
    providers: Providers
    ui: FrontEnd
    on_granted: Callable[[], None]
    _offered: bool = False

    def waiting_claims(self) -> list[Claim]:
        return [
            claim
            for claim in self.settings.untrusted
            if not (claim.key == PROVIDER and self.providers.needs_no_trust(claim.value))
        ]

    def describe_claims(self, claims: Iterable[Claim]) -> list[str]:
        return [
            f"{Path(os.path.relpath(claim.layer.path, self.state.root)).as_posix()}:"
            f" {'.'.join(claim.key)} = {json.dumps(claim.value, ensure_ascii=False)}"
            for claim in claims
        ]

    def describe_exceptions(self) -> list[str]:
        """The `!` rules and allow comments that wait for trust. Every visible file is read."""
        files, trust = self.history.files, self.settings.trust
        paths = files.paths()
        waiting = sorted(files.standing.untrusted - trust.negations())
        if not trust.obeys_allow_comments():
            found = (path for path, text in files.texts(paths) if has_allow_comment(text))
            if commented := list(dict.fromkeys(found)):
                waiting.append(f"comments that turn the secret check off, in {some_of(commented)}")
        return waiting

    def describe_foreign_state(self) -> list[str]:
        found = [path.relative_to(self.state.path()).as_posix() for path in self._foreign_files()]
        if count := self.history.timeline.foreign_count():
            found.append(f"steps/timeline.json ({counted(count, 'step')})")
        if (git := self.history.views.git) and git.foreign:
            found.append(git.path.name)
        return [f".nova_agents/{name}" for name in found]

    def offer(self, *, ask: bool = True) -> None:
        """The question at first use. It covers settings only: stored state needs `nova trust`."""
        if self._offered or not (claims := self.waiting_claims()):
            return
        self._offered = True
        self.ui.report(events.TrustNeeded(self.describe_claims(claims)))
        if ask and self.ui.ask(TrustSettings()):
            refuse_inside_command("trust")
            self.grant_settings()
        else:
            self.ui.report(events.TrustDeclined(any(each.key[0] == "plugins" for each in claims)))

    def grant_settings(self) -> None:
        self.settings.grant()
        self.on_granted()

    def grant_all(self) -> None:
        foreign_state = self.describe_foreign_state()
        self.settings.trust.grant_exceptions(self.history.files.standing.untrusted)
        self.grant_settings()
        if not foreign_state:
            return
        with self.state.lock():
            self.history.adopt()
            for path in self._foreign_files():
                adopt(path, self.state.signer)
            if (git := self.history.views.git) and git.foreign:
                git.adopt()
        self.history.journal.recover()

    def _foreign_files(self) -> list[Path]:
        """Signed records, the plugins' included, whose signature is not this user's."""
        state, folder, foreign = self.state, self.state.path(), list[Path]()
        names = [p.relative_to(folder).as_posix() for each in _SIGNED for p in folder.glob(each)]
        for path in map(state.path, sorted(names)):
            with suppress(NovaError):  # what can't be read is refused when it is used
                foreign += (
                    [] if state.signer.vouches_for(read_record(path, ANY_FORMAT) or {}) else [path]
                )
        return foreign
