"""Grade a folder of submissions into one table, and a feedback file for each."""

import re
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from fhlib.checks import require_count
from fhlib.classroom.grading.limits import Limits
from fhlib.classroom.grading.masters import Assignment, generate
from fhlib.classroom.grading.submission import Report, grade_notebook, printable
from fhlib.datasets.files import LITTER
from fhlib.experiments.export import to_csv

AWAITING = "awaiting instructor"


def assign(master: Path, output: Path, limits: Limits) -> Assignment:
    """Write the student copy and the autograder, if the master's solutions earn full marks."""
    _require_unused(output)
    _checked(master, limits)
    return generate(master, output)


def grade(master: Path, folder: Path, output: Path, limits: Limits, jobs: int) -> pd.DataFrame:
    """Write `output`/grades.csv, with a row for every file under `folder`, and the feedback."""
    require_count("jobs", jobs)
    _require_unused(output)
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder; give the folder that holds the notebooks")
    files = dict(_walk(folder))
    if all(files.values()):
        raise ValueError(f"{folder} holds no notebook (.ipynb); unzip the submissions into it")
    assignment, points = _checked(master, limits)
    (output / "feedback").mkdir(parents=True)

    reports = {
        path: Report("skipped", [reason])
        if reason
        else Report("failed", ["grading was interrupted"])
        for path, reason in files.items()
    }
    pool, cancel = ThreadPoolExecutor(jobs), threading.Event()
    try:
        running = {
            pool.submit(grade_notebook, path, assignment, limits, cancel): path
            for path, reason in files.items()
            if not reason
        }
        for done in tqdm(as_completed(running), total=len(running), unit="notebook", disable=None):
            reports[running[done]] = done.result()
    finally:  # after Ctrl-C too, so that what was graded is kept
        cancel.set()
        pool.shutdown(cancel_futures=True)
        names = [printable(path.relative_to(folder).as_posix()) for path in reports]
        table = _write_results(
            list(zip(names, reports.values(), strict=True)), assignment, points, output
        )
    return table


def _require_unused(output: Path) -> None:
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise ValueError(f"{output} already exists and is kept; choose another with --output")


def _checked(master: Path, limits: Limits) -> tuple[Assignment, dict[str, float]]:
    """Grade the solutions first: a broken master or a tight limit would fail the whole class."""
    with tempfile.TemporaryDirectory(prefix="fhlib-") as scratch:
        assignment = generate(master, Path(scratch))
        report = grade_notebook(assignment.solutions, assignment, limits, threading.Event())
    if report.status != "graded" or any(m.score < m.possible for m in report.marks.values()):
        raise ValueError(
            f"the solutions in {master} do not earn full marks: {'; '.join(report.reasons)}"
        )
    return assignment, {name: mark.possible for name, mark in report.marks.items()}


def _walk(folder: Path) -> Iterator[tuple[Path, str]]:
    """Everything under `folder`, with the reason to skip it; "" for a notebook."""
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        yield folder, f"cannot open the folder: {error.strerror}"
        return
    if not entries:
        yield folder, "an empty folder: nothing was handed in"
    for path in entries:
        if path.name.startswith(".") or path.name.lower() in LITTER:
            yield path, "hidden, or left by the system or by Jupyter"
        elif path.is_symlink():
            yield path, "a link: put the file itself here"
        elif path.is_dir():
            yield from _walk(path)
        elif path.suffix.lower() == ".zip":
            yield path, "an archive: unzip it and grade again"
        elif path.is_file() and ".ipynb" in path.name.lower():  # browsers append .json or .txt
            yield path, ""
        else:
            yield path, "not a notebook (.ipynb)"


def _write_results(
    reports: list[tuple[str, Report]],
    assignment: Assignment,
    points: dict[str, float],
    output: Path,
) -> pd.DataFrame:
    rows = []
    for number, (name, report) in enumerate(reports, start=1):
        # A file that was not graded has blanks, not zeros: its mark is the instructor's decision.
        scores = {q: mark.score for q, mark in report.marks.items() if q in points}
        row: dict[str, object] = {"submission": name, "status": report.status}
        for question in assignment.questions:
            if question in points:
                row[f"{question} /{points[question]:g}"] = scores.get(question)
            if question in assignment.written:
                awaiting = None if report.status == "skipped" else AWAITING
                row[f"{question} (written) /{assignment.written[question]:g}"] = awaiting
        row[f"code total /{sum(points.values()):g}"] = sum(scores.values()) if scores else None
        row["reason"], row["feedback"] = "; ".join(report.reasons), ""
        if report.status != "skipped":
            stem = re.sub(r"\W+", "-", name.removesuffix(".ipynb")).strip("-")[:50]
            row["feedback"] = file = f"feedback/{number:03}-{stem}.txt"
            (output / file).write_text(_feedback(name, report, assignment), encoding="utf-8")
        rows.append(row)
    table = pd.DataFrame(rows)
    to_csv(table, output / "grades.csv")
    return table


def _feedback(name: str, report: Report, assignment: Assignment) -> str:
    lines = [f"Feedback on {name}", ""]
    if report.status != "graded":
        lines.append("The code could not be graded.")
    lines += [f"Note: {note}" for note in report.notes]
    for question in assignment.questions:
        if mark := report.marks.get(question):
            lines.append(f"{question}: {mark.score:g} of {mark.possible:g}")
            lines += [f"    {hint}" for hint in mark.hints]
        if question in assignment.written:
            lines.append(
                f"{question}: written, {assignment.written[question]:g} points, {AWAITING}"
            )
    return "\n".join(lines) + "\n"
