"""The types that plugins implement, receive and return. Standard library only."""
