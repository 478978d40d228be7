"""Any OpenAI-compatible endpoint for Nova."""

NOVA_API = 1
