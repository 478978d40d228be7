"""Claude for Nova, in a real browser."""

NOVA_API = 1
