import pytest

from nova_core.testing import ScriptedProvider
from tests.core.driver import open_app


@pytest.fixture
def open_workspace(nova):
    def open_(*replies, approve=(), most=None):
        app, model = open_app(nova.root), ScriptedProvider(replies)
        app.providers.stand_ins, app.providers.for_this_run = {model.name: model}, model.name
        app.approvals.grant(approve)
        app.outbound.budget.limit = most
        return app.workspace, model.sent

    return open_
