"""Runs the example notebook in a real kernel."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parent.parent / "examples" / "tutorial.ipynb"


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_it_is_stored_without_outputs():
    cells = code_cells(nbformat.read(NOTEBOOK, 4))
    assert cells and not any(cell.outputs or cell.execution_count for cell in cells)


def test_each_cell_shows_its_result_once(tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)  # the kernel then draws inline
    notebook = nbformat.read(NOTEBOOK, 4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    for cell in code_cells(notebook):
        results = [output.data for output in cell.outputs if "data" in output]
        rich = [kind for data in results for kind in data if kind in ("text/html", "image/png")]
        is_figure = ".plot_" in cell.source
        assert rich == ["image/png" if is_figure else "text/html"], cell.source
        assert "Warning" not in "".join(output.get("text", "") for output in cell.outputs)
