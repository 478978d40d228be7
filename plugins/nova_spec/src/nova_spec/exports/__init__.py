"""Sharing a feature through the project's own files."""
