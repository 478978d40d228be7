"""Nova's core. Plugins import `nova_core.api` and `nova_core.testing`; the rest is internal."""

__version__ = "0.1.0"
