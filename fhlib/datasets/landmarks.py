"""Read a table of landmarks, as a person or a spreadsheet saved it."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from bs4 import UnicodeDammit

from fhlib.checks import Array

POINTS = ("left_eye_x", "left_eye_y", "right_eye_x", "right_eye_y", "mouth_x", "mouth_y")
MAX_BYTES = 50_000_000
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?%?", re.IGNORECASE)
COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")

Row = dict[str, str]


@dataclass(frozen=True, eq=False)
class Mark:
    """One row: a file, its left eye, right eye and mouth as (x, y), and its yaw if given."""

    file: str
    points: Array
    yaw: float | None


def read_landmarks(path: str | os.PathLike[str]) -> list[Mark]:
    """The rows of a table with columns file, left_eye_x, ..., mouth_y and, if known, yaw_deg."""
    path = Path(path).expanduser()
    try:
        rows = _rows(path)
        decimal_marks = _decimal_marks(rows.values())
        marks: dict[str, Mark] = {}
        for line, row in rows.items():
            mark = _mark(row, line, decimal_marks)
            first = marks.setdefault(mark.file, mark)
            if first.yaw != mark.yaw or not np.array_equal(first.points, mark.points):
                raise ValueError(f"line {line} gives {mark.file} other values; keep one row")
    except (OSError, ValueError, csv.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise ValueError(f"cannot read the landmark table {path}: {cause}") from None
    return list(marks.values())


def match_marks(marks: Iterable[Mark], photos: Iterable[Path]) -> dict[Path, Mark]:
    """Each photo's row: the one whose file column ends as the photo's path does.

    So `ann/1.jpg`, `photos/ann/1.jpg` and `C:\\photos\\ann\\1.JPG` all name the same photo.
    """
    by_ending: dict[tuple[str, ...], list[Path]] = {}
    for photo in photos:
        parts = _parts(str(photo.absolute()))
        for start in range(len(parts)):
            by_ending.setdefault(parts[start:], []).append(photo)
    matches: dict[Path, Mark] = {}
    for mark in marks:
        parts = _parts(mark.file)
        # A row with folders must agree on the last of them: bob/1.jpg is not ann/1.jpg.
        endings = (parts[start:] for start in range(max(len(parts) - 1, 1)))
        named = next((by_ending[ending] for ending in endings if ending in by_ending), [])
        if len(named) > 1:
            raise ValueError(
                f"the landmark row {mark.file} fits both {named[0]} and {named[1]}; "
                "add the folder to the file column"
            )
        if named and matches.setdefault(named[0], mark) is not mark:
            raise ValueError(
                f"the landmark rows {matches[named[0]].file} and {mark.file} both fit {named[0]}; "
                "keep one"
            )
    return matches


def _parts(file: str) -> tuple[str, ...]:
    # macOS and Windows store accents, case and slashes differently.
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", file).casefold())
    return tuple(part for part in parts if part not in ("", ".", ".."))


def _rows(path: Path) -> dict[int, Row]:
    """The cells under the header, by line number. A row with no number in it is not data."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is over {MAX_BYTES // 10**6} MB; split it")
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup
    for delimiter in ",;\t|":
        lines = io.StringIO(text, newline=None)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        header = next((names for cells in reader if (names := _as_header(cells))), None)
        if header is None:
            continue
        rows = {}
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            row = dict(zip(header, cells, strict=False))
            if any(cells[len(header) :]):
                raise ValueError(
                    f"line {reader.line_num} has more cells than the header; "
                    f"put quotes around any value that holds '{delimiter}'"
                )
            if re.search(r"\d", "".join(row.get(name, "") for name in POINTS)):
                rows[reader.line_num] = row
        if not rows:
            raise ValueError("it has a header but no landmarks; add a row for each photo")
        return rows
    raise ValueError(f"save it as CSV, with a header row that names file, {', '.join(POINTS)}")


def _as_header(cells: list[str]) -> list[str] | None:
    spelling = {name.replace("_", ""): name for name in ("file", "yaw_deg", *POINTS)}
    spelling |= {"filename": "file", "yaw": "yaw_deg"}
    names = [spelling.get(re.sub(r"[\W_]", "", cell).lower(), "") for cell in cells]
    if not {"file", *POINTS} <= set(names):
        return None
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise ValueError(f"the header names {twice[0]} twice; keep one of the columns")
    return names


def _decimal_marks(rows: Iterable[Row]) -> set[str]:
    """Which of . and , the table uses, in the numbers where it cannot be grouping thousands."""
    cells = [row.get(name, "") for row in rows for name in (*POINTS, "yaw_deg")]
    plain = "".join(cell for cell in cells if not COULD_BE_THOUSANDS.fullmatch(cell))
    return {mark for mark in ".," if mark in plain}


def _mark(row: Row, line: int, decimal_marks: set[str]) -> Mark:
    def number(column: str) -> float:
        cell = row.get(column, "")
        text = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-").strip("'° ")
        text = re.sub(r" (?=%|\d{3}\b)", "", text)
        if not NUMBER.fullmatch(text):
            raise ValueError(f"line {line} has {cell!r} as {column}; write a plain number")
        if COULD_BE_THOUSANDS.fullmatch(text) and decimal_marks != {text[-4]}:
            raise ValueError(
                f"line {line} has {cell!r} as {column}, which may be a decimal or thousands; "
                "write it with no thousands separator, or with fewer decimals"
            )
        return float(text.rstrip("%").replace(",", ".")) / (100 if text.endswith("%") else 1)

    if not row.get("file"):
        raise ValueError(f"line {line} has landmarks but no file; name the photo")
    points = np.array([number(column) for column in POINTS]).reshape(3, 2)
    return Mark(row["file"], points, number("yaw_deg") if row.get("yaw_deg") else None)
