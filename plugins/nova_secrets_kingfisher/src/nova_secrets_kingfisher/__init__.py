"""Kingfisher as a secret detector for Nova."""

NOVA_API = 1
