"""Who does what, and the same for other tools."""
