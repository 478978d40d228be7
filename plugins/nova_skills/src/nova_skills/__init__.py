"""Markdown pages as skills for Nova."""

NOVA_API = 1
