"""Reviewing changes that a person has made."""
