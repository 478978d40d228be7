"""HTTP: timeouts, retries, and errors in words that name the way out."""

import json
import ssl
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import httpx

from nova_core.api import ConfigError, Image, NovaError, Person, ProviderError, QuotaReached
from nova_provider_openai.options import SECTION, Endpoint
from nova_provider_openai.responses import absorb_response
from nova_provider_openai.wire import (
    MAX_EVENT_BYTES,
    Answer,
    Refusal,
    absorb_completion,
    error_in,
    read_answer,
)

Result = TypeVar("Result")

FIRST_PAUSE = 1.0
_LONGEST_PAUSE = 30.0
_LONGEST_ANSWER = 3600.0  # keep-alive pings would otherwise hold a stuck server's stream for ever
UNSENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)
# What a request can do without, and the name to use instead where there is one. The older name
# goes first because some local servers ignore the newer one without a word.
_OPTIONAL = {"stream_options": None, "max_tokens": "max_completion_tokens", "temperature": None}
# Where Ollama, LM Studio, vLLM and llama.cpp list each model's context, as it is loaded.
_SIZES = {
    "api/ps": ("context_length",),
    "api/v0/models": ("loaded_context_length",),
    "v1/models": ("max_model_len", "n_ctx"),
}


class Transport(ABC):
    """`patience` is how many seconds the server may stay silent."""

    def __init__(self, http: httpx.Client, person: Person, retries: int) -> None:
        self._http = http
        self._person = person
        self._retries = retries

    def close(self) -> None:
        self._http.close()

    @abstractmethod
    def _connection_error(self, error: httpx.HTTPError) -> NovaError:
        """The error in words that name the way out."""

    def _retrying(self, fetch: Callable[[], Result]) -> Result:
        """Repeat only what the server turned away, never an answer that it has begun."""
        attempt = 0
        while True:
            try:
                return fetch()
            except httpx.HTTPError as error:
                raise self._connection_error(error) from error
            except Refusal as refusal:
                pause = refusal.retry_after or min(FIRST_PAUSE * 2**attempt, _LONGEST_PAUSE)
                if attempt == self._retries or not refusal.may_pass or pause > _LONGEST_PAUSE:
                    raise
                self._person.tell(f"The server gave status {refusal.status}. Again in {pause:g} s.")
            time.sleep(pause)
            attempt += 1

    def _get(self, path: str) -> Any:
        with self._request("GET", path) as chunks:
            return json.loads(_whole(chunks))

    @contextmanager
    def _request(self, method: str, path: str, body: str = "") -> Iterator[Iterator[bytes]]:
        headers = {"Content-Type": "application/json"}
        with self._http.stream(method, path, content=body or None, headers=headers) as response:
            if not response.is_success:
                wait = response.headers.get("Retry-After", "")
                error = error_in(_whole(_in_time(response)))
                raise Refusal(error, response.status_code, int(wait) if wait.isdecimal() else None)
            yield _in_time(response)


def http_client(
    url: str, patience: float, *, direct: bool, verify: ssl.SSLContext | bool = True
) -> httpx.Client:
    """With `direct`, no proxy is used."""
    try:
        # Redirects stay off: they would take the code and the key somewhere unseen.
        timeout = httpx.Timeout(patience, connect=min(patience, 10))
        return httpx.Client(base_url=url, timeout=timeout, trust_env=not direct, verify=verify)
    except (httpx.InvalidURL, ImportError, ValueError, OSError) as error:
        raise ConfigError(
            f"Can't use {url}: {error}. Check the address, and the proxy and certificate"
            " variables of the environment."
        ) from error


class Client(Transport):
    def __init__(self, endpoint: Endpoint, person: Person, patience: float, retries: int) -> None:
        http = http_client(endpoint.url, patience, direct=endpoint.is_local)
        http.headers.update({"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {})
        super().__init__(http, person, retries)
        self._endpoint = endpoint
        self._patience = patience
        self._refused: set[str] = set()

    def models(self) -> list[str]:
        """What the server offers for chat. Empty if it doesn't say."""

        def fetch() -> list[str]:
            names = [str(model["id"]) for model in self._get("models")["data"]]
            return [name for name in names if "embed" not in name.lower()]

        try:
            return self._retrying(fetch)
        except Refusal as refusal:
            if refusal.status in (401, 403):
                raise self.explain(refusal) from refusal
            return []
        except (ValueError, TypeError, LookupError):
            return []

    def loaded_context(self, model: str) -> int | None:
        """In tokens, if the server tells. It knows only once the model is loaded."""
        names = (model, f"{model}:latest")
        for path, keys in _SIZES.items():
            with suppress(httpx.HTTPError, Refusal, ValueError, TypeError, AttributeError):
                listed = self._get(f"{self._endpoint.url.removesuffix('/v1')}/{path}")
                for row in listed.get("data") or listed.get("models"):
                    if str(row.get("id") or row.get("name")).lower() in map(str.lower, names):
                        facts = row | (row.get("meta") or {})
                        sizes = [facts[key] for key in keys if facts.get(key, 0) > 0]
                        return int(min(sizes))
        return None

    def complete(self, request: dict[str, Any], show: Callable[[str], None]) -> Answer:
        """Raises `Refusal` for what the server said, and `ProviderError` for the connection."""
        path, absorb = "responses", absorb_response
        if "messages" in request:
            path, absorb = "chat/completions", absorb_completion
            request = {**request, "stream": True, "stream_options": {"include_usage": True}}
        is_bounded = "max_tokens" in request or "max_output_tokens" in request

        def fetch() -> Answer:
            with self._request("POST", path, json.dumps(body)) as chunks:
                return read_answer(chunks, absorb, show, stop_loops=not is_bounded)

        while True:
            body = dict(request)
            for name in self._refused & body.keys():
                value = body.pop(name)
                if other_name := _OPTIONAL[name]:
                    body[other_name] = value
            try:
                return self._retrying(fetch)
            except Refusal as refusal:
                refused = next((x for x in _OPTIONAL if x in body and refusal.rejects(x)), None)
                if refused is None:
                    raise
            self._refused.add(refused)
            if refused == "temperature":
                self._person.warn(f"This model refuses {SECTION}.temperature, so it uses its own.")

    def explain(self, refusal: Refusal, images: Sequence[Image] = ()) -> ProviderError:
        """`images` are those that the refused message brought."""
        status, key = refusal.status, self._endpoint.key
        said = " ".join((str(refusal).replace(key, "[key]") if key else str(refusal)).split())
        code = "" if status == 200 else f" with status {status}"
        text = f"{self._endpoint.url} answered{code}: {said[:400].rstrip('.') or 'no details'}."
        if status == 200 and refusal.is_quota:
            return QuotaReached(f"{text} Try again later, or check your plan.")
        if status in (402, 429):
            when = f"in {refusal.retry_after:.0f} seconds" if refusal.retry_after else "later"
            return QuotaReached(f"{text} Try again {when}, or check your plan.", delivered=False)
        # A server that knows only text may just call the request malformed, or too large.
        if images and (refusal.refuses_images or status in (400, 413, 415, 422)):
            names = ", ".join(image.path.name for image in images)
            advice = "Use a smaller image" if status == 413 else "Use a model that reads images"
            return ProviderError(
                f"The server refused the message with {names}. {text} {advice}, or start the task"
                " again without it.",
                delivered=False,
            )
        if status in (401, 403):
            advice = self._endpoint.key_advice
        elif status in (404, 405) or 300 <= status < 400:
            advice = f"Check {SECTION}.baseUrl, which usually ends in /v1, and {SECTION}.model."
        else:
            advice = "See the server's log."
        return ProviderError(f"{text} {advice}", delivered=not 300 <= status < 500)

    def _connection_error(self, error: httpx.HTTPError) -> ProviderError:
        url = self._endpoint.url
        if isinstance(error, UNSENT):
            return ProviderError(
                f"Can't reach {url}: {error}. Start the server, or correct {SECTION}.baseUrl.",
                delivered=False,
            )
        if isinstance(error, httpx.TimeoutException):
            return ProviderError(
                f"{url} was silent for {self._patience:g} s. If the model is just slow, raise"
                " protocol.timeoutMs."
            )
        return ProviderError(f"The connection to {url} broke: {error}. See the server's log.")


def _in_time(response: httpx.Response) -> Iterator[bytes]:
    deadline = time.monotonic() + _LONGEST_ANSWER
    for chunk in response.iter_bytes():
        if time.monotonic() > deadline:
            raise Refusal("the answer was still not finished after an hour")
        yield chunk


def _whole(chunks: Iterator[bytes]) -> bytes:
    body = bytearray()
    for chunk in chunks:
        body += chunk
        if len(body) > MAX_EVENT_BYTES:
            break
    return bytes(body)
