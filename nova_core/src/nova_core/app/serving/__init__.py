"""The table of tools, served to a model that calls them itself."""
