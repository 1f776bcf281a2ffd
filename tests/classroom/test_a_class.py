"""From a download to totals and feedback, through the real grader."""

import os

import pytest

from fhlib.cli import main
from tests.classroom.notebooks import SOLUTIONS, handed_in, write_files
from tests.classroom.spreadsheet import CODE, DERIVATION, INTERPRETATION, TOTAL, rows_in, type_into

WRITTEN = ["Since $\\det W = -1$, ...", "Swapped eyes fit badly."]
RIGHT = handed_in("procrustes", written=WRITTEN)
TRANSPOSED = SOLUTIONS["orthogonal_fit"].replace("U @ Vt", "(U @ Vt).T")
WRONG = handed_in("procrustes", written=WRITTEN, orthogonal_fit=TRANSPOSED)
HALF_WRITTEN = handed_in("procrustes", written=WRITTEN[:1])
DOWNLOADS = {
    "canvas": (
        ["müllerzoë (101)", "leeann (102)"],
        "first/müllerzoë_101_5001_procrustes.ipynb",
        "second/müllerzoë_LATE_101_5009_procrustes-1.ipynb",
        "second/leeann_LATE_102_5008_procrustes.ipynb",
    ),
    "moodle": (
        ["Zoë Müller (101)", "Ann Lee (102)"],
        "first/Zoë Müller_101_assignsubmission_file/procrustes.ipynb",
        "second/Zoë Müller_101_assignsubmission_file/procrustes.ipynb",
        "second/Ann Lee_102_assignsubmission_file/procrustes.ipynb",
    ),
}


@pytest.mark.parametrize("platform", ["canvas", pytest.param("moodle", marks=pytest.mark.slow)])
def test_from_a_download_with_a_resubmission_to_totals(platform, tmp_path, monkeypatch, capsys):
    (zoe, ann), first, again, late = DOWNLOADS[platform]
    monkeypatch.chdir(tmp_path)
    grades = tmp_path / "procrustes-grades"
    write_files(tmp_path, {first: WRONG})
    os.utime(first, (1e9, 1e9))
    assert main(["grade", "procrustes", "first"]) == 0
    assert rows_in(grades / "grades.csv")[zoe][CODE] == "50"
    typed = {
        DERIVATION: "17,5",
        "derivation comment": 'Schön; but "why" in (b)?',
        INTERPRETATION: 12,
    }
    type_into(grades / "grades.csv", {zoe: typed}, delimiter=";", encoding="cp1252")

    write_files(tmp_path, {again: RIGHT, late: HALF_WRITTEN})
    assert main(["grade", "procrustes", "second"]) == 0
    rows = rows_in(grades / "grades.csv")
    assert rows.keys() == {zoe, ann}
    assert rows[zoe]["submission"] == again.removeprefix("second/")
    assert rows[zoe]["other files"] == f"earlier: {first.removeprefix('first/')} (code 50)"
    assert rows[zoe]["late"] == ("late" if platform == "canvas" else "")
    assert (rows[zoe][DERIVATION], rows[ann][INTERPRETATION]) == ("17,5", "blank")
    assert "Swapped eyes fit badly." in (grades / "written.html").read_text(encoding="utf-8")

    assert main(["totals", "procrustes-grades"]) == 1
    assert f"{ann}: {DERIVATION} has no mark" in capsys.readouterr().out
    type_into(grades / "grades.csv", {ann: {DERIVATION: 20, "adjustment": -5, "comment": "Late."}})
    assert main(["totals", "procrustes-grades"]) == 0
    totals = rows_in(grades / "totals.csv")
    assert [totals[student][TOTAL] for student in (zoe, ann)] == ["89,5", "75"]
    hers, anns = ((grades / totals[s]["feedback"]).read_text("utf-8-sig") for s in (zoe, ann))
    assert "Total: 89.5 of 100" in hers and "orthogonal_fit: 10 of 10" in hers
    assert 'derivation (written): 17.5 of 20\n    Schön; but "why" in (b)?' in hers
    assert "Total: 75 of 100 (code 60, written 20, adjustment -5)\nLate." in anns
    assert "awaiting" not in hers + anns
