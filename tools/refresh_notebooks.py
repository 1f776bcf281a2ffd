"""Run lessons on ORL and store their outputs, with a still picture in place of each explorer.

Usage: python -m tools.refresh_notebooks [NOTEBOOK ...]
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from fhlib.explore.widgets.explorer import STILLS_VARIABLE

LESSONS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def refresh(path: Path) -> None:
    """Run one notebook and rewrite it. If a cell fails, the file stays as it was."""
    notebook = nbformat.read(path, as_version=4)
    environment = {name: value for name, value in os.environ.items() if name != "FHLIB_DATA"}
    # Files that a lesson writes go to a folder that is thrown away.
    with tempfile.TemporaryDirectory() as folder:
        NotebookClient(
            notebook, kernel_name="python3", record_timing=False, coalesce_streams=True
        ).execute(cwd=folder, env={**environment, STILLS_VARIABLE: "1"})
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if _belongs(output, path)]
    nbformat.write(notebook, path)


def _belongs(output: nbformat.NotebookNode, path: Path) -> bool:
    """Progress bars, compile notices and warnings are not part of a lesson."""
    if output.get("name") == "stderr":
        print(f"{path.name}: left out {output.text.strip()[-300:]!r}")
        return False
    return WIDGET_VIEW not in output.get("data", {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, default=LESSONS)
    for path in parser.parse_args().notebooks:
        start = time.perf_counter()
        refresh(path)
        print(f"{path.name}: {time.perf_counter() - start:.0f} s, {path.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
