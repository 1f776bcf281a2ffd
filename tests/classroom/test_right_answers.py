"""One batch for each assignment: many right hand-ins, and a few that must not earn full marks."""

import json

import pytest

from fhlib.cli import main
from tests.classroom.notebooks import (
    NAMES,
    SOLUTIONS,
    handed_in,
    read,
    solved,
    student_copy,
    unpack_version_1,
    write_files,
)
from tests.classroom.spreadsheet import CODE, rows_in
from tests.classroom.styles import STYLES

pytestmark = pytest.mark.slow

# A function that no other calls, its points, a typical mistake, and a call of the library.
WRONG = {
    "patches": (
        "lcr_weights",
        10,
        ("v / v.sum()", "v"),
        "fhlib.sum_to_one_weights(A.reshape(len(A), -1), y.ravel(), tau, 1e-15)",
    ),
    "procrustes": ("orthogonal_fit", 10, ("U @ Vt", "U @ Vt.T"), "fhlib.procrustes(X, B)"),
    "svt": ("weighted_shrink", 15, (", full_matrices=False", ""), "fhlib.svt(M, thresholds[0])"),
    "n2sopr": ("solve", 20, ("mu = rho * mu", "pass"), "fhlib.N2SOPR(), 0"),
    "svu-hog": ("back_project_weighted", 30, ("+ c *", "- c *"), "fhlib.psnr(0 * I_0, 0 * I_0)"),
}


def grade(master, folder, files):
    write_files(folder / "in", files)
    assert main(["grade", str(master), str(folder / "in"), "--output", str(folder / "out")]) == 0
    return rows_in(folder / "out" / "grades.csv")


@pytest.mark.parametrize("name", NAMES)
def test_right_answers_earn_60_and_others_do_not(name, tmp_path):
    old_copy = unpack_version_1(tmp_path / "old") / "assignments" / f"{name}.ipynb"
    right = {f"{style}.ipynb": save(solved(student_copy(name))) for style, save in STYLES.items()}
    right["version 1.ipynb"] = json.dumps(solved(old_copy))
    assert len(set(right.values())) > 20
    function, points, mistake, call = WRONG[name]
    source = SOLUTIONS[function]
    wrong = {
        "blank.ipynb": json.dumps(read(student_copy(name))),
        "mistake.ipynb": handed_in(name, **{function: source.replace(*mistake)}),
        "borrowed.ipynb": handed_in(
            name, **{function: source.replace("# BEGIN SOLUTION", f"return {call}")}
        ),
    }
    rows = grade(name, tmp_path, right | wrong)

    assert {file: rows[file]["reason"] for file in right if rows[file][CODE] != "60"} == {}
    assert {row["status"] for row in rows.values()} == {"graded"}
    assert [rows[file][CODE] for file in wrong] == ["0", str(60 - points), str(60 - points)]
    assert "earns nothing" in rows["borrowed.ipynb"]["reason"]
    for row in (rows[f"{file}.ipynb"] for file in ("blank", "version 1", "as_colab_saves_it")):
        assert {cell for column, cell in row.items() if "(written)" in column} == {"blank"}


@pytest.mark.parametrize("name", NAMES)
def test_a_master_of_version_1_grades_its_own_copies(name, tmp_path):
    old = unpack_version_1(tmp_path / "old")
    function, points, mistake, _ = WRONG[name]
    changed = {function: SOLUTIONS[function].replace(*mistake)}
    copy = solved(old / "assignments" / f"{name}.ipynb", written=["Because."], **changed)
    [row] = grade(
        old / "instructor" / f"{name}.ipynb", tmp_path, {"a.ipynb": json.dumps(copy)}
    ).values()
    assert (row["status"], row[CODE]) == ("graded", str(60 - points))
    written = [cell for column, cell in row.items() if "(written)" in column]
    assert (written[0], written[-1]) == ("awaiting instructor", "blank")
