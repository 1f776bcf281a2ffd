import json
import threading

import pytest

from fhlib.cli import main
from tests.classroom.notebooks import NAMES, SOLUTIONS, code_cell, master, read, student_copy

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    pytest.importorskip("otter")
    monkeypatch.chdir(tmp_path)


def run_cells(path):
    """Run every code cell, as Run All does, and stop at an error."""
    namespace = {"__name__": "__main__", "display": repr}
    for cell in read(path)["cells"]:
        if cell["cell_type"] == "code":
            exec(cell["source"], namespace)


@pytest.mark.parametrize("name", NAMES)
def test_the_master_earns_full_marks_and_makes_the_committed_student_copy(name, tmp_path):
    assert main(["assign", name]) == 0  # it refuses a master that loses a point
    made = tmp_path / f"{name}-assignment" / "student" / f"{name}.ipynb"
    assert read(made) == read(student_copy(name)), f"copy it from: fhlib assign {name}"
    text = made.read_text(encoding="utf-8")
    assert not any(word in text for word in ("SOLUTION", "HIDDEN", "verify(", "model answer"))
    assert not any(cell["source"] in SOLUTIONS.values() for cell in read(made)["cells"])


@pytest.mark.parametrize("name", NAMES)
def test_the_untouched_copy_runs_to_its_end_and_scores_zero(name, tmp_path, capsys):
    from fhlib.classroom.grading.limits import Limits
    from fhlib.classroom.grading.masters import generate
    from fhlib.classroom.grading.submission import grade_notebook

    run_cells(student_copy(name))
    assert "passed" not in capsys.readouterr().out
    assignment = generate(master(name), tmp_path)
    report = grade_notebook(student_copy(name), assignment, Limits(300, 2048), threading.Event())
    assert (report.status, report.notes) == ("graded", [])
    assert {mark.score for mark in report.marks.values()} == {0}
    assert sum(mark.possible for mark in report.marks.values()) == 60
    assert sum(assignment.written.values()) == 40


@pytest.mark.parametrize("name", NAMES)
def test_the_experiments_give_the_figures_in_the_model_answers(name):
    run_cells(master(name))  # each master asserts them


def own_master(path, solution="return 2 * x", config="name: mine"):
    """A master in otter's default style: doctests, one public and one hidden, and a check cell."""

    def raw(source):
        return {"cell_type": "raw", "source": source, "metadata": {}}

    cells = [
        raw(f"# ASSIGNMENT CONFIG\n{config}"),
        raw("# BEGIN QUESTION\nname: double\npoints: 4"),
        raw("# BEGIN SOLUTION"),
        code_cell(f"def double(x):\n    {solution}  # SOLUTION"),
        raw("# END SOLUTION"),
        raw("# BEGIN TESTS"),
        code_cell("assert double(2) == 4"),
        code_cell("# HIDDEN\nassert double(1234) == 2468"),
        raw("# END TESTS"),
        raw("# END QUESTION"),
    ]
    path.write_text(json.dumps(read(master("svt")) | {"cells": cells}))
    return str(path)


def test_an_instructor_grades_with_a_master_of_their_own(tmp_path):
    from fhlib.classroom.grading.masters import generate

    path = tmp_path / "my master.ipynb"
    own_master(path)
    copy = generate(path, tmp_path / "made").student_copy
    copy.write_text(copy.read_text().replace("    ...", "    return x * x"))
    (tmp_path / "my master-grades").mkdir()  # as an earlier run leaves it
    assert main(["grade", path.name, str(copy.parent)]) == 0
    [feedback] = (tmp_path / "my master-grades-2" / "feedback").iterdir()
    assert "double: 2 of 4" in feedback.read_text()
    assert "1234" not in feedback.read_text()


def test_a_master_that_fails_its_own_tests_is_refused(tmp_path, capsys):
    assert main(["assign", own_master(tmp_path / "m.ipynb", solution="return x")]) == 1
    assert "do not earn full marks" in capsys.readouterr().err
    assert not (tmp_path / "m-assignment").exists()


def test_bad_requests_get_one_line_and_change_nothing(tmp_path, capsys):
    online = own_master(tmp_path / "online.ipynb", config="generate:\n  pdf: true")
    (tmp_path / "text.ipynb").write_text("hello")
    (tmp_path / "empty").mkdir()
    before = sorted(tmp_path.rglob("*"))
    for arguments, message in [
        (["assign", "procrustus"], "choose from n2sopr, patches"),
        (["assign", "text.ipynb"], "cannot use"),
        (["assign", str(student_copy("svt"))], "is it a student copy"),
        (["assign", online], "remove pdf"),
        (["assign", "svt", "--output", "."], "already exists"),
        (["grade", "svt", ".", "--output", "text.ipynb"], "already exists"),
        (["grade", "svt", "nowhere"], "not a folder"),
        (["grade", "svt", "empty"], "holds no notebook"),
        (["grade", "svt", ".", "--jobs", "0"], "jobs is 0"),
        (["grade", "svt", ".", "--seconds", "0.1"], "time limit of 0.1 s"),
    ]:
        assert main(arguments) == 1
        [line] = capsys.readouterr().err.splitlines()
        assert message in line
    assert sorted(tmp_path.rglob("*")) == before
