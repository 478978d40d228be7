"""Structured pytest results for Nova."""

NOVA_API = 1
