"""Grade one notebook's code, in a process and a scratch folder of its own."""

import io
import json
import os
import re
import shutil
import sys
import tempfile
import textwrap
import threading
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat

from fhlib.classroom.grading.limits import Limits, run_limited
from fhlib.classroom.grading.masters import Assignment
from fhlib.classroom.grading.notebook import Cell, Notebook

LONGEST_MESSAGE, MOST_MESSAGES = 1000, 10
THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "NUMBA")
SET_ASIDE_TAG = "otter_ignore"
CRASHED = "the notebook's code crashed Python or made it exit"


@dataclass(frozen=True)
class Mark:
    """One question's result."""

    score: float
    possible: float
    hints: list[str]


@dataclass(frozen=True)
class Report:
    """What became of one notebook. A question that was not reached has no mark."""

    marks: dict[str, Mark] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    #: What may have cost marks although the answers are right, for a person to look at.
    doubts: list[str] = field(default_factory=list)

    @property
    def score(self) -> float:
        """The sum of the marks."""
        return sum(mark.score for mark in self.marks.values())

    @property
    def reasons(self) -> list[str]:
        """Everything that went wrong."""
        hints = [f"{name}: {hint}" for name, mark in self.marks.items() for hint in mark.hints]
        return self.doubts + self.notes + hints


def grade_notebook(
    notebook: Notebook, assignment: Assignment, limits: Limits, cancel: threading.Event
) -> Report:
    """Nothing that the notebook holds or does raises an error here: it ends up in the report."""
    found = _run_worker(notebook, assignment, limits, cancel, checks_only=False)
    marks = {
        name: Mark(round(mark["score"], 6), round(mark["possible"], 6), _tidy(mark["hints"]))
        for name, mark in found.get("marks", {}).items()
    }
    notes, doubts = found.get("notes", []), [found["ending"], *found.get("doubts", [])]
    lost = [q for q in assignment.questions if q.name in marks and marks[q.name].hints]
    for question in lost:
        if re.search("ModuleNotFoundError|ImportError", str(marks[question.name].hints)):
            doubts.append(f"{question.name} imports something that the grader lacks")
        doubts += [
            f"cell {number} defines {name}, but it is not a code cell"
            for name in question.functions
            for number, cell in enumerate(notebook.cells, start=1)
            if cell.kind != "code" and any(line.startswith(f"def {name}(") for line in cell.lines)
        ]
    if not lost:  # what failed has cost nothing
        notes, doubts = doubts + notes, []
    return Report(marks, _tidy(notes), _tidy(doubts))


def failed_checks(assignment: Assignment, limits: Limits) -> list[str]:
    """What the checks that are handed out have against the master's own solutions."""
    found = _run_worker(
        assignment.solutions, assignment, limits, threading.Event(), checks_only=True
    )
    return _tidy([found["ending"], *found.get("notes", [])])


def _run_worker(
    notebook: Notebook,
    assignment: Assignment,
    limits: Limits,
    cancel: threading.Event,
    *,
    checks_only: bool,
) -> dict[str, Any]:
    """The worker's last report. Its `ending` says why it did not finish, or is ""."""
    job = {
        "checks_only": checks_only,
        "functions": {question.name: question.functions for question in assignment.questions},
        "cells": [
            (number, _is_set_aside(cell, assignment), cell.source)
            for number, cell in enumerate(notebook.cells, start=1)
            if cell.kind == "code"
        ],
    }
    with tempfile.TemporaryDirectory(prefix="fhlib-", ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        zipfile.ZipFile(io.BytesIO(assignment.autograder)).extractall(scratch / "autograder")
        if (files := scratch / "autograder" / "files").is_dir():
            shutil.copytree(files, scratch, dirs_exist_ok=True)
        # Otter's first cell opens the notebook by the name that it was handed out under.
        nbformat.write(nbformat.v4.new_notebook(), scratch / assignment.file_name)
        (scratch / "job.json").write_text(json.dumps(job))
        command = [sys.executable, "-m", "fhlib.classroom.grading.worker"]
        stopped = run_limited(command, scratch, _environment(scratch), limits, cancel)
        try:
            found = json.loads((scratch / "report.json").read_bytes())
        except (OSError, ValueError):
            found = {}
    return {"ending": stopped or CRASHED} | found


def _is_set_aside(cell: Cell, assignment: Assignment) -> bool:
    """Some editors lose the tags, so a tagged cell is also known by its opening comment."""
    return SET_ASIDE_TAG in cell.tags or any(
        SET_ASIDE_TAG in given.tags
        and given.source.startswith("#")
        and given.lines[:1] == cell.lines[:1]
        for given in assignment.student_copy.cells
    )


def _environment(scratch: Path) -> dict[str, str]:
    return {
        **os.environ,
        **dict.fromkeys(("TMPDIR", "IPYTHONDIR", "FHLIB_CACHE"), str(scratch)),
        **{f"{pool}_NUM_THREADS": "1" for pool in THREAD_POOLS},
        "MPLBACKEND": "agg",
        "PIP_NO_INDEX": "1",  # a leftover `!pip install` must not change what grades the others
        "PYTHONBREAKPOINT": "0",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
    }


def _tidy(messages: list[str]) -> list[str]:
    """Messages quote students' code and errors: keep them few, short and on one line."""
    kept = list(dict.fromkeys(filter(None, messages)))[:MOST_MESSAGES]
    return [textwrap.shorten(printable(message[:10_000]), LONGEST_MESSAGE) for message in kept]


def printable(text: str) -> str:
    """Without line breaks, terminal escapes or bytes that are not text."""
    return "".join(character if character.isprintable() else " " for character in text)
