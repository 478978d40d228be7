"""The registry: metadata in SQLite, contents as Markdown in Git, and what keeps them in step."""
