import json

import pytest

from fhlib.cli import main
from tests.classroom.notebooks import (
    NAMES,
    SOLUTIONS,
    code_cell,
    master,
    read,
    solved,
    student_copy,
    write_files,
)

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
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
def test_the_experiments_give_the_figures_in_the_model_answers(name):
    run_cells(master(name))  # each master asserts them


def raw(source):
    return {"cell_type": "raw", "source": source, "metadata": {}}


def own_master(path, solution="return 2 * x", config="name: mine"):
    """A master in otter's default style: doctests, one public and one hidden, and a check cell."""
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
    assert main(["assign", own_master(tmp_path / "my master.ipynb")]) == 0
    copy = tmp_path / "my master-assignment" / "student" / "my master.ipynb"
    copy.write_text(copy.read_text().replace("    ...", "    return x * x"))
    assert main(["grade", copy.name, str(copy.parent)]) == 0
    [feedback] = (tmp_path / "my master-grades" / "feedback").iterdir()
    assert "double: 2 of 4" in feedback.read_text()
    assert "Total: 2 of 4" in feedback.read_text()
    assert "1234" not in feedback.read_text()


def test_variables_seeds_and_files_are_graded_as_otter_grades_them(tmp_path):
    """Both questions ask for `x`, so the first is right only where its check cell stands."""
    cells = [
        raw("# ASSIGNMENT CONFIG\nname: m\nfiles: [data.txt]\ngenerate:\n  seed: 7"),
        code_cell("import numpy as np"),
    ]
    for name, solution, test in [
        ("q1", "x = [open('data.txt').read()]  # SOLUTION\nx.append(1)", "x == ['hello', 1]"),
        ("q2", "x = np.random.rand()  # SOLUTION", "x == np.random.RandomState(7).rand()"),
    ]:
        cells += [raw(f"# BEGIN QUESTION\nname: {name}"), raw("# BEGIN SOLUTION")]
        cells += [code_cell(solution), raw("# END SOLUTION"), raw("# BEGIN TESTS")]
        cells += [code_cell(f"assert {test}"), raw("# END TESTS"), raw("# END QUESTION")]
    write_files(
        tmp_path,
        {"data.txt": "hello", "m.ipynb": json.dumps(read(master("svt")) | {"cells": cells})},
    )
    assert main(["assign", "m.ipynb"]) == 0


def test_a_changed_question_needs_a_check_of_its_own(tmp_path, capsys):
    """`shrink` becomes a hard threshold, and `halve` is new."""
    notebook = read(master("svt"))
    solution, _, check, _, hidden = notebook["cells"][6:11]
    notebook["cells"][13:] = [code_cell("halve = lambda x: x / 2"), code_cell('check("halve")')]
    solution["source"] = solution["source"].replace(
        "np.maximum(sigma - t, 0)", "sigma * (sigma > t)"
    )
    test = "def test(shrink):\n    assert shrink([[3.0]], 1) == 3, 'keep it whole'\n"
    hidden["source"] = f"# HIDDEN\n{test}"
    write_files(tmp_path, {"m.ipynb": json.dumps(notebook)})
    assert main(["assign", "m.ipynb"]) == 1
    refusal = capsys.readouterr().err
    assert all(word in refusal for word in ("hard threshold", "halve: there is no", "public_check"))
    assert not (tmp_path / "m-assignment").exists()

    check["source"] = f"""from fhlib.classroom import public_check
@public_check("shrink")\n{test}
@public_check("halve")\ndef test(halve):\n    assert halve(1) == 0.5\n{check["source"]}"""
    write_files(tmp_path, {"m.ipynb": json.dumps(notebook)})
    assert main(["assign", "m.ipynb"]) == 0
    copy = tmp_path / "m-assignment" / "student" / "m.ipynb"
    for answer, hint in [(solution["source"], "passed"), (SOLUTIONS["shrink"], "keep it whole")]:
        write_files(tmp_path, {"tried.ipynb": json.dumps(solved(copy, shrink=answer))})
        capsys.readouterr()
        run_cells(tmp_path / "tried.ipynb")
        assert capsys.readouterr().out.splitlines() == [f"shrink: {hint}", "halve: passed"]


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
        (["grade", "svt", ".", "--roster", "text.ipynb"], "header row"),
        (["totals", "empty"], "holds no grades.csv"),
        (["totals", "nowhere"], "No such file"),
        (["grade", "svt", ".", "--jobs", "0"], "jobs is 0"),
        (["grade", "svt", ".", "--seconds", "0.1"], "time limit of 0.1 s"),
    ]:
        assert main(arguments) == 1
        [line] = capsys.readouterr().err.splitlines()
        assert message in line
    assert sorted(tmp_path.rglob("*")) == before
