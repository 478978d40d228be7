"""Independent review of Nova's patches, with a human gate."""

NOVA_API = 1
