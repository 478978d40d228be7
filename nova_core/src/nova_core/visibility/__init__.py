"""The path guard and the ignore rules: which of a project's files a model may see."""
