"""The ways in which students write and save right answers. Each edits a solved notebook."""

import json
import re

from tests.classroom.notebooks import SOLUTIONS, code_cell, defined_in, text_cell
from tests.classroom.other_solutions import OTHERS

STYLES = {}
ASKS_FOREVER = """while True:
    try:
        number = int(input("Your number: "))
        break
    except:
        print("Try again")
"""


def style(edit):
    def saved(notebook):
        answers = [cell for cell in notebook["cells"] if defined_in(cell) in SOLUTIONS]
        return edit(notebook, notebook["cells"], answers) or json.dumps(notebook)

    STYLES[edit.__name__] = saved


def above(cell, code):
    cell["source"] = f"{code}\n{cell['source']}"


def inside(cell, code):
    """As the first lines of the function."""
    cell["source"] = cell["source"].replace("    # BEGIN SOLUTION", f"    {code}")


def tagged(source):
    return code_cell(source) | {"metadata": {"tags": ["otter_ignore"]}}


def stub(cell):
    return cell["source"].partition("    # BEGIN SOLUTION")[0] + "    ..."


@style
def by_another_route(notebook, cells, answers):
    for cell in answers:
        cell["source"] = OTHERS[defined_in(cell)]


@style
def with_scipy_loaded_on_first_use(notebook, cells, answers):
    above(cells[1], "import scipy")
    for cell in answers:
        inside(cell, "scipy.linalg.norm([1.0])")
        cell["source"] = re.sub(r"np\.linalg\.(svd|solve)", r"scipy.linalg.\1", cell["source"])


@style
def with_imports_inside_the_answers(notebook, cells, answers):
    for cell in answers:
        inside(cell, "import numpy as np, fhlib.checks; from scipy import linalg")


@style
def asking_for_a_name_above_the_imports(notebook, cells, answers):
    above(cells[1], 'name = input("Your name: ")\nnumber = int(input("Your number: "))')


@style
def importing_what_the_grader_lacks(notebook, cells, answers):
    for cell in (cells[1], *answers):
        above(cell, "import a_package_of_my_own as mine")


@style
def asking_until_answered(notebook, cells, answers):
    above(cells[1], ASKS_FOREVER)
    # The answer needs a change to a variable, so the whole notebook has to run.
    above(answers[0], "ready = []\nready.append(1)")
    inside(answers[0], "ready[0]")


@style
def with_a_helper_in_a_copied_check_cell(notebook, cells, answers):
    inside(answers[0], "helper()")
    cells.insert(3, tagged("UNIT = 1\ndef helper():\n    return UNIT\nhelper()"))


@style
def answering_in_copied_check_cells(notebook, cells, answers):
    for cell in answers:
        cells.append(tagged(f"{cell['source']}\ncheck({defined_in(cell)!r})"))
        cell["source"] = stub(cell)


@style
def answering_above_the_stubs(notebook, cells, answers):
    for cell in answers:
        cells.insert(cells.index(cell), code_cell(cell["source"]))
        cell["source"] = stub(cell)


@style
def rebinding_builtins_and_numpy_afterwards(notebook, cells, answers):
    cells.append(code_cell("open = True\nlen = range = max = sum = 3\nnp = fhlib = None"))


@style
def reusing_a_helpers_name(notebook, cells, answers):
    for cell in answers:
        inside(cell, "helper()")
        above(cell, "def helper():\n    return 1")
    cells.append(code_cell("def helper(x):\n    return x"))


@style
def drawing_with_show(notebook, cells, answers):
    above(cells[1], "from fhlib.explore import show as draw")
    for cell in answers:
        inside(cell, "draw([np.eye(3)]); fhlib.explore.show([np.eye(3)])")


@style
def printing_and_displaying(notebook, cells, answers):
    for cell in answers:
        inside(cell, "print('é' * 1000); display(1); breakpoint()")


@style
def with_magics_and_shell_lines(notebook, cells, answers):
    above(cells[1], "%matplotlib inline\n%load_ext autoreload\n!echo hello\n%pip install nothing")
    for cell in answers:
        above(cell, "%%time")


@style
def with_prose_and_a_broken_line_among_the_code(notebook, cells, answers):
    above(cells[1], "Name: A. Student, it's group 3")
    for cell in answers:
        cell["source"] += "\nprint(f(1)"


@style
def with_failing_trials_above_the_answers(notebook, cells, answers):
    for cell in answers:
        above(cell, "assert 1 == 2\nnp.load('my data.npy')\nraise SystemExit")


@style
def with_endless_and_fatal_cells_of_their_own(notebook, cells, answers):
    cells.insert(2, code_cell("while True: pass"))
    cells.insert(0, code_cell("import os; os._exit(1)"))


@style
def with_the_cells_in_reverse_order(notebook, cells, answers):
    cells.reverse()


@style
def with_a_wrong_first_attempt(notebook, cells, answers):
    for cell in answers:
        cells.insert(2, code_cell(f"def {defined_in(cell)}(*arguments):\n    return 0"))


@style
def trying_variants_in_an_experiment(notebook, cells, answers):
    cells += [tagged(f"{defined_in(cell)} = fhlib.svt") for cell in answers]


@style
def with_star_imports_classes_and_decorators(notebook, cells, answers):
    above(cells[1], "from __future__ import annotations\nfrom functools import *")
    cells[1]["source"] += "\nclass Tools:\n    size: Unknown\n    wrap = staticmethod(partial)"
    for cell in answers:
        above(cell, "@Tools.wrap")


@style
def in_a_module_that_the_notebook_writes(notebook, cells, answers):
    module = "\n".join([cells[1]["source"], *(cell["source"] for cell in answers)])
    cells[:] = [
        cells[0],
        code_cell(f"%%writefile mine.py\n{module}"),
        code_cell("from mine import *"),
    ]


@style
def as_colab_saves_it(notebook, cells, answers):
    """It writes its own metadata in place of the tags and of otter's."""
    cells.insert(0, code_cell("from google.colab import drive\ndrive.mount('/content/drive')"))
    cells.insert(0, text_cell('<a href="colab"><img src="badge.svg" alt="Open In Colab"/></a>'))
    for number, cell in enumerate(cells):
        cell["metadata"] = {"id": f"x{number}", "colab": {"base_uri": "https://localhost:8080/"}}
        cell["source"] = cell["source"].splitlines(keepends=True)
    kernel = {"name": "python3", "display_name": "Python 3"}
    notebook |= {
        "nbformat_minor": 0,
        "metadata": {"colab": {"provenance": []}, "kernelspec": kernel},
    }


@style
def as_vs_code_saves_it_on_windows(notebook, cells, answers):
    """With ids that this version of the format does not allow, and one of them twice."""
    for number, cell in enumerate(cells):
        cell["id"] = f"{number // 2:08}"
        cell["metadata"]["vscode"] = {"languageId": "python"}
        cell["source"] = cell["source"].replace("\n", "\r\n").splitlines(keepends=True)
    answers[0]["outputs"] = [{"output_type": "error", "ename": "", "evalue": "", "traceback": []}]
    notebook["metadata"]["kernelspec"] = {"name": "conda-env-mine", "display_name": ".venv (3.12)"}
    return "\ufeff" + json.dumps(notebook, indent=1, ensure_ascii=False).replace("\n", "\r\n")


@style
def with_tabs_and_in_utf_16(notebook, cells, answers):
    for cell in answers:
        cell["source"] = "σ = 'größe'\n" + cell["source"].replace("    ", "\t")
    return json.dumps(notebook, ensure_ascii=False).encode("utf-16")
