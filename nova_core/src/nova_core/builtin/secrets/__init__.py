"""The built-in secret detector."""
