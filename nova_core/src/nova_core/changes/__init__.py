"""Preparing a patch, objecting to it, applying, testing and undoing it. Knows no session."""
