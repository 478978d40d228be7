"""The `nova` command and its interactive shell."""
