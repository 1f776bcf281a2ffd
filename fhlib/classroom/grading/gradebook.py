"""grades.csv: a row for each student, in which what the instructor types is never overwritten."""

import itertools
import re
import shutil
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import pandas as pd

from fhlib.classroom.grading.record import Entry, Part, Record
from fhlib.classroom.grading.students import identify
from fhlib.classroom.grading.tables import Cells, as_number, plain, read_table
from fhlib.experiments.export import to_csv

TABLE, RECORD = "grades.csv", "record.json"
AWAITING, BLANK, REVIEW = "awaiting instructor", "blank", "needs review"
#: The columns that are written afresh at each grading.
OURS = ("student", "submission", "status", "late", "reason", "other files", "feedback", "row id")
MARKS_HEADING = re.compile(r"(?P<question>.+?) ?(?P<written>\(written\))? ?/ ?(?P<points>[\d.]+)")


@dataclass(frozen=True)
class Row:
    """What grading found, and what the instructor has made of it."""

    entry: Entry
    #: By column, the cells that differ from what fhlib wrote.
    typed: Cells = field(default_factory=dict)
    needs_review: bool = False

    @property
    def status(self) -> str:
        """What the table says."""
        return REVIEW if self.needs_review else self.entry.status

    @property
    def is_absent(self) -> bool:
        """Whether no notebook came, and nothing was typed."""
        return self.entry.status in ("skipped", "missing") and not self.typed

    def cell(self, column: str) -> float | str:
        """A number if it is one; "" if it is empty."""
        if column not in self.typed:
            return self.entry.marks.get(column, "")
        number = as_number(self.typed[column])
        return self.typed[column] if number is None else number


@dataclass
class Gradebook:
    """A folder of grades."""

    folder: Path
    record: Record = field(default_factory=Record)
    rows: list[Row] = field(default_factory=list)

    @classmethod
    def open(cls, path: Path) -> "Gradebook":
        """From the folder, or from a table in it."""
        table = _only_table(path) if path.is_dir() else path
        rows = read_table(table, {"submission", "status"}.issubset, "'submission' and 'status'")
        if (table.parent / RECORD).exists():
            record = Record.load(table.parent / RECORD)
        else:
            record = Record(parts=_parts(list(rows[0]) if rows else []))
        book = cls(table.parent, record)
        headings = {plain(column): column for column in book.columns}
        rows = [
            {headings.get(plain(name), name): cell for name, cell in row.items()} for row in rows
        ]
        if missing := [part.column for part in record.parts if rows and part.column not in rows[0]]:
            raise ValueError(f"{table} has lost its column {missing[0]!r}; put it back")
        book.rows = [book._row(dict.fromkeys(OURS, "") | cells) for cells in rows]
        return book

    @property
    def columns(self) -> list[str]:
        """Ours, and before the last of them any that the instructor has added."""
        marks = [[p.column, p.comment] if p.is_written else [p.column] for p in self.record.parts]
        ours = [*OURS[:4], *itertools.chain(*marks), self.record.code_total]
        typed = [column for row in self.rows for column in row.typed]
        return list(dict.fromkeys([*ours, "adjustment", "comment", *typed, *OURS[4:]]))

    def feedback_files(self) -> dict[str, str]:
        """For each student with something to mark, a file name that no other has."""
        files: dict[str, str] = {}
        for student in sorted({row.entry.student for row in self.rows if not row.is_absent} - {""}):
            stem = re.sub(r"\W+", "-", student.removesuffix(".ipynb"))[-60:].strip("-") or "student"
            names = (f"feedback/{stem}{f'-{n}' if n > 1 else ''}.txt" for n in itertools.count(1))
            taken = {name.casefold() for name in files.values()}
            files[student] = next(name for name in names if name.casefold() not in taken)
        return files

    def back_up(self) -> None:
        """Keep the table and the feedback in backups/1, 2, ...: either may have been edited."""
        if (self.folder / TABLE).exists():
            places = (self.folder / "backups" / str(number) for number in itertools.count(1))
            place = next(place for place in places if not place.exists())
            place.mkdir(parents=True)
            shutil.copy2(self.folder / TABLE, place)
            if (self.folder / "feedback").exists():
                (self.folder / "feedback").rename(place / "feedback")

    def save(self) -> None:
        """The record goes first: it can explain an older table, but not a newer one."""
        self.record.entries |= {row.entry.id: row.entry for row in self.rows}
        self.record.current = [row.entry.id for row in self.rows]
        self.record.save(self.folder / RECORD)
        marks = {self.record.code_total, "adjustment", *(p.column for p in self.record.parts)}
        feedback, table = self.feedback_files(), []
        for row in self.rows:
            entry = row.entry
            hints = [f"{name}: {hint}" for name, hints in entry.hints.items() for hint in hints]
            cells = entry.marks | {
                column: row.cell(column) for column in row.typed if column in marks
            }
            ours = {
                "student": entry.student,
                "submission": entry.submission,
                "status": row.status,
                "late": "late" if entry.late else "",
                "reason": "; ".join(
                    dict.fromkeys(entry.changes + entry.doubts + entry.notes + hints)
                ),
                "other files": "; ".join(entry.other_files),
                "feedback": feedback.get(entry.student, ""),
                "row id": entry.id,
            }
            table.append({**row.typed, **cells, **ours})
        columns = self.columns
        self.write(TABLE, columns, [list(map(row.get, columns)) for row in table])

    def write(self, name: str, columns: list[str], rows: list[list]) -> None:
        """With the typed decimal mark: a spreadsheet that writes 17,5 takes 17.5 for a date."""
        typed = [cell for row in self.rows for cell in row.typed.values()]
        has_commas = any(re.fullmatch(r"-?\d+,\d+", cell) for cell in typed)

        def tidy(cell: object) -> object:
            if not isinstance(cell, int | float):
                return "" if cell is None else cell
            if cell == int(cell):
                return Fraction(cell)  # pandas would give an int among floats a ".0"
            return str(round(cell, 6)).replace(".", ",") if has_commas else round(cell, 6)

        cells = [list(map(tidy, row)) for row in rows]
        to_csv(pd.DataFrame(cells, columns=columns, dtype=object), self.folder / name)

    def _row(self, cells: Cells) -> Row:
        entry = self.record.entries.get(cells["row id"]) or self._inferred(cells)
        typed = {
            column: cell
            for column, cell in cells.items()
            if column not in OURS and cell.casefold() not in ("", AWAITING)
            if entry.marks.get(column, "") not in (cell.casefold(), as_number(cell))
        }
        # A mark that was rubbed out is not fhlib's any more.
        typed |= {
            part.column: ""
            for part in self.record.parts
            if cells[part.column].casefold() in ("", AWAITING)
            and entry.marks.get(part.column, AWAITING) != AWAITING
        }
        return Row(entry, typed, plain(cells["status"]) == plain(REVIEW))

    def _inferred(self, cells: Cells) -> Entry:
        """For a row that the record lacks: the tests failed the questions that `reason` names."""
        code = [part for part in self.record.parts if not part.is_written]
        named = "|".join(re.escape(part.question) for part in code)
        notes, *losses = re.split(rf"(?:^|; )({named}): ", cells["reason"]) if code else [""]
        hints = {name: [hint] for name, hint in zip(losses[::2], losses[1::2], strict=True)}
        marks: dict[str, float | str] = {}
        if cells["status"] in ("graded", REVIEW) and (cells["submission"] or hints):
            scores = {part.column: 0 if part.question in hints else part.points for part in code}
            marks = {**scores, self.record.code_total: sum(scores.values())}
        origin = identify([cells["submission"]], [], self.record.assignment)[cells["submission"]]
        return Entry(
            cells["student"] or origin.student,
            cells["submission"],
            status=cells["status"].replace(REVIEW, "graded"),
            late=origin.late or bool(cells["late"]),
            marks=marks,
            hints=hints,
            notes=[notes] if notes else [],
        )


def _parts(headings: list[str]) -> list[Part]:
    return [
        Part(found["question"], float(found["points"]), bool(found["written"]))
        for found in filter(None, map(MARKS_HEADING.fullmatch, headings))
        if found["question"] not in ("code total", "total")
    ]


def _only_table(folder: Path) -> Path:
    table = folder / TABLE
    if not table.is_file():
        raise ValueError(f"{folder} holds no {TABLE}; give the folder that `fhlib grade` wrote")
    for other in sorted(folder.glob("grades*")):
        if other.stat().st_mtime > table.stat().st_mtime and other.is_file():
            raise ValueError(
                f"{other} is newer than {TABLE}. If your marks are in it, save it as CSV under the "
                f"name {TABLE}; if not, move it out of the folder"
            )
    return table
