"""Tables of landmarks: as a person or a spreadsheet saved one, as CelebA has it, or as we do."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fhlib.checks import Array
from fhlib.datasets.matching import match_files
from fhlib.datasets.tables import (
    FILE_COLUMN,
    Row,
    column_names,
    naming_faults,
    rows_under,
    splittings,
)
from fhlib.imaging.reading import Pixels, read_pixels

POINTS = ("left_eye_x", "left_eye_y", "right_eye_x", "right_eye_y", "mouth_x", "mouth_y")
#: The column that tells the faces of one photo apart.
FACE = "face_number"
#: CelebA marks the mouth's corners, and not its middle.
WITH_CORNERS = (*POINTS[:4], "left_mouth_x", "left_mouth_y", "right_mouth_x", "right_mouth_y")
SPELLINGS = {name.replace("_", ""): name for name in ("yaw_deg", FACE, *POINTS, *WITH_CORNERS)}
SPELLINGS |= {"yaw": "yaw_deg", **FILE_COLUMN}
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?%?", re.IGNORECASE)
COULD_BE_THOUSANDS = re.compile(r"\+?[1-9]\d{0,2}[.,]\d{3}")


class Doubt(NamedTuple):
    """A number read as a decimal that may be `thousands` instead, and the message if it can be."""

    thousands: float
    message: str


@dataclass(frozen=True, eq=False)
class Mark:
    """One row: a file, its left eye, right eye and mouth as (x, y), and its yaw if given."""

    file: str
    points: Array
    yaw: float | None
    #: The folder that holds the table.
    home: Path | None = None
    #: Its largest number such as 188.512, if nothing in the table tells what that means.
    doubt: Doubt | None = None
    #: Which of the photo's faces it is, if they are numbered.
    face: int | None = None


def read_landmarks(path: str | os.PathLike[str]) -> list[Mark]:
    """The rows of a table with columns file, left_eye_x, ..., mouth_y.

    The columns yaw_deg and face_number are optional.
    """
    path = Path(path).expanduser()
    with naming_faults(f"landmark table {path}"):
        rows, columns = _rows(path)
        decimal_marks, home = _decimal_marks(rows.values(), columns), path.parent
        marks: dict[tuple[str, int | None], Mark] = {}
        for line, row in rows.items():
            mark = _mark(row, columns, line, decimal_marks, home)
            first = marks.setdefault((mark.file, mark.face), mark)
            if first.yaw != mark.yaw or not np.array_equal(first.points, mark.points):
                raise ValueError(
                    f"line {line} gives {mark.file} other values; keep one row, "
                    f"or give each face its own {FACE}"
                )
    return list(marks.values())


def as_table(faces: Mapping[Path, list[Mark]]) -> bytes:
    """A CSV file of each photo's faces. A photo with none gets a row to fill in."""
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["file", FACE, *POINTS])
    for photo, marks in faces.items():
        rows = [[mark.face, *(f"{value:.2f}" for value in mark.points.flat)] for mark in marks]
        # A whole path names one photo from anywhere, and no spreadsheet takes it for a formula.
        table.writerows([photo.absolute(), *row] for row in rows or [[""] * (1 + len(POINTS))])
    return text.getvalue().encode("utf-8-sig", "backslashreplace")  # the mark is for Excel


def match_marks(
    marks: Iterable[Mark], photos: Iterable[Path], read: Callable[[Path], Pixels] = read_pixels
) -> dict[Path, Mark]:
    """`match_faces` for a face set, in which a photo shows one person."""
    matches = match_faces(marks, photos, read)
    for photo, rows in matches.items():
        if len(rows) > 1:
            raise ValueError(f"the table gives {photo} {len(rows)} faces; keep its person's row")
    return {photo: rows[0] for photo, rows in matches.items()}


def match_faces(
    marks: Iterable[Mark], photos: Iterable[Path], read: Callable[[Path], Pixels] = read_pixels
) -> dict[Path, list[Mark]]:
    """Each photo's rows, as `match_files` finds them. A photo's size settles a doubtful number."""
    by_file: dict[str, list[Mark]] = {}
    for mark in marks:
        by_file.setdefault(mark.file, []).append(mark)
    home = next((rows[0].home for rows in by_file.values()), None)
    matches = {photo: by_file[file] for photo, file in match_files(by_file, photos, home).items()}
    doubts = [(mark.doubt, photo) for photo in matches for mark in matches[photo] if mark.doubt]
    for doubt, photo in sorted(doubts, reverse=True):
        size = 0
        with suppress(ValueError, MemoryError):  # a bad photo is reported where it is used
            size = max(read(photo).shape[:2])
        if doubt.thousands <= size:
            raise ValueError(f"in the landmark table, {doubt.message}")
        if size:
            break  # too large for thousands, so the table's separator is a decimal one
    return matches


def _rows(path: Path) -> tuple[dict[int, Row], tuple[str, ...]]:
    """The rows by line number, and the columns of points. A row with no number is not data."""
    for lines in splittings(path):
        for _, cells in lines:
            header = column_names(cells, SPELLINGS)
            columns = POINTS if "mouth_x" in header else WITH_CORNERS
            if "file" not in header and columns is WITH_CORNERS and header[:1] == [POINTS[0]]:
                header.insert(0, "file")  # CelebA's text file leaves this column unnamed
            if not {"file", *columns} <= set(header):
                continue
            rows = {
                line: row
                for line, row in rows_under(header, lines).items()
                if re.search(r"\d", "".join(row[name] for name in columns))
            }
            if not rows:
                raise ValueError("it has a header but no landmarks; add a row for each photo")
            return rows, columns
    raise ValueError(f"save it as CSV, with a header row that names file, {', '.join(POINTS)}")


def _decimal_marks(rows: Iterable[Row], columns: tuple[str, ...]) -> set[str]:
    """Which of . and , the table uses, in the numbers where it cannot be grouping thousands."""
    plain: set[str] = set()
    for row in rows:
        cells = [
            row[name] for name in columns if not COULD_BE_THOUSANDS.fullmatch(_tidy(row[name]))
        ]
        plain.update(*cells, row.get("yaw_deg", ""))
    return plain & {".", ","}


def _tidy(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-").strip("'° ")
    return re.sub(r" (?=%|\d{3}\b)", "", text) if " " in text else text


def _mark(
    row: Row, columns: tuple[str, ...], line: int, decimal_marks: set[str], home: Path
) -> Mark:
    doubts = []

    def number(column: str) -> float:
        cell, text = row[column], _tidy(row[column])
        if not NUMBER.fullmatch(text):
            raise ValueError(f"line {line} has {cell!r} as {column}; write a plain number")
        value = float(text.rstrip("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
        if column in columns and COULD_BE_THOUSANDS.fullmatch(text) and decimal_marks != {text[-4]}:
            message = (
                f"line {line} has {cell!r} as {column}, which may be a decimal or thousands; "
                "write it with no thousands separator, or with fewer decimals"
            )
            if decimal_marks:  # the table writes its decimals the other way
                raise ValueError(message)
            doubts.append(Doubt(1000 * value, message))
        return value

    if not row["file"]:
        raise ValueError(f"line {line} has landmarks but no file; name the photo")
    values = [number(column) for column in columns]
    if columns is WITH_CORNERS:
        values[4:] = (values[4] + values[6]) / 2, (values[5] + values[7]) / 2
    yaw = number("yaw_deg") if row.get("yaw_deg") else None
    face = number(FACE) if row.get(FACE) else None
    if face is not None and not (face.is_integer() and face >= 0):
        raise ValueError(f"line {line} has {row[FACE]!r} as {FACE}; write a whole number")
    points, doubt = np.reshape(values, (3, 2)), max(doubts, default=None)
    return Mark(row["file"], points, yaw, home, doubt, None if face is None else int(face))
