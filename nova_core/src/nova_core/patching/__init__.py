"""From a reply's text and the files' bytes to a plan. No I/O."""
