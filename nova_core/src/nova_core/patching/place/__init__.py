"""From edits and the files' bytes to changes. A hunk that could be read two ways is in doubt.

`planner` takes the edits in turn, and keeps the results in `patched_files`. Files that are given
in full go to `whole_files`. The rest go to `apply_hunks`, which takes each hunk through:

1. `clean_hunk`: drop the prose after it, and notice if it was cut off.
2. `locate_hunk`: choose its one place, searching the `indexed_file` and its `headings`.
3. `blank_lines` and `indentation`: make its whitespace agree with the file's.
4. `placeholders`: refuse a comment such as "the rest is unchanged" that stands in for code.

Any step may raise one of the `hunk_errors`, unless the person has chosen one of its readings.
A whole file goes through `retyping`. Every result is then checked for `conflicts` and `tabs`.
"""
