"""The provider. Every task lists the providers, so the heavy libraries load only when needed."""

from collections.abc import Iterator
from contextlib import suppress

from nova_core.api import (
    Account,
    Chat,
    ChatContext,
    Diagnosis,
    NovaError,
    Person,
    Provider,
    Route,
    Settings,
)


class PlanProvider(Provider):
    name = "chatgpt-plan"
    description = "Your ChatGPT Plus or Pro plan, after a sign-in that OpenAI provides"
    accepts_images = True
    resends_history = True

    def open(self, context: ChatContext) -> Chat:
        from nova_provider_chatgpt_plan.chat import PlanChat

        return PlanChat(context)

    def expected_limit(self, settings: Settings) -> int:
        from nova_provider_chatgpt_plan.models import Catalogue, PlanModel, catalogue_path
        from nova_provider_chatgpt_plan.options import read_options

        name, model = read_options(settings).model, None
        with suppress(NovaError):  # the list is fetched anew for each chat
            model = (Catalogue.read(catalogue_path()) or Catalogue()).find(name)
        return (model or PlanModel(slug="")).window.message_limit()

    def route(self, account: Account) -> Route | None:
        summary = (
            "Continue with ChatGPT: no key and no pasting, in a way that OpenAI allows. Your first"
            " task opens the sign-in."
        )
        return Route(summary) if account == "chatgpt" else None

    def is_signed_in(self, settings: Settings) -> bool:
        from nova_provider_chatgpt_plan.account import registration
        from nova_provider_chatgpt_plan.options import read_options

        with suppress(NovaError):  # a fault is named when this provider is used
            return registration(read_options(settings).issuer).has_tokens
        return False

    def sign_in(self, settings: Settings, person: Person) -> None:
        from nova_provider_chatgpt_plan.options import read_options
        from nova_provider_chatgpt_plan.signin import sign_in

        sign_in(read_options(settings).issuer, person)

    def diagnose(self, settings: Settings) -> Iterator[Diagnosis]:
        from nova_provider_chatgpt_plan.account import registration
        from nova_provider_chatgpt_plan.options import read_options

        account = registration(read_options(settings).issuer)
        kept = "in a private file" if account.tokens else "with the system's keyring"
        detail = f"signed in, kept {kept}" if account.has_tokens else "not signed in (nova login)"
        yield Diagnosis(self.name, detail, set_up=account.has_tokens)
