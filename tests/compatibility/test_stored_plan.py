"""What a ChatGPT plan's sign-in and chats were first stored as still opens."""

import shutil
from pathlib import Path

import pytest

from nova_core.api import ChatLost, ConfigError, Reply
from nova_core.chat.repeating import Repeats
from nova_core.chat.thread import ChatState, Thread
from nova_core.system.records import fingerprint
from nova_provider_chatgpt_plan import history, vault
from nova_provider_chatgpt_plan.account import registration
from nova_provider_chatgpt_plan.options import ISSUER
from nova_provider_chatgpt_plan.provider import PlanProvider

FIXTURES = Path(__file__).parent / "fixtures" / "chatgpt-plan"


@pytest.fixture
def stored(private_home):
    return shutil.copytree(FIXTURES, private_home / "chatgpt-plan")


def test_the_sign_in_the_models_and_a_chat_open(nova, stored):
    account, chat = registration(ISSUER), history.recall("0a1b")
    tokens, _ = vault.load(account)
    assert (account.client_id, tokens.access_token) == ("oaiapp_example", "example")
    assert PlanProvider().expected_limit(nova.app().settings) == 12_800
    assert chat.reply_to("nova-01") == Reply("Seen")
    assert chat.turns()[0]["content"][0]["image_url"] == "data:image/png;base64,iVBOR//+"


def test_a_newer_format_is_refused(stored):
    (stored / "account.json").write_text('{"version": 2}')
    with pytest.raises(ConfigError, match="Upgrade Nova"):
        registration(ISSUER)


def test_the_list_of_what_a_chat_could_see_opens(nova):
    digest = fingerprint(["app.py", "plans.txt"])
    listed = (FIXTURES / "visible.json").read_bytes()
    nova.write({f".nova_agents/output/visible-{digest}.json": listed, ".novaignore": "plans.txt"})
    app, thread = nova.app(), Thread(provider="any", chat=ChatState(could_see=digest))
    with pytest.raises(ChatLost, match=r"plans\.txt is now private"):
        Repeats(app.files, app.state, app.outbound.gate("any")).check(thread)
