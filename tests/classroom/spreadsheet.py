"""An instructor's spreadsheet: read a table, type into it, and save it in some dialect."""

import csv
import io

CODE, TOTAL = "code total /60", "total /100"
DERIVATION, INTERPRETATION = "derivation (written) /20", "interpretation (written) /20"


def rows_in(path, key="student"):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row[key].removeprefix("'"): row for row in csv.DictReader(file)}


def save(path, rows, delimiter=",", encoding="utf-8"):
    text = io.StringIO()
    columns = list(dict.fromkeys(column for row in rows for column in row))
    writer = csv.DictWriter(text, columns, delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    path.write_bytes(text.getvalue().encode(encoding, errors="replace"))


def type_into(path, typed, key="student", **dialect):
    """`typed` has the new cells of some rows. The rows are saved in reverse order."""
    rows = rows_in(path, key)
    for name, cells in typed.items():
        rows[name] |= cells
    save(path, list(rows.values())[::-1], **dialect)
