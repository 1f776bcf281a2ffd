import importlib
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import fhlib
from fhlib.experiments.keys import Keys

CELL = """
import functools
import numba
import numpy as np
import fhlib
GAIN = 1.0
TABLE = {"offset": np.zeros(3)}
def make(shift):
    return lambda x: x + shift
shifted = make(0.25)
@functools.cache
def cached():
    return 3
@numba.njit
def compiled(x):
    return x * 7
@np.errstate(divide="ignore")
def decorated(x):
    return x / 11
def helper(x, power=1, *, floor=0):
    return np.clip(x, min=floor) ** power * GAIN + cached() + compiled(decorated(x))
class Parent(fhlib.MeanFace):
    level = 0.5
    @property
    def amount(self):
        return 13
    @staticmethod
    def fixed():
        return 17
class Mine(Parent):
    def _predict(self, lr):
        "Words."
        enlarge = fhlib.Bicubic
        return [helper(shifted(face)) + TABLE["offset"] for face in lr]
"""
EDITS = {
    "body": ('+ TABLE["offset"]', '- TABLE["offset"]'),
    "helper": ("** power", "* power"),
    "global": ("GAIN = 1.0", "GAIN = 1.5"),
    "array in a global": ("np.zeros(3)", "np.ones(3)"),
    "closure": ("make(0.25)", "make(0.5)"),
    "default": ("power=1", "power=2"),
    "keyword default": ("floor=0", "floor=1"),
    "keyword name": ("min=floor", "max=floor"),
    "argument order": ("helper(x, power=1,", "helper(power, x=1,"),
    "cached function": ("return 3", "return 4"),
    "kernel": ("x * 7", "x * 8"),
    "decorated function": ("x / 11", "x / 12"),
    "parent's attribute": ("level = 0.5", "level = 0.6"),
    "property": ("return 13", "return 14"),
    "static method": ("return 17", "return 18"),
    "base class": ("fhlib.MeanFace", "fhlib.Blend"),
}


def notebook(source=CELL):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return namespace


def key(value):
    return Keys()(value)


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_in_a_notebook_changes_the_key(edit):
    old, new = EDITS[edit]
    assert CELL.count(old) == 1
    assert key(notebook(CELL.replace(old, new))["Mine"]()) != key(notebook()["Mine"]())


def test_rerunning_a_cell_or_editing_its_prose_keeps_the_key():
    reworded = "\n\n# A comment.\n" + CELL.replace("Words.", "Other words.") + "unrelated = 5"
    assert key(notebook(reworded)["Mine"]()) == key(notebook()["Mine"]())


def test_a_later_cell_can_change_what_a_class_does():
    namespace = notebook()
    method = namespace["Mine"]()
    keys = [key(method)]
    for cell in ("GAIN = 2.0", "TABLE['offset'][0] = 1", "def helper(x): return x"):
        exec(cell, namespace)
        keys.append(key(method))
    assert len(set(keys)) == 4


def test_patching_the_library_changes_the_key(monkeypatch):
    mine = notebook()["Mine"]()
    before = key(fhlib.LcR()), key(mine)
    monkeypatch.setattr("fhlib.methods.rivals.lcr.sum_to_one_weights", lambda *arguments: 0)
    monkeypatch.setattr(fhlib.Bicubic, "_predict", lambda self, lr: lr)
    assert key(fhlib.LcR()) != before[0]
    assert key(mine) != before[1]


def test_nested_estimators_count_with_their_parameters_and_code():
    edited = notebook(CELL.replace("GAIN = 1.0", "GAIN = 3.0"))
    inner = [fhlib.LcR(), fhlib.LcR(tau=1), notebook()["Mine"](), edited["Mine"]()]
    inner += [Ridge(), Ridge(alpha=2)]
    assert len({key(fhlib.BackProjected(method)) for method in inner}) == len(inner)


@pytest.mark.parametrize(
    "source",
    [
        "import my_helpers\ndef f(): return my_helpers.value()",
        "from my_helpers import value\ndef f(): return value()",
        "def f():\n    from my_helpers import value\n    return value()",
    ],
)
def test_the_key_follows_the_loaded_code_and_not_the_file(source, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "my_helpers", raising=False)
    file = tmp_path / "my_helpers.py"
    file.write_text("def value(): return 1")
    before = key(notebook(source)["f"])
    file.write_text("def value(): return 222")
    assert key(notebook(source)["f"]) == before
    importlib.reload(sys.modules["my_helpers"])
    assert key(notebook(source)["f"]) != before


def test_data_counts_by_value_shape_and_type(rng):
    faces = rng.random((4, 6))
    nudged = faces.copy()
    nudged[3, 5] += 1e-15
    others = [
        faces,
        nudged,
        faces.reshape(6, 4),
        faces.view(np.int64),
        1,
        1.0,
        "1",
        True,
        [1],
        (1,),
    ]
    assert len(set(map(key, others))) == len(others)
    assert key(np.asfortranarray(faces)) == key(faces)


def test_what_cannot_be_read_is_never_trusted():
    stream = (number for number in range(3))
    assert key(stream) != key(stream)
    deep = []
    for _ in range(sys.getrecursionlimit()):
        deep = [deep]
    assert key(deep) != key(deep)


def test_a_value_may_contain_itself():
    loop = [1]
    loop.append(loop)
    assert key(loop) == key(loop) != key([1, [1]])


def test_every_method_has_the_same_key_in_another_process():
    script = """
        import fhlib
        from fhlib.experiments.keys import Keys
        print(*(Keys()(method()) for method in fhlib.METHODS.values()))
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    theirs = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert theirs == [key(method()) for method in fhlib.METHODS.values()]
    assert len(set(theirs)) == len(fhlib.METHODS)
