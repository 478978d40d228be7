"""The interface for a real terminal, or a pipe. The only room that prints."""
