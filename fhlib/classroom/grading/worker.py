"""Have otter grade the one submission in the current folder, and write down what it found.

This runs in a process of its own, under limits. Only plain JSON goes back to the batch.
"""

import collections
import functools
import json
import re
import sys
from pathlib import Path
from typing import Any

import nbformat
import otter.execute
from nbclient.exceptions import DeadKernelError
from otter.api import grade_submission
from traitlets.config import Config

KERNEL = {"name": "fhlib-grading", "display_name": "Grading", "language": "python"}


def report_on(submission: Path, assignment: str | None) -> dict[str, Any]:
    """Each question's score and hints, and notes on the notebook as a whole."""
    try:
        handed_in = nbformat.reads(submission.read_text(encoding="utf-8-sig"), as_version=4)
        cells = _code_cells(handed_in)
        made_for = handed_in.metadata.get("otter", {}).get("assignment_name")
    except Exception:  # nbformat has no one error for a file that is not a notebook
        return {"notes": ["not a notebook: the file is empty, cut short or of another kind"]}
    if assignment and made_for not in (assignment, None):
        return {"notes": [f"this notebook is for the assignment {made_for}, not {assignment}"]}
    notes = _redefinitions(cells)
    if assignment and made_for is None:
        notes.append("this notebook was not made from the student copy")

    # Otter finds its tests by a relative path, so go back to IPython's first folder.
    cells.append(nbformat.v4.new_code_cell("__import__('os').chdir(_dh[0])"))
    metadata = {"kernelspec": KERNEL, "otter": {"assignment_name": assignment}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), "answers.ipynb")
    try:
        results = grade_submission("answers.ipynb", "autograder.zip", quiet=True)
    except DeadKernelError:
        return {"notes": ["the notebook's code crashed Python or made it exit"]}
    notes += _cell_errors(results.notebook)
    if results.catastrophic_error:
        return {"notes": ["the notebook's code kept the tests from running", *notes]}
    marks = {
        name: {"score": float(test.score), "possible": float(test.possible), "hints": _hints(test)}
        for name, test in results.results.items()
    }
    return {"marks": marks, "notes": notes}


def _code_cells(notebook: nbformat.NotebookNode) -> list[nbformat.NotebookNode]:
    """Without otter's marks in the metadata, every test runs once, after the last cell."""
    return [
        nbformat.v4.new_code_cell(
            cell.source, metadata={"number": number, "tags": cell.metadata.get("tags", [])}
        )
        for number, cell in enumerate(notebook.cells, start=1)
        if cell.cell_type == "code"
    ]


def _redefinitions(cells: list[nbformat.NotebookNode]) -> list[str]:
    source = "\n".join(cell.source for cell in cells)
    counts = collections.Counter(re.findall(r"^def (\w+)", source, re.MULTILINE))
    return [
        f"{name} is defined {count} times (a copied cell?); the last definition counts"
        for name, count in counts.items()
        if count > 1
    ]


def _cell_errors(executed: nbformat.NotebookNode) -> list[str]:
    return [
        f"cell {cell.metadata.number}: {output.ename}: {output.evalue}"
        for cell in executed.cells
        for output in cell.get("outputs", [])
        if output.output_type == "error" and "number" in cell.metadata
    ]


def _hints(test: Any) -> list[str]:
    """The failed cases' messages, without the source of a hidden test, which otter quotes."""
    hints = []
    for result in test.test_case_results:
        if not result.passed:
            raised = re.search(
                r"^Error at line.*\n.*\n(?:Mistake: )?((?s:.*))", result.message, re.M
            )
            unquoted = "a hidden test failed" if result.test_case.hidden else result.message
            hints.append(result.test_case.failure_message or (raised[1] if raised else unquoted))
    return hints


def _use_private_kernel(folder: Path) -> None:
    """Run this Python, whichever kernel the notebook names or the instructor has installed."""
    spec = folder / "jupyter" / "kernels" / KERNEL["name"] / "kernel.json"
    spec.parent.mkdir(parents=True)
    launch = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec.write_text(json.dumps(KERNEL | {"argv": launch}))
    if sys.platform != "win32":
        # Kernels that start together can pick the same TCP port. Otter has no setting for this.
        sockets = {"transport": "ipc", "ip": "kernel"}
        otter.execute.Config = functools.partial(Config, KernelManager=sockets)


if __name__ == "__main__":
    report_file = Path("report.json").resolve()
    _use_private_kernel(Path.cwd())
    try:
        report = report_on(Path("submission"), sys.argv[1] or None)
    except Exception as error:  # nobody reads this process's output: the report must say it
        report = {"notes": [f"otter failed with {type(error).__name__}: {error}"]}
    report_file.write_text(json.dumps(report))
