"""Jupyter notebooks as cells of code. Nothing here does I/O.

`parsing` finds the cells in the JSON, `showing` writes them as text, and `editing` puts an edited
text back, with `matching` to tell which cell became which. nbformat is not used, since it writes
the whole file anew.
"""
