"""Run lessons on ORL and store their outputs, with a still picture in place of each explorer.

Usage: python -m tools.refresh_notebooks [NOTEBOOK ...]
"""

import argparse
import os
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from fhlib.explore.widgets.explorer import STILLS_VARIABLE

LESSONS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def run(notebook: nbformat.NotebookNode, **options: Any) -> None:
    """Run a notebook on ORL, and keep the outputs that belong to the lesson."""
    environment = {name: value for name, value in os.environ.items() if name != "FHLIB_DATA"}
    # Files that a lesson writes go to a folder that is thrown away.
    with tempfile.TemporaryDirectory() as folder:
        NotebookClient(notebook, kernel_name="python3", record_timing=False, **options).execute(
            cwd=folder, env={**environment, STILLS_VARIABLE: "1"}
        )
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = _joined(filter(_belongs, cell.outputs))


def refresh(path: Path) -> None:
    """Run one notebook and rewrite it. If a cell fails, the file stays as it was."""
    notebook = nbformat.read(path, as_version=4)
    run(notebook)
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
    nbformat.write(notebook, path)


def _belongs(output: nbformat.NotebookNode) -> bool:
    """Warnings, widgets and the blanks that progress bars leave are not part of a lesson."""
    if output.get("name") == "stderr":
        print(f"left out: {output.text.strip()[-300:]!r}")
        return False
    return "data" not in output or (bool(output.data) and WIDGET_VIEW not in output.data)


def _joined(outputs: Iterable[nbformat.NotebookNode]) -> list[nbformat.NotebookNode]:
    """Printed text arrives in pieces that depend on timing."""
    joined: list[nbformat.NotebookNode] = []
    for output in outputs:
        if joined and joined[-1].output_type == output.output_type == "stream":
            joined[-1].text += output.text
        else:
            joined.append(output)
    return joined


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, default=LESSONS)
    for path in parser.parse_args().notebooks:
        start = time.perf_counter()
        refresh(path)
        print(f"{path.name}: {time.perf_counter() - start:.0f} s, {path.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
