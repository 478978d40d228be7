"""Reading a diff for risks, with no model."""
