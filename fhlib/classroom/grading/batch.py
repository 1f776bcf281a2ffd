"""Set an assignment, and grade a folder of hand-ins into a gradebook."""

import itertools
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

from fhlib.checks import require_count
from fhlib.classroom.grading.gradebook import TABLE, Gradebook
from fhlib.classroom.grading.handins import File, find_files
from fhlib.classroom.grading.limits import Limits
from fhlib.classroom.grading.masters import Assignment, generate
from fhlib.classroom.grading.notebook import Notebook
from fhlib.classroom.grading.page import page_html
from fhlib.classroom.grading.record import Part
from fhlib.classroom.grading.rows import new_rows
from fhlib.classroom.grading.students import read_roster
from fhlib.classroom.grading.submission import Report, failed_checks, grade_notebook
from fhlib.classroom.grading.totals import write_totals
from fhlib.progress import progress
from fhlib.storage import written_whole

PAGE = "written.html"


def assign(master: Path, output: Path, limits: Limits) -> None:
    """Write student/ and autograder/, if the solutions pass both the tests and the checks."""
    _require_unused(output)
    assignment, _ = _checked(master, limits)
    if failures := failed_checks(assignment, limits):
        raise ValueError(
            f"the checks in {master} fail its own solutions: {'; '.join(failures)}. Give a new or "
            'changed question a check of its own: put @public_check("NAME") from fhlib.classroom '
            "over a test function in its check cell"
        )
    generate(master, output)


def grade(
    master: Path, folder: Path, output: Path, limits: Limits, jobs: int, roster: Path | None = None
) -> Gradebook:
    """Write the gradebook in `output`, or bring it up to date with the hand-ins in `folder`."""
    require_count("jobs", jobs)
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder; give the folder that holds the notebooks")
    old = _open(output).record
    people = read_roster(roster) if roster else old.roster
    assignment, parts = _checked(master, limits)
    name = assignment.name or master.stem
    tested = [
        {part.question for part in some if not part.is_written} for some in (old.parts, parts)
    ]
    if old.assignment != name and (
        old.assignment or (old.parts and tested[0].isdisjoint(tested[1]))
    ):
        raise ValueError(
            f"{output} holds another assignment's grades; choose another with --output"
        )
    # The folders of earlier gradings are read again, so a late hand-in can come in one of its own.
    folders = list(dict.fromkeys([str(folder.resolve()), *old.folders]))
    record = replace(old, assignment=name, parts=parts, folders=folders, roster=people)
    files = _find(list(map(Path, folders)), assignment, output.resolve())

    reports: dict[str, Report] = {}
    try:
        notebooks = {file.digest: file.notebook for file in files if file.notebook}
        for digest, report in _graded(notebooks, assignment, limits, jobs):
            reports[digest] = report
    finally:  # after Ctrl-C too, so that what was graded is kept
        book = _open(output)  # again: marks may have been typed meanwhile
        book.rows, book.record = new_rows(book.rows, files, reports, assignment, record), record
        output.mkdir(parents=True, exist_ok=True)
        book.back_up()
        book.save()
        write_totals(book)
        page = page_html(name, assignment.questions, [row.entry for row in book.rows])
        with written_whole(output / PAGE) as scratch:
            scratch.write_text(page, encoding="utf-8")
    return book


def _open(output: Path) -> Gradebook:
    if (output / TABLE).exists():
        return Gradebook.open(output)
    _require_unused(output)
    return Gradebook(output)


def _require_unused(output: Path) -> None:
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise ValueError(f"{output} already exists and is kept; choose another with --output")


def _checked(master: Path, limits: Limits) -> tuple[Assignment, list[Part]]:
    """Grade the solutions first: a broken master or a tight limit would fail the whole class."""
    with tempfile.TemporaryDirectory(prefix="fhlib-") as scratch:
        assignment = generate(master, Path(scratch))
    report = grade_notebook(assignment.solutions, assignment, limits, threading.Event())
    earned = {name for name, mark in report.marks.items() if mark.score >= mark.possible}
    if earned != set(assignment.tested):
        raise ValueError(
            f"the solutions in {master} do not earn full marks: {'; '.join(report.reasons)}"
        )
    parts = []
    for question in assignment.questions:
        if question.name in report.marks:
            parts.append(Part(question.name, report.marks[question.name].possible, False))
        if question.written is not None:
            parts.append(Part(question.name, question.written, True))
    return assignment, parts


def _find(folders: list[Path], assignment: Assignment, output: Path) -> list[File]:
    new = list(find_files(folders[0], assignment, output))
    if not any(file.notebook for file in new):
        problems = [f"{file.name}: {file.problem}" for file in new if file.status == "failed"]
        raise ValueError(
            f"{folders[0]} holds no notebook (.ipynb) of this assignment; "
            + (problems[0] if problems else "unzip the submissions into it")
        )
    earlier = (find_files(folder, assignment, output) for folder in folders[1:] if folder.is_dir())
    files: dict[Path, File] = {}
    for file in itertools.chain(new, *earlier):
        files.setdefault(file.path, file)
    return list(files.values())


def _graded(
    notebooks: dict[str, Notebook], assignment: Assignment, limits: Limits, jobs: int
) -> Iterator[tuple[str, Report]]:
    pool, cancel = ThreadPoolExecutor(jobs), threading.Event()
    try:
        running = {
            pool.submit(grade_notebook, notebook, assignment, limits, cancel): digest
            for digest, notebook in notebooks.items()
        }
        for done in progress(as_completed(running), total=len(running), description="Grading"):
            yield running[done], done.result()
    finally:
        cancel.set()
        pool.shutdown(cancel_futures=True)
