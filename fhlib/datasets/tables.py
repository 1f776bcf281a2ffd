"""Split a table into cells, as a person or a spreadsheet saved it."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from bs4 import UnicodeDammit

MAX_BYTES = 50_000_000

#: Each line's number and cells.
Lines = Iterator[tuple[int, list[str]]]
Row = dict[str, str]

#: What the column of file names may be called.
FILE_COLUMN = dict.fromkeys(("file", "filename", "imageid"), "file")


@contextmanager
def naming_faults(table: str) -> Iterator[None]:
    """Whatever goes wrong inside becomes one line that names the table."""
    try:
        yield
    except (OSError, ValueError, csv.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise ValueError(f"cannot read the {table}: {cause}") from None


def splittings(path: Path) -> Iterator[Lines]:
    """The table's lines, split at each delimiter in turn."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is over {MAX_BYTES // 10**6} MB; split it")
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup
    return (_lines(text or "", delimiter) for delimiter in ",;\t| ")


def _lines(text: str, delimiter: str) -> Lines:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        yield reader.line_num, [cell.strip() for cell in cells]


def column_names(cells: list[str], spellings: Mapping[str, str]) -> list[str]:
    """The column that each cell names, whatever its case and punctuation; "" if it names none."""
    return [spellings.get(re.sub(r"[\W_]", "", cell).lower(), "") for cell in cells]


def rows_under(header: list[str], lines: Lines) -> dict[int, Row]:
    """The remaining lines by number, each with its cells by column."""
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise ValueError(f"the header names {twice[0]} twice; keep one of the columns")
    rows = {}
    for line, cells in lines:
        if any(cells[len(header) :]):
            raise ValueError(
                f"line {line} has more cells than the table has columns; "
                "put quotes around any value that holds the separator"
            )
        rows[line] = dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
    return rows
