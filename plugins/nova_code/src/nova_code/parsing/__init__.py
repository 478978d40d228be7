"""All that runs in the parsers' own process. See `nova_code.worker`."""

Fault = tuple[int, str]
"""A line, and a few words that never quote the file: they may go to a model unchecked."""

Row = tuple[int, int, str, str]
"""A definition's first and last line, its kind and its name."""

LONG_FUNCTION = 60
"""An outline goes into a function of more lines than this."""
