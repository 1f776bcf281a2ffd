"""Test the one hand-in in the current folder, and write down what was found.

This runs in a process of its own, under limits. Only plain JSON goes back to the batch.

A hand-in is read in up to four ways, and a question earns the best of its results:

1. its functions and what they need, as they stood at the end of the answer's cell;
2. the same at the end of the notebook;
3. the whole notebook but for the cells that are set aside (checks and experiments);
4. that, and what the functions need from the cells that are set aside.

So a right answer is usually marked before anything else in the notebook has had a chance to fail.
"""

import ast
import contextlib
import io
import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from fhlib.classroom.exercises.selfcheck import Verdict
from fhlib.classroom.grading.session import Session
from fhlib.classroom.grading.statements import Statement, needed_for, statements_of
from fhlib.storage import written_whole

Report = dict[str, Any]
#: What importing otter would load though its tests never use it: most of a notebook's time.
NOT_LOADED: dict[str, Any] = {
    "otter.api": SimpleNamespace(),
    "otter.export": SimpleNamespace(export_notebook=None),
    "isoduration": None,
    "rfc3987_syntax": None,
}


def mark(
    session: Session, statements: list[Statement], functions: dict[str, list[str]], folder: Path
) -> Iterator[Report]:
    """The report so far, after each test: the process may be stopped at any time."""
    sys.modules.update(NOT_LOADED)
    from otter import Notebook
    from otter.execute import Checker
    from otter.nbmeta_config import NBMetadataConfig
    from otter.test_files import create_test_file

    Notebook.init_grading_mode(str(folder))
    tests = [
        create_test_file(str(path), NBMetadataConfig()) for path in sorted(folder.glob("*.py"))
    ]
    marks: dict[str, dict[str, Any]] = {}

    def is_open(question: str) -> bool:
        return question not in marks or marks[question]["score"] < marks[question]["possible"]

    def keep_best(test: Any) -> None:
        if test.name not in marks or test.score >= marks[test.name]["score"]:
            marks[test.name] = {
                "score": test.score,
                "possible": test.possible,
                "hints": _hints(test),
            }

    for reading, questions in _readings(statements, functions):
        if due := [test for test in tests if test.name in questions and is_open(test.name)]:
            variables = session.run(reading)
            for test in Checker.get_results():  # those of otter's own check cells
                keep_best(test)
            Checker.clear_results()
            for test in due:
                test.run(variables)
                keep_best(test)
                lost = {name for q in marks if is_open(q) for name in functions[q]}
                yield {"marks": marks, **_remarks(statements, session.errors, lost)}
    if not tests:
        yield {"marks": marks}


def _readings(
    statements: list[Statement], functions: dict[str, list[str]]
) -> Iterator[tuple[tuple[Statement, ...], list[str]]]:
    """Statements to run, and the questions to test after them."""
    for question, names in functions.items():
        if cells := [s.cell for s in statements if s.binds.intersection(names)]:
            so_far = [s for s in statements if s.cell <= cells[-1]]
            for reading in dict.fromkeys(tuple(needed_for(names, s)) for s in (so_far, statements)):
                yield reading, [question]
    needed = needed_for([name for names in functions.values() for name in names], statements)
    ordinary = tuple(s for s in statements if not s.set_aside)
    completed = tuple(s for s in statements if not s.set_aside or s in needed)
    for reading in dict.fromkeys((ordinary, completed)):
        yield reading, list(functions)


def _remarks(statements: list[Statement], errors: dict[Statement, str], lost: set[str]) -> Report:
    """`doubts` are what may have cost marks though the answer is right; `notes` are the rest."""
    remarks: Report = {"notes": [], "doubts": []}
    for statement, error in errors.items():
        is_own_fault = isinstance(statement.code, SyntaxError) and statement.binds & lost
        remarks["notes" if is_own_fault else "doubts"].append(error)
    for name in sorted(lost):
        if len(cells := [s.cell for s in statements if name in s.binds]) > 1:
            remarks["doubts"].append(
                f"{name} is defined {len(cells)} times (a copied cell?); "
                f"the last definition counts, in cell {cells[-1]}"
            )
    return remarks


def _hints(test: Any) -> list[str]:
    """The failed cases' messages, without the source of a hidden test, which otter quotes."""
    hints = []
    for result in test.test_case_results:
        if not result.passed:
            pattern = r"^Error at line.*\n.*\n(?:Mistake: |AssertionError: )?((?s:.*))"
            raised = re.search(pattern, result.message, re.MULTILINE)
            unquoted = "a hidden test failed" if result.test_case.hidden else result.message
            hints.append(result.test_case.failure_message or (raised and raised[1]) or unquoted)
    return hints


def try_checks(session: Session, statements: list[Statement]) -> Iterator[Report]:
    """Make the notebook's calls of `check` without its experiments, and note those that fail."""
    own = [s for s in statements if "public_check" in s.uses]
    calls = dict.fromkeys(
        ast.unparse(call)
        for statement in statements
        if statement.node
        for call in ast.walk(statement.node)
        if isinstance(call, ast.Call)
        and re.fullmatch(r"check\(('[^']*'(, )?)+\)", ast.unparse(call))
    )
    needed = {*own, *needed_for({"check"}.union(*(s.uses for s in own)), statements)}
    variables = session.run(s for s in statements if not s.set_aside or s in needed)
    notes = [session.errors[s] for s in own if s in session.errors]
    for call in calls:
        with contextlib.redirect_stdout(io.StringIO()) as hints:
            verdict = eval(call, variables)
        if isinstance(verdict, Verdict) and not verdict:
            notes.append(f"{call} says: {hints.getvalue()}")
    yield {"notes": notes}


def main(folder: Path) -> None:
    """Do the job in `folder`/job.json, and keep `folder`/report.json up to date."""

    def save(report: Report) -> None:
        with written_whole(folder / "report.json") as scratch:
            scratch.write_text(json.dumps(report))

    job = json.loads((folder / "job.json").read_bytes())
    config = json.loads((folder / "autograder" / "otter_config.json").read_bytes())
    report: Report = {}
    try:
        session = Session(config.get("seed"), config.get("seed_variable"))
        statements = statements_of(job["cells"])
        for report in (
            try_checks(session, statements)
            if job["checks_only"]
            else mark(session, statements, job["functions"], folder / "autograder" / "tests")
        ):
            save(report)
        save(report | {"ending": ""})
    except Exception as error:  # nobody reads this process's output: the report must say it
        save(report | {"ending": f"grading stopped with {type(error).__name__}: {error}"})


if __name__ == "__main__":
    main(Path.cwd())
    os._exit(0)  # without waiting for threads that the notebook has left running
