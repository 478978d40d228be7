"""Requests on the plan, and what each refusal means for the person."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

import httpx

from nova_core.api import Person, ProviderBroken, ProviderError, ProviderPaused, QuotaReached
from nova_provider_chatgpt_plan import session
from nova_provider_chatgpt_plan.models import Catalogue, catalogue_path, listed
from nova_provider_chatgpt_plan.network import PROXY_ADVICE, connect, unreachable
from nova_provider_chatgpt_plan.options import OTHER_ROUTE, USAGE_PAGE, PlanOptions
from nova_provider_openai.client import UNSENT, Transport
from nova_provider_openai.responses import absorb_response
from nova_provider_openai.wire import Answer, Refusal, read_answer

Result = TypeVar("Result")

CUT = "The reply broke off before its end, so Nova has used none of it."
_RETRIES = 3


class PlanClient(Transport):
    def __init__(self, options: PlanOptions, person: Person, patience: float = 60) -> None:
        super().__init__(connect(options.base_url, patience), person, _RETRIES)
        self._options = options
        self._token = ""

    def models(self) -> Catalogue:
        try:
            catalogue = self._signed(lambda: listed(self._get("models")["models"]))
        except Refusal as refusal:
            raise self.explain(refusal) from None
        except (ValueError, TypeError, LookupError, AttributeError):
            text = f"What came from {self._options.base_url} is no list of models. {PROXY_ADVICE}"
            raise ProviderError(text, delivered=False) from None
        if not catalogue.models:
            text = f"OpenAI lists no model for this ChatGPT account. {OTHER_ROUTE}"
            raise ProviderBroken(text, delivered=False)
        catalogue.write(catalogue_path())
        return catalogue

    def respond(self, request: dict[str, Any], show: Callable[[str], None]) -> Answer:
        """Raises `Refusal` for what OpenAI said."""

        def fetch() -> Answer:
            with self._request("POST", "responses", json.dumps(request)) as chunks:
                return read_answer(chunks, absorb_response, show, stop_loops=False)

        return self._signed(fetch)

    def explain(self, refusal: Refusal) -> ProviderError:
        status, code = refusal.status, refusal.code.removeprefix("subscription_sharing_")
        delivered = status == 200  # it failed in mid-stream
        words = " ".join(str(refusal).replace(self._token, "[token]").split())[:300].rstrip(".")
        said = f"({words or f'status {status}'})"
        if refusal.is_quota or status == 429:
            return QuotaReached(
                "You have reached a usage limit of your ChatGPT plan, or the cap that you set for"
                f" Nova. Manage usage at {USAGE_PAGE}, or go on later.",
                delivered=delivered,
            )
        if code == "user_not_eligible":
            text = "This account's plan is not eligible: Nova needs ChatGPT Plus or Pro."
            return ProviderBroken(f"{text} {OTHER_ROUTE}", delivered=delivered)
        if code == "invalid_user" or status == 401:
            text = f"OpenAI no longer accepts your sign-in {said}. Run `nova login`."
            return ProviderPaused(text, delivered=delivered)
        if status == 407 or (status < 500 and "<html" in refusal.whole.lower()):
            text = f"A proxy or a firewall answered in OpenAI's place. {PROXY_ADVICE}"
            return ProviderError(text, delivered=delivered)
        if status == 403:
            text = f"OpenAI doesn't allow this request {said}. {OTHER_ROUTE}"
            return ProviderBroken(text, delivered=delivered)
        if code.endswith("_unavailable") or status >= 500:
            text = f"OpenAI can't serve your plan just now {said}. Try again in a few minutes."
            return ProviderPaused(text, delivered=delivered or status not in (502, 503))
        if delivered:
            return ProviderError(f"{CUT} OpenAI's stream failed {said}.")
        text = f"OpenAI refused the request {said}. `nova chatgpt models` shows what you can use."
        return ProviderError(text, delivered=False)

    def _signed(self, fetch: Callable[[], Result]) -> Result:
        """A refused token is renewed once, which also shows whether the sign-in still holds."""
        self._take_token()
        try:
            return self._retrying(fetch)
        except Refusal as refusal:
            if refusal.status != 401:
                raise
        self._take_token(refused=self._token)
        return self._retrying(fetch)

    def _take_token(self, refused: str = "") -> None:
        self._token = session.access_token(self._options.issuer, refused=refused)
        self._http.headers["Authorization"] = f"Bearer {self._token}"

    def _connection_error(self, error: httpx.HTTPError) -> ProviderError:
        if isinstance(error, UNSENT):
            return unreachable(self._options.base_url, error)
        if isinstance(error, httpx.TimeoutException):
            return ProviderError(f"{CUT} OpenAI was silent for longer than protocol.timeoutMs.")
        return ProviderError(f"{CUT} The connection was lost.")
