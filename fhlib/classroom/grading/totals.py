"""Check the typed marks, and write each student's total and feedback."""

import collections
import re
import textwrap
from dataclasses import dataclass, field

from fhlib.classroom.grading.gradebook import AWAITING, BLANK, Gradebook, Row
from fhlib.classroom.grading.record import Part, Record
from fhlib.classroom.grading.tables import as_number

TOTALS = "totals.csv"
LOST_ROW = "the table has no row for this student: grade again to bring it back"
#: What a spreadsheet saves for a comment that it took for a formula, such as "- good".
FORMULA_ERROR = re.compile(r"#[A-Z/0]+[?!]|Err:\d+")


@dataclass
class Result:
    """One student's marks, added up. There is no total while anything is left to do."""

    student: str
    marks: dict[Part, float] = field(default_factory=dict)
    code: float | None = None
    written: float | None = None
    adjustment: float = 0
    total: float | None = None
    to_do: list[str] = field(default_factory=list)
    #: Nothing was handed in that could be marked, and nothing was typed.
    is_absent: bool = False
    late: str = ""
    #: The feedback, inside the folder of grades.
    file: str = ""


def write_totals(book: Gradebook) -> list[Result]:
    """Write totals.csv and the feedback, which must have been backed up."""
    record = book.record
    rows_of = collections.Counter(row.entry.student for row in book.rows)
    (book.folder / "feedback").mkdir(exist_ok=True)
    results, files = [], book.feedback_files()
    for row in book.rows:
        if not row.entry.student:
            continue  # a line of the instructor's own, such as the averages
        result = _added_up(row, record)
        if rows_of[result.student] > 1:
            result.to_do.append("this student has several rows: grade again to join them")
        elif row.entry.id in record.entries and row.entry.id not in record.current:
            result.to_do.append("this row is from before the last grading: grade again")
        if not result.to_do and result.code is not None and result.written is not None:
            result.total = max(0, result.code + result.written + result.adjustment)
        result.late, result.file = "late" * row.entry.late, files.get(result.student, "")
        if result.file:
            (book.folder / result.file).write_text(_feedback(row, result, record), "utf-8-sig")
        results.append(result)
    results += [
        Result(entry.student, to_do=[LOST_ROW], is_absent=True)
        for entry in map(record.entries.__getitem__, record.current)
        if entry.student and entry.student not in rows_of and entry.status != "skipped"
    ]
    columns = [
        "student",
        "late",
        record.code_total,
        f"written total /{record.points(written=True):g}",
    ]
    columns += ["adjustment", f"total /{record.points():g}", "to do", "feedback"]
    table = [
        [r.student, r.late, r.code, r.written, r.adjustment, r.total, "; ".join(r.to_do), r.file]
        for r in results
    ]
    book.write(TOTALS, columns, table)
    return results


def _added_up(row: Row, record: Record) -> Result:
    result = Result(row.entry.student)
    if row.is_absent:
        return Result(result.student, to_do=row.entry.notes[:1], is_absent=True)

    def mark(column: str, points: float) -> float | None:
        cell = row.cell(column)
        if isinstance(cell, str) and cell.casefold() == BLANK:
            return 0
        if cell in ("", AWAITING):
            result.to_do.append(f"{column} has no mark")
            return None
        # "17/20" is how people write a mark by hand.
        number = (
            as_number(re.sub(rf" */ *{points:g}$", "", cell)) if isinstance(cell, str) else cell
        )
        if number is None or not 0 <= number <= points:
            result.to_do.append(
                f"{column} is {row.typed[column]!r}: type a number from 0 to {points:g}"
            )
            return None
        return number

    def total(parts: list[Part]) -> float | None:
        marks = {part: mark(part.column, part.points) for part in parts}
        result.marks |= {part: number for part, number in marks.items() if number is not None}
        return None if None in marks.values() else sum(result.marks[part] for part in parts)

    code = [part for part in record.parts if not part.is_written]
    typed_total = row.typed.get(record.code_total)
    if typed_total and all(row.cell(part.column) == "" for part in code):
        result.code = mark(record.code_total, record.points(written=False))
    else:
        result.code = total(code)
        if (
            typed_total
            and result.code is not None
            and as_number(typed_total) != round(result.code, 6)
        ):
            result.to_do.append(
                f"{record.code_total} is {typed_total!r}, but the questions add up to "
                f"{result.code:g}: empty this cell, and change a question or the adjustment"
            )
    result.written = total([part for part in record.parts if part.is_written])

    adjustment = row.cell("adjustment") or 0
    if isinstance(adjustment, str) or abs(adjustment) > record.points():
        result.to_do.append(
            f"adjustment is {row.typed['adjustment']!r}: type the points to add, such as -5"
        )
    else:
        result.adjustment = adjustment
    for column, cell in row.typed.items():
        if column.endswith("comment") and FORMULA_ERROR.fullmatch(cell):
            result.to_do.append(f"{column} is {cell}: type it again, with no - + or = in front")
    if row.needs_review:
        result.to_do.append(
            "it needs review: read its reason, settle its marks, and set its status to graded"
        )
    return result


def _feedback(row: Row, result: Result, record: Record) -> str:
    entry = row.entry
    lines = [f"Feedback for {entry.student}"]
    if entry.submission not in ("", entry.student):
        lines.append(f"Handed in{' late' if entry.late else ''}: {entry.submission}")
    total = "not final yet" if result.total is None else f"{result.total:g} of {record.points():g}"
    lines += ["", f"Total: {total}"]
    if result.total is not None:
        adjustment = f", adjustment {result.adjustment:+g}" if result.adjustment else ""
        lines[-1] += f" (code {result.code:g}, written {result.written:g}{adjustment})"
    lines += filter(None, [row.typed.get("comment"), *(f"Note: {note}" for note in entry.notes)])
    for part in record.parts:
        if part in result.marks:
            mark = f"{result.marks[part]:g} of {part.points:g}"
        else:
            state = AWAITING if result.total is None else "marked with the rest of the code"
            mark = f"{part.points:g} points, {state}"
        if part.is_written:
            remarks = ["No answer was found."] if row.cell(part.column) == BLANK else []
            remarks += filter(None, [row.typed.get(part.comment)])
        else:
            remarks = entry.hints.get(part.question, [])
            if part.column in row.typed:
                mark += ", set by the instructor"
                remarks = remarks if result.marks.get(part) != part.points else []
        lines += ["", f"{part.question}{' (written)' if part.is_written else ''}: {mark}"]
        lines += [textwrap.indent(remark, "    ") for remark in remarks]
    return "\n".join(lines) + "\n"
