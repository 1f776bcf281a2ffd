"""The bundled masters and student copies, and altered versions of them."""

import json

from fhlib.storage import bundled

NAMES = ["patches", "procrustes", "svt", "n2sopr", "svu-hog"]


def master(name):
    return bundled("notebooks") / "instructor" / f"{name}.ipynb"


def student_copy(name):
    return bundled("notebooks") / "assignments" / f"{name}.ipynb"


def read(path):
    """A notebook as a dictionary, with each cell's source as one string."""
    notebook = json.loads(path.read_text(encoding="utf-8"))
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def defined_in(cell):
    return cell["source"].removeprefix("def ").partition("(")[0]


SOLUTIONS = {
    defined_in(cell): cell["source"]
    for name in NAMES
    for cell in read(master(name))["cells"]
    if cell["cell_type"] == "code" and "# BEGIN SOLUTION" in cell["source"]
}


def answers(*extra_code):
    """A namespace with every master's solutions, in which `extra_code` has then run."""
    namespace = {"__name__": "__main__"}
    for source in ("import numpy as np\nimport fhlib", *SOLUTIONS.values(), *extra_code):
        exec(source, namespace)
    return namespace


def code_cell(source):
    return {
        "cell_type": "code",
        "source": source,
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }


def handed_in(name, *extra_code, **replaced):
    """A solved student copy. A replacement is a cell's new source, or None to delete the cell."""
    notebook, solutions = read(student_copy(name)), SOLUTIONS | replaced
    for cell in notebook["cells"]:
        cell["source"] = solutions.get(defined_in(cell), cell["source"])
    notebook["cells"] = [cell for cell in notebook["cells"] if cell["source"] is not None]
    notebook["cells"] += map(code_cell, extra_code)
    return json.dumps(notebook)
