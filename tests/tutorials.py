"""The tutorials' exercises, and ``python -m tests.tutorials NOTEBOOK...``, which renews outputs."""

import os
import re
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
#: The outputs that are committed. Charts hold unrounded numbers, and widgets need their kernel.
KEPT = ("text/plain", "text/html", "text/markdown")


def exercises(notebook):
    """The code of each "Try it": the cells under that heading, up to the next heading."""
    under_heading = False
    for cell in notebook.cells:
        if cell.cell_type != "markdown":
            continue
        if cell.source.lstrip().startswith("#"):
            under_heading = cell.source.strip() == "## Try it"
        elif under_heading:
            yield "\n".join(re.findall(r"^```python\n(.*?)^```", cell.source, re.S | re.M))


def renew(path):
    notebook = nbformat.read(path, as_version=4)
    options = {"coalesce_streams": True, "record_timing": False, "store_widget_state": False}
    NotebookClient(notebook, **options).execute()
    notebook.metadata["language_info"] = {"name": "python"}
    for output in (each for cell in notebook.cells for each in cell.get("outputs", [])):
        if "data" in output:
            output.data = {kind: output.data[kind] for kind in KEPT if kind in output.data}
            output.metadata = {}
    nbformat.write(notebook, path)


if __name__ == "__main__":
    os.environ["TQDM_DISABLE"] = "1"
    for path in sys.argv[1:] or NOTEBOOKS:
        renew(path)
