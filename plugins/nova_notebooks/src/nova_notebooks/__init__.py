"""Jupyter notebooks as cells of code. Nothing here does I/O.

`parsing` finds the cells in the JSON, `showing` writes them as text, and `editing` puts an edited
text back, with `matching` to tell which cell became which. nbformat is not used, since it writes
the whole file anew.
"""

from typing import TYPE_CHECKING

from nova_core.api import hookimpl

if TYPE_CHECKING:
    from nova_core.api import FileForm

NOVA_API = 1


@hookimpl
def nova_file_forms() -> list["FileForm"]:
    from nova_notebooks.form import NotebookForm

    return [NotebookForm()]
