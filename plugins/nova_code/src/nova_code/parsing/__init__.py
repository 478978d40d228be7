"""All that runs in the parsers' own process. See `nova_code.worker`."""

Fault = tuple[int, str]
"""A line, and a few words that never quote the file: they may go to a model unchecked."""
