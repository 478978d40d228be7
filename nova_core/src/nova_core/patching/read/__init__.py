"""From a reply's text to edits, without looking at any file of the project.

`reply.read_reply` walks through the text with a `line_reader`, and hands each patch to the module
for its format: `unified_diff`, `search_replace` or `begin_patch`. For a hunk with no header,
`file_names` finds the file in the prose above it.
"""
