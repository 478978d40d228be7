"""The roles, the providers that take them, and their export to other tools."""
