"""One step of the loop for each phase of a task."""
