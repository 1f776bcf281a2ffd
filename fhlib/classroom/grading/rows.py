"""From files and their reports to one row a student, with what was typed into the old rows."""

import collections
from dataclasses import replace

from fhlib.classroom.grading.gradebook import AWAITING, BLANK, Row
from fhlib.classroom.grading.handins import (
    ARCHIVES,
    SECONDS_APART,
    File,
    is_surely_later,
    oldest_first,
)
from fhlib.classroom.grading.masters import Assignment
from fhlib.classroom.grading.page import answer_html
from fhlib.classroom.grading.record import Entry, Part, Record
from fhlib.classroom.grading.students import Origin, identify
from fhlib.classroom.grading.submission import Report
from fhlib.classroom.grading.tables import as_number
from fhlib.classroom.grading.written import Written, written_answers

INTERRUPTED = "grading was interrupted"
REPLACED = "replaced: "


def new_rows(
    old_rows: list[Row],
    files: list[File],
    reports: dict[str, Report],
    assignment: Assignment,
    record: Record,
) -> list[Row]:
    """`reports` are by digest. An old row that holds a mark stays, even if its file is gone."""
    names = [file.name for file in files] + [row.entry.submission for row in old_rows]
    origins = identify(names, record.roster, record.assignment)
    entries = {
        person.student: Entry(person.student, status="missing", notes=["nothing was handed in"])
        for person in record.roster
    }
    owned = collections.defaultdict(list)
    for file in files:
        owned[origins[file.name].student].append(file)
    for student, own in owned.items():
        entries[student] = _entry(oldest_first(own, origins), origins, reports, assignment, record)

    before = collections.defaultdict(list)
    for row in sorted(old_rows, key=lambda row: origins[row.entry.submission].upload):
        if row.entry.student and not row.is_absent:
            before[_owner(row.entry, files, origins)].append(row)
    rows = []
    for student in sorted({*entries, *before}, key=lambda name: (name.casefold(), name)):
        entry, olds = entries.get(student), before[student]
        if olds:
            olds.sort(
                key=lambda row: entry is not None and row.entry.submission == entry.submission
            )
            entry = _after(replace(olds[-1].entry, student=student), entry, origins)
        rows.append(_with_typed(entry or entries[student], olds, record))
    return rows + [row for row in old_rows if not row.entry.student]


def _entry(
    files: list[File],
    origins: dict[str, Origin],
    reports: dict[str, Report],
    assignment: Assignment,
    record: Record,
) -> Entry:
    """The latest of a student's notebooks that can be graded counts."""
    counted = max(
        reversed(files), key=lambda file: (file.status == "graded", file.status == "failed")
    )
    origin, report = origins[counted.name], _report(counted, reports)
    other_files, doubts = _others(counted, files, origins, reports)
    written = {}
    if counted.notebook:
        written = written_answers(counted.notebook, assignment)
    if attached := [file.name for file in files if file.status == "skipped"]:
        unsure = Written([], f"Blank in the notebook. Is it in {', '.join(attached)}?")
        written = {name: unsure if answer.is_blank else answer for name, answer in written.items()}

    # What was not graded stays empty, and is not 0: its mark is the instructor's decision.
    marks: dict[str, float | str] = {}
    for part in record.parts:
        if part.is_written and counted.status != "skipped":
            is_blank = part.question in written and written[part.question].is_blank
            marks[part.column] = BLANK if is_blank else AWAITING
        elif part.question in report.marks:
            marks[part.column] = report.marks[part.question].score
    is_cut_short = counted.notebook and len(report.marks) < len(assignment.tested)
    return Entry(
        origin.student,
        counted.name,
        str(counted.path),
        counted.digest,
        "failed" if is_cut_short else counted.status,
        origin.late,
        marks,
        hints={name: mark.hints for name, mark in report.marks.items() if mark.hints},
        notes=report.doubts + report.notes,
        doubts=list(filter(None, [origin.doubt, *doubts, *report.doubts])),
        other_files=other_files,
        answers={name: answer_html(answer) for name, answer in written.items()},
    )


def _report(file: File, reports: dict[str, Report]) -> Report:
    return reports.get(file.digest, Report(notes=[file.problem or INTERRUPTED]))


def _others(
    counted: File, files: list[File], origins: dict[str, Origin], reports: dict[str, Report]
) -> tuple[list[str], list[str]]:
    """A line on each file that does not count, and the doubts whether one of them should."""
    lines, doubts = [], []
    for file in files:
        if file is counted or (
            file.notebook and (file.digest, file.path.name) == (counted.digest, counted.path.name)
        ):
            continue  # the same file in two downloads
        if not file.notebook:
            lines.append(f"not graded: {file.name} ({file.problem})")
            may_hold_one = file.status == "failed" or file.path.suffix.lower() in ARCHIVES
            is_later = files.index(file) > files.index(counted)
            if may_hold_one and is_later and counted.notebook:
                doubts.append(f"{file.name} came later, but cannot be graded")
            continue
        score = _report(file, reports).score
        lines.append(
            f"earlier: {file.name} (code {score:g}{', late' if origins[file.name].late else ''})"
        )
        if file.digest != counted.digest and not is_surely_later(counted, file, origins):
            is_close = (
                file.path.parent == counted.path.parent
                or abs(file.modified - counted.modified) < SECONDS_APART
            )
            if is_close or score > _report(counted, reports).score:
                doubts.append(
                    f"{file.name} may be the latest: if so, remove the other and grade again"
                )
    return lines, doubts


def _owner(entry: Entry, files: list[File], origins: dict[str, Origin]) -> str:
    """Whose an old row is now: a roster may have come, or the files may have been moved."""
    student = origins[entry.submission].student or entry.student
    same = [file for file in files if str(file.path) == entry.path]
    if not same and all(origins[file.name].student != student for file in files):
        same = [
            f
            for f in files
            if f.notebook and f.digest == entry.digest and entry.submission.endswith(f.path.name)
        ]
    return origins[same[0].name].student if len(same) == 1 else student


def _after(old: Entry, new: Entry | None, origins: dict[str, Origin]) -> Entry:
    """`new`, with a line on the file that it replaces; `old` if there is nothing new to go by."""
    if (
        new is None
        or INTERRUPTED in new.notes
        or (old.status == "graded" and not new.digest and new.status != "failed")
    ):
        return old
    replaced = [line for line in old.other_files if line.startswith(REPLACED)]
    if (
        old.submission
        and not old.is_of_same_file(new)
        and not any(old.submission in line for line in new.other_files)
    ):
        replaced.append(REPLACED + old.submission)
    if (
        origins[old.submission].upload > origins[new.submission].upload > 0
        and old.status == "graded"
    ):
        new = replace(new, doubts=[*new.doubts, f"{old.submission} came later, but is gone"])
    return replace(new, other_files=list(dict.fromkeys(new.other_files + replaced)))


def _with_typed(entry: Entry, old_rows: list[Row], record: Record) -> Row:
    """The student's new row, with all that was typed into their old ones, oldest first."""
    typed: dict[str, tuple[str, Entry]] = {}
    changes = [change for row in old_rows if row.needs_review for change in row.entry.changes]
    for row in old_rows:
        for column, cell in row.typed.items():
            if not cell:
                continue  # rubbed out: the new grading fills it in
            if column in typed and typed[column][0] != cell:
                earlier, owner = typed[column]
                changes.append(f"{column} was {earlier!r} for {owner.submission}")
            typed[column] = cell, row.entry
    for part in record.parts:
        if part.column in typed and _has_changed(part, *typed[part.column], entry):
            tested = entry.marks.get(part.column, "none")
            news = (
                "the answer may have changed" if part.is_written else f"the tests now give {tested}"
            )
            changes.append(f"your mark for {part.question} is kept, but {news}")
    entry = replace(entry, changes=list(dict.fromkeys(changes)))
    row = Row(entry, {column: cell for column, (cell, _) in typed.items()})
    code = [row.cell(part.column) for part in record.parts if not part.is_written]
    if all(isinstance(mark, int | float) for mark in code):
        entry = replace(entry, marks=entry.marks | {record.code_total: sum(map(float, code))})
    seen = [
        d
        for r in old_rows
        if not r.needs_review and r.entry.digest == entry.digest
        for d in r.entry.doubts
    ]
    is_doubted = entry.status == "graded" and not set(entry.doubts) <= set(seen)
    return Row(entry, row.typed, bool(changes) or is_doubted)


def _has_changed(part: Part, typed: str, old: Entry, new: Entry) -> bool:
    """Whether a mark that was typed for `old` may not be right for `new`."""
    is_same_file = old.is_of_same_file(new)
    if part.is_written:
        is_same_text = old.answers.get(part.question, "?") == new.answers.get(part.question)
        return not is_same_file and not is_same_text
    tested = new.marks.get(part.column)
    return as_number(typed) != tested and not (
        is_same_file and old.marks.get(part.column) == tested
    )
