"""Which file counts, and what becomes of typed marks. No code is run here."""

import os
import shutil
from pathlib import Path

import pytest

from fhlib.cli import main
from tests.classroom.notebooks import SOLUTIONS, handed_in, unpack_version_1, write_files
from tests.classroom.spreadsheet import (
    CODE,
    DERIVATION,
    INTERPRETATION,
    TOTAL,
    rows_in,
    save,
    type_into,
)

POINTS = {"orthogonal_fit": 10, "rotation_fit": 25, "similarity_fit": 25}
SIMILARITY = "similarity_fit /25"
RIGHT = handed_in("procrustes", written=["A proof.", "A reading."])
SHORT = handed_in("procrustes", written=["A proof.", "A reading."], similarity_fit=None)
REWRITTEN = handed_in("procrustes", written=["A better proof.", "A reading."])
ANN, BOB = "leeann (101)", "raybob (102)"
FIRST, SECOND = "leeann_101_5001_procrustes.ipynb", "leeann_101_5009_procrustes-1.ipynb"
BOBS = "raybob_102_5002_procrustes.ipynb"
MARKS = {DERIVATION: "15", INTERPRETATION: "10"}
GRADES = Path("procrustes-grades")
TABLE = GRADES / "grades.csv"


@pytest.fixture(autouse=True)
def stand_in(assignment, tmp_path, monkeypatch):
    """An answer is right if it is the master's, word for word."""
    from fhlib.classroom.grading import batch
    from fhlib.classroom.grading.submission import Mark, Report

    def grade_notebook(notebook, *_):
        code = "\n".join(cell.source for cell in notebook.cells)
        right = {
            name: SOLUTIONS[name].splitlines()[-2] in code.partition(f"def {name}")[2]
            for name in POINTS
        }
        return Report(
            {n: Mark(p * right[n], p, [] if right[n] else ["wrong"]) for n, p in POINTS.items()},
            doubts=["cell 1: an error"] if "# fails" in code else [],
        )

    monkeypatch.setattr(batch, "generate", lambda *_: assignment)
    monkeypatch.setattr(batch, "grade_notebook", grade_notebook)
    monkeypatch.chdir(tmp_path)


def grade(files, *options, folder="in"):
    write_files(Path(folder), files)
    assert main(["grade", "procrustes", folder, *options]) == 0
    return rows_in(TABLE)


def totals(path=GRADES):
    """Each student's total, or what is left to do."""
    main(["totals", str(path)])
    rows = rows_in(GRADES / "totals.csv")
    return {name: float(row[TOTAL]) if row[TOTAL] else row["to do"] for name, row in rows.items()}


def feedback(student):
    return (GRADES / rows_in(GRADES / "totals.csv")[student]["feedback"]).read_text("utf-8-sig")


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("a_1_999_procrustes-2.ipynb", "a_LATE_1_1000_procrustes.ipynb"),
        ("z/a_1_50_procrustes.ipynb", "a_1_60_procrustes/unzipped/mine.ipynb"),
        ("A_1_assignsubmission_file_/p.ipynb", "A_1_assignsubmission_file_/p (1).ipynb"),
        ("A_1_assignsubmission_file_p-9.ipynb", "A_1_assignsubmission_file_p-10.ipynb"),
    ],
)
def test_the_latest_counts_even_if_it_is_worse(earlier, later):
    [row] = grade({later: SHORT, earlier: RIGHT}).values()
    assert (row["submission"], row["status"], row[CODE]) == (later, "graded", "35")
    assert row["other files"] == f"earlier: {earlier} (code 60)"


@pytest.mark.parametrize(
    ("files", "doubt"),
    [
        ({FIRST: RIGHT, SECOND: RIGHT[:99]}, "came later"),
        ({FIRST: RIGHT, SECOND: handed_in("svt")}, "came later"),
        ({FIRST: RIGHT, "leeann_101_5009_all.zip": ""}, "came later"),
        (
            {f"A_1_assignsubmission_file/{n}.ipynb": c for n, c in [("a", RIGHT), ("b", SHORT)]},
            "may be the latest",
        ),
        (
            {f"{n}/A_1_assignsubmission_file/p.ipynb": c for n, c in [(1, SHORT), (2, RIGHT)]},
            "may be the latest",
        ),
    ],
)
def test_a_person_decides_if_it_is_unclear_which_counts(files, doubt):
    [row] = grade(files).values()
    assert row["status"] == "needs review" and doubt in row["reason"]


def test_the_same_file_in_two_downloads_is_one_hand_in():
    [row] = grade({f"{n}/A_1_assignsubmission_file/p.ipynb": RIGHT for n in (1, 2)}).values()
    assert (row["status"], row["other files"]) == ("graded", "")


def test_an_answer_that_may_be_in_an_attachment_is_not_blank():
    [row] = grade({FIRST: handed_in("procrustes"), "leeann_101_5002_scan.pdf": ""}).values()
    assert (row["status"], row[DERIVATION]) == ("graded", "awaiting instructor")
    assert "scan.pdf" in row["other files"]


@pytest.mark.parametrize(
    "dialect",
    [{}, {"delimiter": ";", "encoding": "cp1252"}, {"delimiter": "\t", "encoding": "utf-16"}],
)
def test_all_that_was_typed_outlives_gradings_and_spreadsheets(dialect):
    ours = "名前_007_assignsubmission_file/p.ipynb"  # cp1252 turns this name into question marks
    grade({ours: SHORT, BOBS: RIGHT})
    typed = {
        DERIVATION: "17,5",
        INTERPRETATION: "10/20",
        SIMILARITY: "12,5",
        "adjustment": "-2",
        "derivation comment": '- très bien;\n"so", =1+1',
        "my own column": "007",
    }
    type_into(TABLE, {"名前 (007)": typed}, **dialect)
    for _ in range(2):
        row = grade({FIRST: RIGHT})["名前 (007)"]
        assert {column: row[column].removeprefix("'") for column in typed} == typed
        assert (row["status"], row[CODE]) == ("graded", "47,5")
        type_into(TABLE, {}, **dialect)
    assert totals()["名前 (007)"] == 73
    assert '    - très bien;\n    "so", =1+1' in feedback("名前 (007)")
    assert "12.5 of 25, set by the instructor" in feedback("名前 (007)")


@pytest.mark.parametrize(
    ("typed", "resubmitted", "change"),
    [({}, REWRITTEN, "the answer may have changed"), ({SIMILARITY: "5"}, RIGHT, "now give 25")],
)
def test_a_mark_for_an_earlier_answer_is_kept_until_it_is_confirmed(typed, resubmitted, change):
    grade({FIRST: SHORT})
    type_into(TABLE, {ANN: MARKS | typed})
    for _ in range(2):
        row = grade({SECOND: resubmitted})[ANN]
        assert row["status"] == "needs review" and change in row["reason"]
        assert row.items() >= (MARKS | typed).items()
        assert "needs review" in totals()[ANN]
    type_into(TABLE, {ANN: {"status": "graded"}})
    assert grade({})[ANN]["status"] == "graded"
    assert totals()[ANN] == (65 if typed else 85)


def test_a_doubt_is_settled_once():
    grade({FIRST: handed_in("procrustes", "# fails", similarity_fit=None)})
    assert "needs review" in totals()[ANN]
    type_into(TABLE, {ANN: {"status": "Graded"}})
    grade({BOBS: RIGHT})
    assert totals()[ANN] == 35


def test_a_table_that_was_left_open_and_saved_over_the_new_one():
    grade({FIRST: SHORT})
    left_open = rows_in(TABLE)
    grade({SECOND: RIGHT, BOBS: RIGHT})
    save(TABLE, [left_open[ANN] | MARKS])
    assert all("grade again" in task for task in totals().values()) and len(totals()) == 2
    assert grade({}).keys() == {ANN, BOB}
    assert totals()[ANN] == 85


def test_marks_typed_while_the_grader_runs_are_kept(monkeypatch):
    from fhlib.classroom.grading import batch

    grade({FIRST: RIGHT})
    graded = batch._graded
    monkeypatch.setattr(batch, "_graded", lambda *a: type_into(TABLE, {ANN: MARKS}) or graded(*a))
    assert grade({})[ANN].items() >= MARKS.items()


def test_an_interrupted_grading_keeps_the_old_rows(monkeypatch):
    from fhlib.classroom.grading import batch

    def interrupt(*_):
        raise KeyboardInterrupt

    grade({FIRST: RIGHT})
    type_into(TABLE, {ANN: MARKS})
    monkeypatch.setattr(batch, "_graded", interrupt)
    assert main(["grade", "procrustes", "in"]) == 130
    assert totals() == {ANN: 85}


def test_marks_follow_files_that_are_removed_moved_or_put_on_a_roster():
    grade({FIRST: RIGHT, "Bob Ray.ipynb": SHORT})
    type_into(TABLE, {ANN: MARKS, "Bob Ray.ipynb": MARKS})
    shutil.rmtree("in")
    grade({"class/Bob Ray.ipynb": SHORT}, folder="moved")
    assert totals() == {ANN: 85, "class/Bob Ray.ipynb": 60}
    assert "A proof." in (GRADES / "written.html").read_text(encoding="utf-8").split(ANN)[1][:300]

    Path("roster.csv").write_text("name\nAnn Lee\nBob Ray\nCy Day\n")
    grade({}, "--roster", "roster.csv", folder="moved")
    assert grade({}, folder="moved")["Cy Day"]["status"] == "missing"
    assert totals() == {"Ann Lee": 85, "Bob Ray": 60, "Cy Day": "nothing was handed in"}
    assert main(["totals", str(GRADES)]) == 0


def test_rows_and_feedback_that_the_instructor_wrote_are_kept():
    rows = grade({FIRST: RIGHT})
    (GRADES / rows[ANN]["feedback"]).write_text("My own words.")
    save(TABLE, [rows[ANN], {"student": "By email", CODE: 40, **MARKS}, {DERIVATION: 12.25}])
    assert grade({})[""][DERIVATION] == "12.25"
    assert totals()["By email"] == 65
    assert (GRADES / "backups" / "1" / rows[ANN]["feedback"]).read_text() == "My own words."


@pytest.mark.parametrize(
    ("typed", "task"),
    [
        ({DERIVATION: "21"}, "from 0 to 20"),
        ({DERIVATION: "-1"}, "from 0 to 20"),
        ({DERIVATION: "17. Mai"}, "from 0 to 20"),
        ({DERIVATION: "8/10"}, "from 0 to 20"),
        ({DERIVATION: "nan"}, "from 0 to 20"),
        ({DERIVATION: ""}, "has no mark"),
        ({SIMILARITY: ""}, "has no mark"),
        ({CODE: "55"}, "add up to 60"),
        ({"adjustment": "-10%"}, "such as -5"),
        ({"comment": "#NAME?"}, "type it again"),
    ],
)
def test_a_slip_holds_back_that_students_total_and_no_other(typed, task):
    grade({FIRST: RIGHT, BOBS: RIGHT})
    type_into(TABLE, {ANN: MARKS | typed, BOB: MARKS})
    table = TABLE.read_bytes()
    assert main(["totals", str(GRADES)]) == 1
    assert task in totals()[ANN] and totals()[BOB] == 85
    assert "Total: not final yet" in feedback(ANN)
    assert TABLE.read_bytes() == table


def test_numbers_and_headings_as_spreadsheets_respell_them():
    rows = grade({FIRST: RIGHT, BOBS: RIGHT})
    type_into(TABLE, {ANN: MARKS | {DERIVATION: "1.75E+01"}, BOB: MARKS})
    TABLE.write_text(TABLE.read_text("utf-8").replace("(written)", "（written）"), "utf-8")
    assert totals() == {ANN: 87.5, BOB: 85}
    assert f'"{BOB}","",60,25,0,85,' in (GRADES / "totals.csv").read_text("utf-8")
    assert grade({})[BOB] == rows[BOB] | MARKS


def test_a_table_in_doubt_is_refused_and_left_alone(capsys):
    def refused(*arguments):
        before = {path: path.read_bytes() for path in GRADES.rglob("*.*")}
        assert main(arguments or ["grade", "procrustes", "in"]) == 1
        assert {path: path.read_bytes() for path in GRADES.rglob("*.*")} == before
        return capsys.readouterr().err

    row = grade({FIRST: RIGHT})[ANN]
    write_files(Path("other"), {FIRST: handed_in("svt")})
    assert "for the assignment svt" in refused("grade", "procrustes", "other")
    Path("procrustes-grades-2").mkdir()
    assert "may hold your marks" in refused()
    Path("procrustes-grades-2").rmdir()
    save(GRADES / "grades marked.csv", [row | MARKS])
    os.utime(TABLE, (1e9, 1e9))
    assert "is newer" in refused() and "is newer" in refused("totals", str(GRADES))
    assert totals(GRADES / "grades marked.csv") == {ANN: 85}
    save(TABLE, [{column: cell for column, cell in row.items() if column != DERIVATION}])
    assert "lost its column" in refused()
    save(TABLE, [row | {DERIVATION: "HERE"}])
    TABLE.write_bytes(TABLE.read_bytes().replace(b"HERE", b"17,5"))
    assert "more cells" in refused()


def test_a_gradebook_of_version_1_opens_whole():
    unpack_version_1(Path())
    moodle = "Ç Student_103_assignsubmission_file/procrustes.ipynb"
    typed = {
        "astudent_101_5001_procrustes.ipynb": {DERIVATION: "3"},
        "astudent_101_5007_procrustes-1.ipynb": MARKS,
        "bstudent_LATE_102_5009_procrustes.ipynb": MARKS,
        moodle: MARKS | {SIMILARITY: "20"},
        "=d.ipynb": MARKS | {CODE: "60"},
    }
    type_into(TABLE, typed, key="submission", delimiter=";")
    expected = {"=d.ipynb": 85, "bstudent (102)": 75, "Ç Student (103)": 80}
    assert totals().items() >= expected.items()
    assert "several rows" in totals()["astudent (101)"]
    assert "the shift is wrong" in feedback("Ç Student (103)")

    rows = grade({}, folder="handed-in")
    assert f"{DERIVATION} was '3'" in rows["astudent (101)"]["reason"]
    type_into(TABLE, {"astudent (101)": {"status": "graded"}})
    # The 0 that SciPy once cost was fhlib's own mark, and so it is replaced.
    assert totals().items() >= (expected | {"bstudent (102)": 85, "astudent (101)": 85}).items()
    assert len(list(GRADES.glob("backups/1/feedback/00*.txt"))) == 5
