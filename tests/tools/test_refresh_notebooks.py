import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

from tools.refresh_notebooks import refresh

LESSON = """
import os, sys, ipywidgets
from fhlib.explore.widgets.explorer import Explorer
from fhlib.explore.widgets.panels import Text
from fhlib.progress import StatusLine

class Hello(Explorer):
    def draw(self):
        return [[Text("hello")]]

print("compiling", file=sys.stderr)
print(os.environ.get("FHLIB_DATA"), end="")
bar = StatusLine()
bar.write("50%")
bar.write("")
print()
display(ipywidgets.IntProgress())
Hello({})
"""


def notebook(tmp_path, source):
    path = tmp_path / "lesson.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), path)
    return path


def test_stores_a_still_and_no_widget_bar_notice_or_private_data(tmp_path, monkeypatch):
    monkeypatch.setenv("FHLIB_DATA", str(tmp_path))
    path = notebook(tmp_path, LESSON)
    refresh(path)
    lesson = nbformat.read(path, as_version=4)
    printed, still = lesson.cells[0].outputs
    assert printed.text == "None\n" and set(still.data) == {"image/png", "text/plain"}
    assert "widgets" not in lesson.metadata and not lesson.cells[0].metadata


def test_a_failing_lesson_is_left_as_it_was(tmp_path):
    path = notebook(tmp_path, "assert False")
    before = path.read_bytes()
    with pytest.raises(CellExecutionError):
        refresh(path)
    assert path.read_bytes() == before
