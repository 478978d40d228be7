"""Running a skill's scripts.

`words` splits a command, `placing` leads the words that name the skill's files to a folder, and
`copying` makes that a throwaway copy. `guide` joins them for Nova's core.
"""
