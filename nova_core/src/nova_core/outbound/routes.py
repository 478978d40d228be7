"""The first run: from the chat that a person has to the best route that its vendor allows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import get_args

from nova_core.contracts.extensions import Command
from nova_core.contracts.providers import Account, Provider


@dataclass(frozen=True)
class Proposal:
    provider: Provider
    """Takes the tasks that are typed in Nova."""
    summaries: list[str]
    """Every route for the chat, best first."""
    settings: dict[str, object]


def proposals(providers: list[Provider], commands: list[Command]) -> dict[str, Proposal]:
    """For each chat that has a route which can't cost the account."""
    found = {each: _propose(each, providers, commands) for each in get_args(Account)}
    return {account: proposal for account, proposal in found.items() if proposal}


def _propose(
    account: Account, providers: Iterable[Provider], commands: Iterable[Command]
) -> Proposal | None:
    offers = [(each, route) for each in providers if (route := each.route(account))]
    allowed = [(each, route) for each, route in offers if not route.risks_account]
    if not allowed:
        return None
    allowed.sort(key=lambda offer: offer[0].kind == "manual")
    summaries = [
        *(route.summary for each, route in allowed if each.kind != "manual"),
        *(each.routes[account] for each in commands if account in each.routes),
        *(route.summary for each, route in allowed if each.kind == "manual"),
        *(route.summary for _, route in offers if route.risks_account),
    ]
    best, route = allowed[0]
    return Proposal(best, summaries, dict(route.settings))
