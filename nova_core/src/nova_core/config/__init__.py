"""Settings in three layers, and the trust that a project's layers need."""
