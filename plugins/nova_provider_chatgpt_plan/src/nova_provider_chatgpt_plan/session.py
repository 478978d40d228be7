"""Keeping a sign-in alive, and ending it."""

import time
from contextlib import closing, suppress

from nova_core.api import NovaError, ProviderError, ProviderPaused
from nova_provider_chatgpt_plan import vault
from nova_provider_chatgpt_plan.account import Registration, registration
from nova_provider_chatgpt_plan.issuer import GrantRefused, Issuer

_MARGIN_SECONDS = 120
_PAUSES_BEFORE_REVOKING = (0, 1, 2)
_ENDED = ("invalid_grant", "invalid_refresh_token", "token_expired", "refresh_token_")


def access_token(issuer_url: str, *, refused: str = "") -> str:
    """A token that has time left, and isn't the one that has just been `refused`."""
    with vault.locked():
        account = registration(issuer_url)  # read in turn: another Nova may have just renewed it
        tokens, key = vault.load(account)
        if tokens is None:
            text = "Nova is not signed in to ChatGPT. Run `nova login`."
            raise ProviderPaused(text, delivered=False)
        if tokens.access_token == refused or tokens.expires_at - time.time() < _MARGIN_SECONDS:
            with closing(Issuer(issuer_url)) as issuer:
                try:
                    tokens = issuer.refresh(account.client_id, tokens)
                except GrantRefused as error:
                    raise _not_renewed(account, error.code) from None
            vault.store(account, tokens, key)
        return tokens.access_token


def sign_out(issuer_url: str) -> bool:
    """Forget the tokens. The result says whether OpenAI has confirmed that they are void."""
    with vault.locked():
        account = registration(issuer_url)
        try:
            return _revoked(account)
        finally:
            vault.clear(account)


def _revoked(account: Registration) -> bool:
    try:
        tokens, _ = vault.load(account)
    except ProviderPaused:  # each further look would ask for the keyring's password again
        return False
    for pause in _PAUSES_BEFORE_REVOKING:
        time.sleep(pause)
        with suppress(NovaError), closing(Issuer(account.issuer)) as issuer:
            if tokens:
                issuer.revoke(account.client_id, tokens)
            return True
    return False


def _not_renewed(account: Registration, code: str) -> ProviderError:
    """Only OpenAI's word that the sign-in is over deletes the tokens."""
    if code.startswith(_ENDED):
        vault.clear(account)
        text = "Your ChatGPT sign-in was withdrawn, or has expired. Run `nova login`."
        return ProviderPaused(text, delivered=False)
    return ProviderError(
        f"OpenAI didn't renew the sign-in ({code[:80]}). Try again later. If it lasts, run"
        " `nova login --another-account`, which registers Nova anew.",
        delivered=False,
    )
