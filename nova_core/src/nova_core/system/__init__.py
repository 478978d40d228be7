"""The operating system: bytes and text, files, locks and processes."""
