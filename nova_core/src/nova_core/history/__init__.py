"""The one door to the user's files: apply, recover, undo, and what records them."""
