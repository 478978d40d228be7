"""Keeping the tokens.

The keyring holds a key to them, and not the tokens themselves: an entry of Windows' is too small,
and several entries can't be replaced at once.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import keyring
from filelock import FileLock, Timeout
from joserfc import jwe
from joserfc.jwk import OctKey
from keyring.errors import KeyringLocked

from nova_core.api import ProviderError, ProviderPaused
from nova_provider_chatgpt_plan.account import Registration, Tokens
from nova_provider_chatgpt_plan.records import make_own_folder

_SERVICE = "nova-agent chatgpt-plan"
_CIPHER = {"alg": "dir", "enc": "A256GCM"}
_LOCK_SECONDS = 120


@contextmanager
def locked() -> Iterator[None]:
    """A refresh token works once, and a second use ends the sign-in, so Novas take turns."""
    try:
        with FileLock(make_own_folder() / "lock", timeout=_LOCK_SECONDS):
            yield
    except Timeout:
        busy = "Another Nova is renewing the ChatGPT sign-in. Let it finish, or stop it."
        raise ProviderError(busy, delivered=False) from None


def key_for_signing_in(account: Registration) -> OctKey | None:
    """None where there is no keyring. A locked one is not taken for none."""
    try:
        if not keyring.get_password(_SERVICE, account.host_id):
            secret = str(OctKey.generate_key(256).as_dict(private=True)["k"])
            keyring.set_password(_SERVICE, account.host_id, secret)
    except KeyringLocked:
        raise ProviderPaused(
            "The system's keyring is locked. Unlock it, then run `nova login` again. To keep the"
            " sign-in in a private file instead, run that with PYTHON_KEYRING_BACKEND set to"
            " keyring.backends.null.Keyring.",
            delivered=False,
        ) from None
    except Exception:  # each system's keyring has errors of its own
        return None
    return _key(account)  # read back, since a keyring that is turned off keeps nothing


def store(account: Registration, tokens: Tokens, key: OctKey | None) -> None:
    """The key is had before the tokens are, since a keyring may lock at any moment."""
    account.tokens, account.sealed_tokens = tokens, ""
    if key:
        sealed = jwe.encrypt_compact(_CIPHER, tokens.model_dump_json(by_alias=True), key)
        account.tokens, account.sealed_tokens = None, sealed
    account.save()


def load(account: Registration) -> tuple[Tokens | None, OctKey | None]:
    """The tokens, and the key with which to store their successors."""
    if not account.sealed_tokens:
        return account.tokens, None
    if key := _key(account):
        with suppress(Exception):  # the key is another, or the text has been changed
            opened = jwe.decrypt_compact(account.sealed_tokens, key)
            return Tokens.model_validate_json(opened.plaintext or b""), key
    raise ProviderPaused(
        "The system's keyring doesn't open your ChatGPT sign-in. Unlock it, or run `nova login`.",
        delivered=False,
    )


def clear(account: Registration) -> None:
    was_sealed, account.tokens, account.sealed_tokens = account.sealed_tokens, None, ""
    account.save()
    if was_sealed:
        with suppress(Exception):  # the key now opens nothing
            keyring.delete_password(_SERVICE, account.host_id)


def _key(account: Registration) -> OctKey | None:
    with suppress(Exception):
        if secret := keyring.get_password(_SERVICE, account.host_id):
            return OctKey.import_key({"kty": "oct", "k": secret})
    return None
