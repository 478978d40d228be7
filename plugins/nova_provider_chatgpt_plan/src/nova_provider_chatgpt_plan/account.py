"""What is stored of the sign-in. Reading it needs neither the keyring nor the network."""

from pathlib import Path
from uuid import uuid4

from pydantic import Field

from nova_provider_chatgpt_plan.options import own_folder
from nova_provider_chatgpt_plan.records import Part, Record


class Tokens(Part):
    access_token: str = Field(repr=False, pattern=r"^[!-~]+$")
    refresh_token: str = Field(repr=False, min_length=1)
    expires_at: float


class Registration(Record):
    host_id: str = Field(default_factory=lambda: uuid4().urn)
    issuer: str = ""
    client_id: str = ""
    """Issued for one account and workspace, and kept after signing out."""
    subject: str = ""
    email: str = ""
    needs_consent: bool = False
    """The person has declined the use of their plan, so the next sign-in asks again."""
    tokens: Tokens | None = None
    """Only where there is no keyring."""
    sealed_tokens: str = Field(default="", repr=False)
    """Encrypted with a key that the keyring holds."""

    @property
    def has_tokens(self) -> bool:
        return bool(self.tokens or self.sealed_tokens)

    def save(self) -> None:
        self.write(_path())


def registration(issuer: str) -> Registration:
    """What another issuer gave is never offered to this one."""
    stored = Registration.read(_path()) or Registration()
    if stored.issuer == issuer:
        return stored
    return Registration(host_id=stored.host_id, issuer=issuer)


def _path() -> Path:
    return own_folder() / "account.json"
