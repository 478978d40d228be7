"""OAuth and OpenID Connect with OpenAI's issuer."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import httpx
from authlib.common.security import generate_token
from authlib.oauth2 import OAuth2Error
from authlib.oauth2.client import OAuth2Client
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet

from nova_core.api import ProviderBroken, ProviderError
from nova_provider_chatgpt_plan.account import Registration, Tokens
from nova_provider_chatgpt_plan.network import PROXY_ADVICE, connect, unreachable
from nova_provider_chatgpt_plan.options import API, is_safe

PLAN_SCOPE = "chatgpt.tokens.use.direct"
NEW_CLIENT = "dynamic_agent_client"
_SCOPES = f"openid profile email offline_access resource.invoke {PLAN_SCOPE}"
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri", "revocation_endpoint")
_PATIENCE = 30
_CLOCK_SKEW = 300


class GrantRefused(Exception):
    """The token endpoint has answered with this OAuth error."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code


@dataclass(frozen=True, repr=False)
class Attempt:
    """The values that tie one sign-in's steps together."""

    redirect_uri: str
    state: str = field(default_factory=generate_token)
    nonce: str = field(default_factory=generate_token)
    verifier: str = field(default_factory=lambda: generate_token(64))


@dataclass(frozen=True)
class Grant:
    subject: str
    email: str
    tokens: Tokens | None
    """None if the person has let Nova know who they are, but not use their plan."""


class Issuer:
    def __init__(self, url: str) -> None:
        self._url = url
        self._http = connect(url, _PATIENCE)

    def close(self) -> None:
        self._http.close()

    def address_to_open(self, account: Registration, attempt: Attempt) -> str:
        """It is printed, so it holds no `id_token_hint`."""
        extra: dict[str, Any] = {} if account.client_id else {"agent_name_hint": "Nova"}
        if account.needs_consent:
            extra["prompt"] = "consent"
        address, _ = self._client(account.client_id or NEW_CLIENT).create_authorization_url(
            self._endpoints["authorization_endpoint"],
            state=attempt.state,
            code_verifier=attempt.verifier,
            redirect_uri=attempt.redirect_uri,
            scope=_SCOPES,
            nonce=attempt.nonce,
            resource=API,
            ext_agent_host_id=account.host_id,
            **extra,
        )
        return address

    def exchange(self, client_id: str, code: str, attempt: Attempt) -> Grant:
        with self._explaining():
            keys = KeySet.import_key_set(self._get(self._endpoints["jwks_uri"]))
            answer = self._client(client_id).fetch_token(
                self._endpoints["token_endpoint"],
                auth=httpx.Auth(),
                client_id=client_id,
                code=code,
                code_verifier=attempt.verifier,
                redirect_uri=attempt.redirect_uri,
                resource=API,
            )
            claims = self._verified(answer["id_token"], keys, client_id, attempt.nonce)
            may_spend = PLAN_SCOPE in answer.get("scope", "").split()
            tokens = _tokens(answer) if may_spend else None
            return Grant(str(claims["sub"]), str(claims.get("email") or ""), tokens)

    def refresh(self, client_id: str, tokens: Tokens) -> Tokens:
        with self._explaining():
            answer = self._client(client_id).refresh_token(
                self._endpoints["token_endpoint"],
                tokens.refresh_token,
                auth=httpx.Auth(),
                client_id=client_id,
                resource=API,
            )
            return _tokens(answer)

    def revoke(self, client_id: str, tokens: Tokens) -> None:
        with self._explaining():
            self._client(client_id).revoke_token(
                self._endpoints["revocation_endpoint"],
                tokens.refresh_token,
                "refresh_token",
                body=str(httpx.QueryParams(client_id=client_id)),
                auth=httpx.Auth(),
            ).raise_for_status()

    def _client(self, client_id: str) -> OAuth2Client[Any, httpx.Response]:
        return OAuth2Client(self._http, client_id, code_challenge_method="S256")

    @cached_property
    def _endpoints(self) -> dict[str, str]:
        with self._explaining():
            found = self._get(f"{self._url}/.well-known/openid-configuration")
            endpoints = {name: found[name] for name in ("issuer", *_ENDPOINTS) if name in found}
            is_own = endpoints["issuer"].rstrip("/") == self._url
            if not (is_own and all(map(is_safe, endpoints.values()))):
                raise ProviderBroken(
                    f"{self._url} names another issuer, or an address that isn't https, so Nova"
                    " sends it nothing. Check the setting `issuer`, and any proxy.",
                    delivered=False,
                )
            return {name: endpoints[name] for name in _ENDPOINTS[:-1]} | endpoints

    def _get(self, url: str) -> Any:
        return self._http.get(url).raise_for_status().json()

    def _verified(self, id_token: str, keys: KeySet, client_id: str, nonce: str) -> CodeIDToken:
        expected: Any = {
            "iss": {"essential": True, "value": self._endpoints["issuer"]},
            "aud": {"essential": True, "value": client_id},
        }
        try:
            token = jwt.decode(id_token, keys, algorithms=["RS256"])
            known = {"nonce": nonce, "client_id": client_id}
            claims = CodeIDToken(token.claims, token.header, expected, known)
            claims.validate(leeway=_CLOCK_SKEW)
        except JoseError as error:
            raise ProviderError(
                f"The sign-in's proof of identity is not valid ({error.error}), so Nova has kept"
                " nothing. Check this computer's clock, then run `nova login` again.",
                delivered=False,
            ) from None
        return claims

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        """No answer is quoted, since it could hold a token."""
        try:
            yield
        except OAuth2Error as error:
            said: object = error.error
            raise GrantRefused(str(said.get("code") if isinstance(said, dict) else said)) from None
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            advice = "Try again later." if status == 429 or status >= 500 else PROXY_ADVICE
            text = f"{self._url} answered with status {status}. {advice}"
            raise ProviderError(text, delivered=False) from None
        except httpx.HTTPError as error:
            raise unreachable(self._url, error) from None
        except (ValueError, LookupError, TypeError, AttributeError, JoseError):
            text = f"What came from {self._url} is not OpenAI's usual answer. {PROXY_ADVICE}"
            raise ProviderError(text, delivered=False) from None


def _tokens(answer: Any) -> Tokens:
    return Tokens(
        access_token=answer["access_token"],
        refresh_token=answer["refresh_token"],
        expires_at=time.time() + float(answer.get("expires_in", 3600)),
    )
