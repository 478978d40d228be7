"""From a reply's text and the files' bytes to a plan. Nothing here does I/O.

Start at `plan.plan_patch`. It has `read/` turn the text into `edits`, and `place/` fit those to
the files, which gives `changes`: the bytes of each file before and after.

`decoding` turns a patch file into text first. `render` shows changes as a clean diff, and
`reversal` takes one back. They share `document` (a file as lines), `line_diff` and `quoting`.
"""
