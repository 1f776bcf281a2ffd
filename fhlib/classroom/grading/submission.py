"""Grade one notebook, in a process and a scratch folder of its own."""

import json
import os
import shutil
import sys
import tempfile
import textwrap
import threading
from dataclasses import dataclass, field
from pathlib import Path

from fhlib.classroom.grading.limits import Limits, run_limited
from fhlib.classroom.grading.masters import Assignment

LONGEST_MESSAGE, MOST_MESSAGES = 400, 10
THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "NUMBA")


@dataclass(frozen=True)
class Mark:
    """One question's result."""

    score: float
    possible: float
    hints: list[str]


@dataclass(frozen=True)
class Report:
    """What became of one file. Without marks, the notes say why there are none."""

    status: str
    notes: list[str]
    marks: dict[str, Mark] = field(default_factory=dict)

    @property
    def reasons(self) -> list[str]:
        """Everything that went wrong."""
        hints = [f"{name}: {hint}" for name, mark in self.marks.items() for hint in mark.hints]
        return self.notes + hints


def grade_notebook(
    path: Path, assignment: Assignment, limits: Limits, cancel: threading.Event
) -> Report:
    """Nothing that the notebook holds or does raises an error here: it ends up in the report."""
    with tempfile.TemporaryDirectory(prefix="fhlib-", ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        try:
            shutil.copyfile(path, scratch / "submission")
            (scratch / "autograder.zip").write_bytes(assignment.autograder)
            # jsonschema imports this optional package, which spends seconds building a parser
            # for web addresses. Hiding it from otter and the kernel halves the time to grade.
            (scratch / "rfc3987_syntax.py").write_text("raise ImportError")
        except OSError as error:
            return Report("failed", [f"cannot copy the file: {error.strerror}"])
        command = [sys.executable, "-m", "fhlib.classroom.grading.worker", assignment.name or ""]
        if stopped := run_limited(command, scratch, _environment(scratch), limits, cancel):
            return Report("failed", [stopped])
        try:
            return _read_report(scratch / "report.json")
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return Report("failed", ["the grading process ended without a report"])


def _environment(scratch: Path) -> dict[str, str]:
    private = ("TMPDIR", "IPYTHONDIR", "JUPYTER_RUNTIME_DIR", "FHLIB_CACHE")
    return {
        **os.environ,
        **dict.fromkeys(private, str(scratch)),
        **{f"{pool}_NUM_THREADS": "1" for pool in THREAD_POOLS},
        "JUPYTER_PATH": str(scratch / "jupyter"),
        "PIP_NO_INDEX": "1",  # a leftover `%pip install` must not change what grades the others
        "PYTHONPATH": os.pathsep.join(filter(None, [str(scratch), os.environ.get("PYTHONPATH")])),
        "PYTHONUTF8": "1",
    }


def _read_report(path: Path) -> Report:
    report = json.loads(path.read_bytes())
    marks = {
        name: Mark(float(mark["score"]), float(mark["possible"]), _tidy(mark["hints"]))
        for name, mark in report.get("marks", {}).items()
    }
    return Report("graded" if "marks" in report else "failed", _tidy(report["notes"]), marks)


def _tidy(messages: list[str]) -> list[str]:
    """Messages quote students' code and errors: keep them few, short and on one line."""
    return [
        textwrap.shorten(printable(m[:10_000]), LONGEST_MESSAGE) for m in messages[:MOST_MESSAGES]
    ]


def printable(text: str) -> str:
    """Without line breaks, terminal escapes or bytes that are not text."""
    return "".join(character if character.isprintable() else " " for character in text)
