"""What may be seen of a project: the path guard, ignore rules, the tree and search."""
