"""The commands `fhlib grade`, `fhlib totals` and `fhlib assign`."""

import argparse
import collections
import importlib.util
import itertools
import re
from pathlib import Path

from fhlib.advice import command, install_advice

ASSIGNMENT_HELP = "patches, procrustes, svt, n2sopr, svu-hog, or the path of your own master"
RIGHTS = (
    "This runs students' code with your rights: it can read and change your files and use the "
    "network. For code that you do not trust, use a spare account or otter's containers."
)
TEACH_MODULES = ("otter", "psutil", "latex2mathml", "markdown_it")


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    """Add the three commands to the command line."""
    summary = "grade a folder of notebooks into a table with a row for each student"
    grade = subparsers.add_parser("grade", help=summary, description=summary, epilog=RIGHTS)
    add = grade.add_argument
    add("assignment", metavar="ASSIGNMENT", help=ASSIGNMENT_HELP)
    add("folder", metavar="FOLDER", type=_path, help="searched at every depth")
    add("--roster", type=_path, metavar="CSV", help="the class, by name, id or email")
    add("--output", type=_path, help="a new folder, or one to update (default: NAME-grades)")
    add("--jobs", type=int, default=2, help="notebooks at a time (default: 2)")
    grade.set_defaults(run=_grade)

    summary = "check the marks typed into grades.csv, and write the totals and the feedback"
    totals = subparsers.add_parser("totals", help=summary, description=summary)
    add = totals.add_argument
    add("grades", metavar="GRADES", type=_path, help="the folder that grade wrote, or a CSV in it")
    totals.set_defaults(run=_totals)

    summary = "make the student copy and the autograder from a master notebook"
    assign = subparsers.add_parser("assign", help=summary, description=summary)
    add = assign.add_argument
    add("assignment", metavar="ASSIGNMENT", help=ASSIGNMENT_HELP)
    add("--output", type=_path, help="a new folder (default: NAME-assignment, numbered if taken)")
    assign.set_defaults(run=_assign)

    for add in (grade.add_argument, assign.add_argument):
        add("--seconds", type=float, default=120, help="time limit a notebook (default: 120)")
        add("--megabytes", type=float, default=2048, help="memory limit a notebook (default: 2048)")


def _grade(args: argparse.Namespace) -> int:
    _require_extra()
    from fhlib.classroom.grading import batch, limits, masters

    master = masters.find_master(args.assignment)
    output = args.output or _grades_folder(f"{master.stem}-grades")
    allowed = limits.Limits(args.seconds, args.megabytes)
    print(RIGHTS, flush=True)
    try:
        book = batch.grade(master, args.folder, output, allowed, args.jobs, args.roster)
    except KeyboardInterrupt:
        print("Interrupted." + (f" The grades so far are in {output}." if output.exists() else ""))
        return 130
    statuses = collections.Counter(row.status for row in book.rows if row.status)
    print(", ".join(f"{count} {status}" for status, count in statuses.most_common()) + ".")
    if kept := sum(bool(row.typed) for row in book.rows):
        print(f"What you had typed into {kept} of the rows is kept.")
    print(f"Read {output / batch.PAGE}, and type your marks into {output / batch.TABLE}.")
    print(f"Then run: {command('totals', str(output))}")
    return 0


def _totals(args: argparse.Namespace) -> int:
    from fhlib.classroom.grading.gradebook import Gradebook
    from fhlib.classroom.grading.totals import TOTALS, write_totals

    book = Gradebook.open(args.grades)
    book.back_up()
    results = write_totals(book)
    for result in results:
        for task in result.to_do:
            print(f"{result.student}: {task}")
    done = sum(result.total is not None for result in results)
    print(f"{done} of {len(results)} have a total: see {TOTALS} and feedback in {book.folder}")
    return int(any(result.total is None and not result.is_absent for result in results))


def _assign(args: argparse.Namespace) -> int:
    _require_extra()
    from fhlib.classroom.grading import batch, limits, masters

    master = masters.find_master(args.assignment)
    output = args.output or _unused(f"{master.stem}-assignment")
    batch.assign(master, output, limits.Limits(args.seconds, args.megabytes))
    print(
        f"The solutions pass the tests and the checks. Hand out {output / 'student' / master.name}"
    )
    print(f"Keep {output / 'autograder'} to yourself: it holds the solutions and the tests.")
    return 0


def _require_extra() -> None:
    if not all(map(importlib.util.find_spec, TEACH_MODULES)):
        raise ImportError(f"this command needs the extra 'teach'; {install_advice('teach')}")


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _grades_folder(name: str) -> Path:
    """A numbered copy may be the one that holds the typed marks."""
    for other in sorted(Path().iterdir()):
        if re.fullmatch(rf"{re.escape(name)}-\d+", other.name):
            raise ValueError(f"{other} may hold your marks; name the folder to use with --output")
    return Path(name)


def _unused(name: str) -> Path:
    candidates = (Path(name if n == 1 else f"{name}-{n}") for n in itertools.count(1))
    return next(path for path in candidates if not path.exists())
