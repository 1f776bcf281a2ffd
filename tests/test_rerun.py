"""Learners rerun cells, in any order. For one lesson: pytest tests/test_rerun.py -m "" -k 07"""

import dis
from collections import defaultdict
from pathlib import Path
from types import CodeType

import nbformat
import pytest
from IPython.core.inputtransformer2 import TransformerManager
from nbformat.v4 import new_code_cell, new_notebook

from tools.refresh_notebooks import LESSONS, run

each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
#: A cell with this tag shows measured times: it must run again, but its output may differ.
TIMED = "timed"


def code_cells(path: Path):
    cells = nbformat.read(path, as_version=4).cells
    return {index: cell for index, cell in enumerate(cells) if cell.cell_type == "code"}


def names(code):
    """The global names that compiled code binds, and those that it takes from other cells."""
    bound, taken, inner = set(), set(), set()
    for step in dis.get_instructions(code):
        if step.opname in ("STORE_NAME", "STORE_GLOBAL"):
            bound.add(step.argval)
        elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval not in bound:
            taken.add(step.argval)
        elif isinstance(step.argval, CodeType):
            inner |= names(step.argval)[1]
    return bound, taken | (inner - bound)


def reused_names(cells):
    """Names that pass from cell to cell, yet mean whatever the last cell to be run made them."""
    binders, shared = defaultdict(list), set()
    for index, cell in cells.items():
        source = TransformerManager().transform_cell(cell.source)
        bound, taken = names(compile(source, "cell", "exec"))
        shared |= taken
        for name in bound:
            binders[name].append(index)
    return {name: binders[name] for name in sorted(shared) if len(binders[name]) > 1}


def shown(output):
    if output.output_type == "error":
        return {"error": f"{output.ename}: {output.evalue}"}
    return output.get("data") or {"text": output.text}


def unsteady_cells(cells):
    """Run each cell twice, then all again from the last: no earlier cell can then repair it."""
    runs = [(index, when) for index in cells for when in ("at first", "twice in a row")]
    runs += [(index, "after the lesson") for index in reversed(cells)]
    notebook = new_notebook(cells=[new_code_cell(cells[index].source) for index, _ in runs])
    run(notebook, allow_errors=True)
    first, faults = {}, []
    for (index, when), cell in zip(runs, notebook.cells, strict=True):
        outputs = list(map(shown, cell.outputs))
        place = f"cell {index} ({cell.source.splitlines()[0]}), {when}"
        if errors := [output["error"] for output in outputs if "error" in output]:
            faults.append(f"{place}: {errors[0][:300]}")
        elif first.setdefault(index, outputs) != outputs:
            texts = [
                [part.get("text", part.get("text/plain")) for part in each]
                for each in (first[index], outputs)
            ]
            change = "{} became {}".format(*texts) if texts[0] != texts[1] else "a picture changed"
            if TIMED not in cells[index].metadata.get("tags", ()):
                faults.append(f"{place}: {change}")
    return faults


@each_lesson
def test_a_name_that_cells_share_has_one_meaning(path):
    assert not reused_names(code_cells(path)), "each of these names is bound in several cells"


@pytest.mark.slow
@each_lesson
def test_every_cell_gives_the_same_output_again(path):
    faults = unsteady_cells(code_cells(path))
    assert not faults, "\n".join(faults)


def test_each_kind_of_fault_is_found():
    sources = [
        "import fhlib, numpy as np\nrng, x, log = np.random.default_rng(0), 1, []",
        "for i in range(2): print(i, [x for x in 'ab'])",
        "log.append(1)\nprint(len(log))",
        "assert x == 1, 'x has changed'",
        "fhlib.explore.show(rng.random((2, 2)))",
        "x = i = 2",
    ]
    cells = dict(enumerate(map(new_code_cell, sources)))
    assert reused_names(cells) == {"x": [0, 5]}
    assert [
        (fault[5], fault.partition("), ")[2].split(": ", 1)[1]) for fault in unsteady_cells(cells)
    ] == [
        ("2", r"['1\n'] became ['2\n']"),
        ("4", "a picture changed"),
        ("4", "a picture changed"),
        ("3", "AssertionError: x has changed"),
        ("2", r"['1\n'] became ['3\n']"),
    ]
