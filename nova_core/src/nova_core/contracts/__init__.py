"""The types that plugins and front ends implement, receive and return. Standard library only."""
