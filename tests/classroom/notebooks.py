"""The bundled masters and student copies, and altered versions of them."""

import json
import tarfile
from pathlib import Path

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


def text_cell(source):
    return {"cell_type": "markdown", "source": source, "metadata": {}}


def solved(copy, *extra_code, written=(), **replaced):
    """The student copy at this path, filled in. A replacement is a cell's new source, or None to
    delete the cell. `written` are the first written answers.
    """
    notebook, solutions, written = read(copy), SOLUTIONS | replaced, list(written)
    for cell in notebook["cells"]:
        if cell["source"].startswith("_Type your answer") and written:
            cell["source"] = written.pop(0)
        else:
            cell["source"] = solutions.get(defined_in(cell), cell["source"])
    notebook["cells"] = [cell for cell in notebook["cells"] if cell["source"] is not None]
    notebook["cells"] += map(code_cell, extra_code)
    return notebook


def handed_in(name, *extra_code, **changes):
    return json.dumps(solved(student_copy(name), *extra_code, **changes))


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def unpack_version_1(folder):
    """What release 82ff15f wrote: instructor/, assignments/, and procrustes-grades/ for the
    made-up hand-ins in handed-in/.
    """
    with tarfile.open(Path(__file__).with_name("version-1.tar.xz")) as archive:
        files = [member for member in archive if member.isfile()]
        write_files(folder, {file.name: archive.extractfile(file).read() for file in files})
    return folder
