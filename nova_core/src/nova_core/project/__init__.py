"""Reading what is visible: a file's text, the tree and search."""
