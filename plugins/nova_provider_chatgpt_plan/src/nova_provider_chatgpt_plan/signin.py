"""Signing in, in the person's everyday browser."""

import threading
import time
import webbrowser
from contextlib import closing, suppress

from nova_core.api import NovaError, Person, ProviderBroken, ProviderError, ProviderPaused
from nova_provider_chatgpt_plan import callback, vault
from nova_provider_chatgpt_plan.account import Registration, Tokens, registration
from nova_provider_chatgpt_plan.issuer import NEW_CLIENT, Attempt, Grant, GrantRefused, Issuer
from nova_provider_chatgpt_plan.options import OTHER_ROUTE, USAGE_PAGE, own_folder

WAIT_SECONDS = 600
_ANOTHER = "For another account, run `nova login --another-account`."
_DECLINED = (
    "You didn't allow Nova to use your ChatGPT plan, so it is not signed in. To allow it, run"
    f" `nova login` again. {OTHER_ROUTE}"
)


def sign_in(issuer_url: str, person: Person, *, another_account: bool = False) -> None:
    """Whoever is signed in stays so, unless this succeeds."""
    with vault.locked():
        account = earlier = registration(issuer_url)
        earlier.save()  # OpenAI wants the host's id stored before it is first used
        key = vault.key_for_signing_in(earlier)
    if another_account:
        account = Registration(host_id=earlier.host_id, issuer=issuer_url)
    is_first_use = not account.subject
    with closing(Issuer(issuer_url)) as issuer:
        try:
            tokens = _authorise(issuer, account, person)
        except NovaError:
            _keep_registration(account)
            raise
        with vault.locked():
            if (latest := registration(issuer_url)).client_id != account.client_id:
                _sign_out_quietly(issuer, latest)
            vault.store(account, tokens, key)
    person.tell(f"Signed in{account.email and ' as '}{account.email}.")
    if account.tokens:
        person.tell(f"No system keyring answers, so a private file in {own_folder()} holds that.")
    if is_first_use:
        person.tell(f"Nova's requests now use your ChatGPT plan. Manage usage: {USAGE_PAGE}")


def _authorise(issuer: Issuer, account: Registration, person: Person) -> Tokens:
    with _listening(person) as page:
        attempt = Attempt(page.address)
        page.listen_for(attempt.state)
        _send_person(issuer.address_to_open(account, attempt), page, person)
    code = _code_in(page.answer, account)
    grant = _exchanged(issuer, account, code, attempt)
    if account.subject not in ("", grant.subject):
        known = account.email or "another account"
        raise _failure(f"Nova is registered for {known}, and that was not it. {_ANOTHER}")
    account.needs_consent = grant.tokens is None
    if grant.tokens is None:
        raise ProviderBroken(_DECLINED, delivered=False)
    account.subject, account.email = grant.subject, grant.email
    return grant.tokens


def _listening(person: Person) -> callback.Callback:
    with suppress(OSError):
        return callback.Callback(callback.USUAL_PORT)
    try:
        page = callback.Callback(0)
    except OSError as error:
        raise _failure(
            f"Nova can't listen on 127.0.0.1 for the sign-in: {error.strerror}. Allow that in"
            " your firewall, then run `nova login` again."
        ) from error
    person.tell(
        f"Port {callback.USUAL_PORT} is busy, so this sign-in uses {page.port}. Just go on."
    )
    return page


def _send_person(address: str, page: callback.Callback, person: Person) -> None:
    """Return when the browser is back."""
    person.tell(f"Continue with ChatGPT in your browser. If none opens, go to:\n{address}")
    no_browser = threading.Event()
    # Opening one can last until that browser is closed.
    threading.Thread(target=_open, args=(address, no_browser), daemon=True).start()
    deadline = time.monotonic() + WAIT_SECONDS
    while not page.arrived.wait(0.1):
        if no_browser.is_set():
            no_browser.clear()
            _do_without_browser(page, person)
        elif time.monotonic() > deadline:
            late = "The sign-in was not finished in time. Run `nova login` again."
            raise ProviderPaused(late, delivered=False)


def _open(address: str, no_browser: threading.Event) -> None:
    with suppress(webbrowser.Error):
        if webbrowser.open(address):
            return
    no_browser.set()


def _do_without_browser(page: callback.Callback, person: Person) -> None:
    person.warn(
        "Nova found no browser here. Open that address on another computer. To let it come back,"
        f" first run there: ssh -L {page.port}:127.0.0.1:{page.port} THIS-COMPUTER"
    )
    question = (
        "Or, once that browser can't load 127.0.0.1, paste the address of that page here."
        " Enter alone waits for the browser."
    )
    while not page.arrived.is_set() and (pasted := (person.ask(question) or "").strip()):
        page.take(pasted)
        question = f"That is not this sign-in's address, which starts with {page.address}. Again:"


def _code_in(answer: dict[str, str], account: Registration) -> str:
    if answer.get("error") == "access_denied":
        account.needs_consent = bool(account.client_id)
        raise ProviderBroken(_DECLINED, delivered=False)
    if "error" in answer or not answer.get("code"):
        cause = (answer.get("error_description") or answer.get("error") or "no code came")[:200]
        raise _failure(f"OpenAI ended the sign-in ({cause}). Run `nova login` again. {_ANOTHER}")
    issued = answer.get("client_id") or account.client_id
    if issued in ("", NEW_CLIENT):
        raise _failure("OpenAI didn't finish registering Nova. Run `nova login` again.")
    if account.client_id not in ("", issued):
        raise _failure(f"The sign-in came back for another registration than Nova's. {_ANOTHER}")
    account.client_id = issued
    return answer["code"]


def _exchanged(issuer: Issuer, account: Registration, code: str, attempt: Attempt) -> Grant:
    try:
        return issuer.exchange(account.client_id, code, attempt)
    except GrantRefused as refused:
        if refused.code != "invalid_grant":
            raise _failure(f"OpenAI refused the sign-in ({refused}). {_ANOTHER}") from None
        raise ProviderBroken(
            "OpenAI refused the sign-in, as it does for an account without ChatGPT Plus or Pro."
            f" If you have one of those, run `nova login` again. {_ANOTHER} {OTHER_ROUTE}",
            delivered=False,
        ) from None


def _keep_registration(account: Registration) -> None:
    """So that the next attempt doesn't register Nova a second time."""
    with vault.locked():
        latest = registration(account.issuer)
        if latest.client_id == account.client_id or not latest.subject:
            latest.client_id, latest.needs_consent = account.client_id, account.needs_consent
            latest.save()


def _sign_out_quietly(issuer: Issuer, account: Registration) -> None:
    with suppress(NovaError):
        if tokens := vault.load(account)[0]:
            issuer.revoke(account.client_id, tokens)


def _failure(text: str) -> ProviderError:
    return ProviderError(text, delivered=False)
