"""The commands `fhlib grade` and `fhlib assign`."""

import argparse
import importlib.util
import itertools
from pathlib import Path

ASSIGNMENT_HELP = "patches, procrustes, svt, n2sopr, svu-hog, or the path of your own master"
RIGHTS = (
    "This runs students' code with your rights: it can read and change your files and use the "
    "network. For code that you do not trust, use a spare account or otter's containers."
)


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    """Add both commands to the command line."""
    summary = "grade a folder of notebooks into a CSV and feedback files"
    grade = subparsers.add_parser("grade", help=summary, description=summary, epilog=RIGHTS)
    grade.add_argument("assignment", metavar="ASSIGNMENT", help=ASSIGNMENT_HELP)
    grade.add_argument("folder", metavar="FOLDER", type=Path, help="searched at every depth")
    grade.add_argument("--jobs", type=int, default=2, help="notebooks at a time (default: 2)")
    grade.set_defaults(run=_grade)

    summary = "make the student copy and the autograder from a master notebook"
    assign = subparsers.add_parser("assign", help=summary, description=summary)
    assign.add_argument("assignment", metavar="ASSIGNMENT", help=ASSIGNMENT_HELP)
    assign.set_defaults(run=_assign)

    for parser, suffix in ((grade, "grades"), (assign, "assignment")):
        add = parser.add_argument
        add("--output", type=Path, help=f"a new folder (default: NAME-{suffix}, numbered if taken)")
        add("--seconds", type=float, default=120, help="time limit a notebook (default: 120)")
        add("--megabytes", type=float, default=2048, help="memory limit a notebook (default: 2048)")


def _grade(args: argparse.Namespace) -> int:
    _require_extra()
    from fhlib.classroom.grading import batch, limits, masters

    master = masters.find_master(args.assignment)
    output = args.output or _unused(f"{master.stem}-grades")
    allowed = limits.Limits(args.seconds, args.megabytes)
    print(RIGHTS, flush=True)
    try:
        table = batch.grade(master, args.folder, output, allowed, args.jobs)
    except KeyboardInterrupt:
        print("Interrupted." + (f" The grades so far are in {output}." if output.exists() else ""))
        return 130
    counts = ", ".join(f"{count} {status}" for status, count in table.status.value_counts().items())
    print(f"{counts}: see {output / 'grades.csv'} and {output / 'feedback'}")
    return 0


def _assign(args: argparse.Namespace) -> int:
    _require_extra()
    from fhlib.classroom.grading import batch, limits, masters

    master = masters.find_master(args.assignment)
    output = args.output or _unused(f"{master.stem}-assignment")
    assignment = batch.assign(master, output, limits.Limits(args.seconds, args.megabytes))
    print(f"The solutions earn full marks. Hand out {assignment.student_copy}")
    print(f"Keep {assignment.solutions.parent} to yourself: it holds the solutions and the tests.")
    return 0


def _require_extra() -> None:
    if not all(map(importlib.util.find_spec, ("otter", "psutil"))):
        raise ImportError(
            "this command needs the extra 'teach'; run: pip install \"otter-grader>=7,<8\" psutil"
        )


def _unused(name: str) -> Path:
    candidates = (Path(name if n == 1 else f"{name}-{n}") for n in itertools.count(1))
    return next(path for path in candidates if not path.exists())
