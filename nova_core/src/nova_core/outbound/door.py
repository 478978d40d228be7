"""Where gates and channels are made, so that all of them share one ledger and one budget."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from nova_core.config.approvals import Approvals
from nova_core.config.settings import LayeredSettings
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.host import Person
from nova_core.contracts.providers import ChatContext, Provider
from nova_core.masking.secrets import Secrets
from nova_core.outbound.channel import Budget, Channel
from nova_core.outbound.gate import Gate
from nova_core.outbound.ledger import Ledger
from nova_core.project.files import ProjectFiles
from nova_core.state.folder import StateFolder
from nova_core.system.cancelling import Worker


@dataclass
class Outbound:
    files: ProjectFiles
    secrets: Secrets
    state: StateFolder
    settings: LayeredSettings
    approvals: Approvals
    ui: FrontEnd
    person: Person
    """Lent to providers, which speak in their own words."""
    cancel: threading.Event | None
    budget: Budget = field(default_factory=Budget)
    channels: list[Channel] = field(default_factory=list)
    _gates: dict[str, Gate] = field(default_factory=dict)
    _used: dict[int, Provider] = field(default_factory=dict)
    _workers: dict[str, Worker] = field(default_factory=dict)

    def gate(self, provider: str) -> Gate:
        gate = Gate(self.files, self.secrets, self.state, self.approvals, self.ui, provider)
        return self._gates.setdefault(provider, gate)

    def forget_refusals(self) -> None:
        for gate in self._gates.values():
            gate.forget_refusals()

    def channel(
        self,
        provider: Provider,
        task: str,
        model: str | None,
        saved: Mapping[str, str],
        save: Callable[[Mapping[str, str]], None],
    ) -> Channel:
        folder = self.state.path("output")
        context = ChatContext(self.person, self.settings, folder, saved, save, model)
        worker = self._workers.setdefault(provider.name, Worker(self.cancel))
        self._used[id(provider)] = provider
        self.channels.append(
            Channel(
                provider, context, Ledger(self.state), self.budget, task, worker, self.ui.report
            )
        )
        return self.channels[-1]

    def release(self, channel: Channel) -> None:
        channel.close()
        self.channels = [each for each in self.channels if each is not channel]

    def close(self) -> None:
        for channel in self.channels:
            channel.close()
        for provider in self._used.values():
            with suppress(Exception):  # nothing is left to save, and the others must close too
                self._workers[provider.name].clean_up(provider.close)
        for worker in self._workers.values():
            worker.close()
