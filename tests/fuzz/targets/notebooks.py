"""A notebook: shown as cells, and saved again with no edit and with one."""

import json

from nova_core.project.files import ProjectFiles
from nova_core.project.forms import Original, View
from nova_notebooks.form import NotebookForm

PATH = "a.ipynb"
OUTPUTS = [
    {"output_type": "stream", "name": "stdout", "text": ["1\n"]},
    {"output_type": "display_data", "data": {"image/png": "iVBORw0KGgo" * 9, "text/plain": "x"}},
    {"output_type": "error", "ename": "E", "evalue": "bad", "traceback": ["\x1b[0mline"]},
]
CELLS = [
    {"cell_type": "markdown", "id": "a", "metadata": {}, "source": ["# Caf\xe9\n", "# %%"]},
    {"cell_type": "code", "id": "b", "metadata": {}, "outputs": OUTPUTS, "source": "x = 1\n"},
    {"cell_type": "raw", "source": []},
]
FORMAT_4 = {"cells": CELLS, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
FORMAT_3 = {"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "code", "input": ["x = 1"]}]}]}
SEEDS = [
    json.dumps(FORMAT_4),
    json.dumps(FORMAT_4, indent=1, ensure_ascii=False),
    json.dumps(FORMAT_3, indent=1),
]
TOKENS = [
    *(f'"{key}": ' for each in (FORMAT_4, *CELLS, *OUTPUTS) for key in each),
    *('"attachments": ', '"kernelspec": ', '"input": ', "null, ", "[], ", "{}, ", "7, ", "# %%"),
]


def check(data, folder):
    warnings, offered = [], {"notebook": NotebookForm()}
    forms = ProjectFiles(folder / "project", forms=lambda: offered, warn=warnings.append).forms
    forms.text(PATH, data)
    forms.quotable(PATH, data)
    if forms.why_no_source(PATH, data) is None and b"{" in data:
        cells, original = forms.to_edit(PATH, data, View.SOURCE), Original(PATH, data)
        assert forms.to_save(PATH, cells, original)[0] == data
        edited, _ = forms.to_save(PATH, cells.replace(b"x = 1", b"x = 2"), original)
        assert forms.why_no_source(PATH, edited) is None
    assert not warnings, "the form failed, or would alter the file"
