"""Write a table for a spreadsheet or a paper. Text in it stays text in both."""

import csv
import os
from collections.abc import Sequence
from numbers import Integral, Real
from pathlib import Path

import pandas as pd

from fhlib.storage import written_whole

FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
GREEK = "alpha beta gamma delta varepsilon eta theta lambda mu rho sigma tau"
LATEX_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    # After \\ or \midrule, a bare [ or * would be read as an argument.
    | {"[": "{[}", "]": "{]}", "*": "{*}", "\n": " ", "\r": " "}
    # pdfLaTeX stops at a Greek letter in text, and the papers' parameters are Greek.
    | {letter: rf"$\{name}$" for letter, name in zip("αβγδεηθλμρστ", GREEK.split(), strict=True)}
)


def to_csv(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write UTF-8 that spreadsheets recognise. A named index becomes the first columns.

    Text that a spreadsheet would run as a formula gets an apostrophe in front. Numbers do not.
    """
    table = _flat(table).astype(object).map(_inert).rename(columns=_inert)
    with written_whole(Path(path).expanduser()) as scratch:
        # All text is quoted, or a spreadsheet that splits at semicolons could start a cell in it.
        table.to_csv(scratch, index=False, encoding="utf-8-sig", quoting=csv.QUOTE_NONNUMERIC)


def to_latex(table: pd.DataFrame, path: str | os.PathLike[str] | None = None) -> str:
    """A `tabular` for the booktabs package, also written to `path` if there is one."""
    table = _flat(table)
    sides = "".join("r" if pd.api.types.is_numeric_dtype(kind) else "l" for kind in table.dtypes)
    rows = [table.columns, *table.itertuples(index=False)]
    head, *body = ([_latex_cell(cell) for cell in row] for row in rows)
    return tabular(head, body, sides, path)


def tabular(
    head: Sequence[str],
    body: Sequence[Sequence[str]],
    sides: str,
    path: str | os.PathLike[str] | None,
    notes: Sequence[str] = (),
) -> str:
    """Cells that are LaTeX already, as a table. It is also written to `path` if there is one."""
    first, *rest = (" & ".join(row) + r" \\" for row in (head, *body))
    lines = [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", first, r"\midrule", *rest]
    across = rf"\multicolumn{{{len(head)}}}{{p{{0.7\linewidth}}}}"
    below = (rf"{across}{{\footnotesize {note}}} \\" for note in notes)
    text = "\n".join([*lines, r"\bottomrule", *below, r"\end{tabular}", ""])
    if path is not None:
        with written_whole(Path(path).expanduser()) as scratch:
            scratch.write_text(text, encoding="utf-8")
    return text


def escaped(text: str) -> str:
    """LaTeX that prints `text` as it is."""
    return text.translate(LATEX_ESCAPES)


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    if isinstance(table.columns, pd.MultiIndex):
        table = table.set_axis([" ".join(map(str, name)) for name in table.columns], axis=1)
    row_numbers = table.index.names == [None] and pd.api.types.is_integer_dtype(table.index)
    return table.reset_index(drop=row_numbers, allow_duplicates=True)


def _inert(cell: object) -> object:
    if isinstance(cell, Real) or pd.isna(cell) is True:
        return cell
    text = str(cell)
    risky = text.lstrip().startswith(FORMULA_STARTS) or text.startswith(("\t", "\r", "\n"))
    return "'" + text if risky else text


def _latex_cell(cell: object) -> str:
    if pd.isna(cell) is True:
        return "--"
    if isinstance(cell, Real) and not isinstance(cell, Integral):
        return f"{float(cell):.4g}".replace("-", "$-$", int(cell < 0))
    return escaped(str(cell))
