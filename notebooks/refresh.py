"""Run the notebooks, or those named, and store their outputs: `python notebooks/refresh.py`."""

import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, record_timing=False, store_widget_state=False).execute()
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if not is_passing_notice(output)]
    notebook.metadata.language_info = {"name": "python"}
    nbformat.write(notebook, path)


def is_passing_notice(output: nbformat.NotebookNode) -> bool:
    """A progress bar or a notice of compiling. A warning stays, for the tests to find."""
    if output.get("name") == "stderr":
        return "Warning" not in output.text
    return "application/vnd.jupyter.widget-view+json" in output.get("data", {})


if __name__ == "__main__":
    for path in [*map(Path, sys.argv[1:])] or sorted(Path(__file__).parent.glob("*.ipynb")):
        started = time.monotonic()
        refresh(path)
        print(f"{path.name}: {time.monotonic() - started:.0f} s")
