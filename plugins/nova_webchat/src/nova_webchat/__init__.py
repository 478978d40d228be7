"""The browser driver that Nova's chat-site providers share."""

NOVA_API = 1
