"""A vendor's own signed-in program as Nova's model."""

NOVA_API = 1
