"""`nova-agent/1`: replies, prompts and segments. No I/O."""
