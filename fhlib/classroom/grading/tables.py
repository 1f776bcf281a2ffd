"""Read a roster or a table of marks, as a spreadsheet has saved it."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

from fhlib.datasets.tables import naming_faults, rows_under, splittings
from fhlib.experiments.export import FORMULA_STARTS

Cells = dict[str, str]


def read_table(path: Path, is_header: Callable[[set[str]], object], wanted: str) -> list[Cells]:
    """The rows under the first one whose `plain` names satisfy `is_header`, without empty ones.

    `wanted` describes that header to a user whose file has none.
    """
    with naming_faults(f"table {path}"):
        for lines in splittings(path):
            header = next((cells for _, cells in lines if is_header(set(map(plain, cells)))), None)
            if header is not None:
                names = [_as_typed(name) or f"column {n}" for n, name in enumerate(header, start=1)]
                return [
                    {name: _as_typed(cell) for name, cell in row.items()}
                    for row in rows_under(names, lines).values()
                    if any(row.values()) and list(row.values()) != header
                ]
        raise ValueError(f"save it as CSV, with a header row that names {wanted}")


def plain(name: str) -> str:
    """A column's name, without what people and programs change in it."""
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", name)).casefold()


def as_number(cell: str) -> float | None:
    """The number in a cell, with a decimal point or comma; None if it holds anything else."""
    text = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-").strip("' ")
    is_number = re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?", text)
    return float(text.replace(",", ".")) if is_number else None


def _as_typed(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running text."""
    cell = unicodedata.normalize("NFC", cell).strip()
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell
