"""The stages of a run. Each skips what is already done, which is how it resumes."""
