"""Scripted replies for Nova, with no model."""

NOVA_API = 1
