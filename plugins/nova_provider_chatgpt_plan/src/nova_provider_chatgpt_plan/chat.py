"""One chat on the plan."""

from functools import cached_property
from typing import Any

from nova_core.api import Chat, ChatContext, ChatLost, Message, MessageTooLong, ProviderError, Reply
from nova_provider_chatgpt_plan import history
from nova_provider_chatgpt_plan.account import registration
from nova_provider_chatgpt_plan.client import CUT, PlanClient
from nova_provider_chatgpt_plan.models import Catalogue, PlanModel
from nova_provider_chatgpt_plan.options import read_options
from nova_provider_chatgpt_plan.signin import sign_in
from nova_provider_openai.responses import request_for, user_turn
from nova_provider_openai.window import IMAGE_TOKENS, estimate
from nova_provider_openai.wire import Answer, Refusal

_THINKING_MS = 600_000  # a model at high effort can be silent for minutes


class PlanChat(Chat):
    def __init__(self, context: ChatContext) -> None:
        self._context = context
        self._options = read_options(context.settings)
        known = context.saved.get("history")
        self._transcript = history.recall(known) if known else history.begin()
        self._unusable_efforts: set[str] = set()
        patience = context.settings.user("protocol").get("timeoutMs", _THINKING_MS) / 1000
        self._client = PlanClient(self._options, context.person, patience)
        try:
            self._sign_in_if_need_be()
            self._model()
        except BaseException:
            self.close()
            raise

    def send(self, message: Message) -> Reply:
        self._options = read_options(self._context.settings)  # the shell may have changed the model
        self._sign_in_if_need_be()
        model, transcript = self._model(), self._transcript
        self._check_images(message, model)
        needed = transcript.tokens + estimate(message.text) + IMAGE_TOKENS * len(message.images)
        if needed > model.window.room:
            raise self._overflow(delivered=False)
        if not transcript.exchanges:
            transcript.save()
            self._context.save({"history": transcript.id})
        answer = self._answer(message, model)
        if answer.finish is None:
            raise ProviderError(CUT)
        if not answer.text.strip():
            raise ProviderError("The model's reply was empty. Try again, or with less effort.")
        reply = Reply(answer.text, cut=answer.cut)
        transcript.add(message, reply, (answer.prompt_tokens or needed) + estimate(reply.text))
        return reply

    def collect(self, message: Message) -> Reply | None:
        """A reply that was whole is in the history. Any other is gone, and has left no mark."""
        return self._transcript.reply_to(message.id)

    def close(self) -> None:
        self._client.close()

    def _sign_in_if_need_be(self) -> None:
        person, issuer = self._context.person, self._options.issuer
        if person.interactive and not registration(issuer).has_tokens:
            sign_in(issuer, person)

    @cached_property
    def _catalogue(self) -> Catalogue:
        return self._client.models()

    def _model(self) -> PlanModel:
        model = self._catalogue.named(self._context.model or self._options.model)
        self.message_limit = model.window.message_limit()
        return model

    def _check_images(self, message: Message, model: PlanModel) -> None:
        earlier = any(each.images for each in self._transcript.exchanges)
        if (message.images or earlier) and not model.reads_images:
            raise ProviderError(
                f"{model.slug} reads no images. Choose a model that does (`nova chatgpt models`),"
                " or start the task again without them.",
                delivered=False,
            )

    def _answer(self, message: Message, model: PlanModel) -> Answer:
        turns = [*self._transcript.turns(), user_turn(message.text, message.images)]
        reasoning = self._reasoning(model)
        try:
            return self._client.respond(request_for(model.slug, turns) | reasoning, message.on_text)
        except Refusal as refusal:
            if reasoning and refusal.status == 400 and refusal.parameter.startswith("reasoning"):
                self._do_without(reasoning["reasoning"]["effort"], model)
                return self._answer(message, model)
            if refusal.is_overflow:
                raise self._overflow(delivered=refusal.status == 200) from None
            raise self._client.explain(refusal) from None

    def _reasoning(self, model: PlanModel) -> dict[str, Any]:
        effort = self._options.effort
        if effort and effort not in (*model.efforts, *self._unusable_efforts):
            self._do_without(effort, model)
        is_usable = effort and effort not in self._unusable_efforts
        return {"reasoning": {"effort": effort}} if is_usable else {}

    def _do_without(self, effort: str, model: PlanModel) -> None:
        self._unusable_efforts.add(effort)
        self._context.person.warn(
            f"{model.slug} doesn't take the effort {effort}, so uses its own."
        )

    def _overflow(self, *, delivered: bool) -> ProviderError:
        if self._transcript.exchanges:
            return ChatLost("This chat has filled the model's context.", delivered=delivered)
        return MessageTooLong("The message doesn't fit the model's context.", delivered=delivered)
