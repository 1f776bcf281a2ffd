"""Markdown tables of the measured figures."""

from collections.abc import Iterable, Sequence

import pandas as pd

from tools.results import claims
from tools.results.figures import SETS, Figures, markdown, number, signed

HEADINGS = {"psnr": "PSNR", "ssim": "SSIM", "rank1": "rank-1 %", "rmse": "RMSE"}


class Tables:
    """Each table ends with the faces that it covers."""

    def __init__(self, figures: Figures) -> None:
        self.figures = figures

    def verdicts(
        self, chosen: Iterable[claims.Claim], untested: Iterable[tuple[str, str]] | None = None
    ) -> str:
        """A paper's claims have `untested` ones too; our own statements are just true or not."""
        words = ("Yes", "No") if untested is None else ("Reproduces", "Does not reproduce")
        rows = [claim.row(self.figures, *words) for claim in chosen]
        rows += [[text, "**Cannot be tested here**", why] for text, why in untested or ()]
        return markdown(["Claim", "Verdict", "Evidence"], rows)

    def compare(
        self,
        experiment: str,
        baseline: str,
        methods: Sequence[str] | None = None,
        *,
        scores: Sequence[str] = ("psnr", "ssim"),
        setting: str = "",
        paper: pd.DataFrame | None = None,
        heading: str = "Method",
    ) -> str:
        """A row per method: each set's scores, and the first score's gain over the baseline."""
        names = self.figures.sets(experiment)
        found = {name: self.figures.rows(name, experiment, setting) for name in names}
        methods = methods or list(dict.fromkeys(m for rows in found.values() for m in rows.index))
        found = {name: rows for name, rows in found.items() if rows.index.isin(methods).any()}
        header = [heading] + ["Paper"] * (paper is not None)
        for name in found:
            header += [f"{SETS[name]} {' / '.join(HEADINGS[s] for s in scores)}", f"vs {baseline}"]
        body, notes = [], {}
        for method in methods:
            cells = [method]
            if paper is not None:
                cells.append(_scores(paper.loc[method], scores) if method in paper.index else "")
            for name, rows in found.items():
                if method not in rows.index:
                    cells += ["not run", ""]
                    continue
                row = rows.loc[method]
                gain = self.figures.lead(name, experiment, method, baseline, scores[0], setting)
                fewer = f" ({row.faces} faces)" if row.faces < rows["faces"].max() else ""
                cells += [_scores(row, scores) + fewer]
                cells += ["" if method == baseline else signed(gain, scores[0])]
                if row.note:
                    notes.setdefault(method, {}).setdefault(row.note, []).append(SETS[name])
            body.append(cells)
        if notes:
            header.append("Note")
            for cells in body:
                cells.append(_note(notes.get(cells[0], {})))
        return f"{markdown(header, body)}\n\n{_coverage(found)}"

    def across(self, experiment: str, heading: str, unit: str = "") -> str:
        """PSNR, with a row per set and method and a column per setting."""
        body, header, found = [], [], {}
        for name in self.figures.sets(experiment):
            header = self.figures.settings(name, experiment)
            columns = [self.figures.rows(name, experiment, setting) for setting in header]
            for method in columns[0].index:
                body.append(
                    [SETS[name], method, *(number(c.psnr[method], "psnr") for c in columns)]
                )
            if len({rows["faces"].max() for rows in columns}) == 1:
                found[name] = columns[0]
            else:
                counts = (f"{rows.faces.max()}, {rows.subjects.max()}" for rows in columns)
                body.append([SETS[name], "*faces, people*", *counts])
        table = markdown(["Set", heading, *(setting + unit for setting in header)], body)
        return f"{table}\n\n{_coverage(found)}" if found else table


def _scores(row: pd.Series, scores: Sequence[str]) -> str:
    return " / ".join(number(row[score], score) for score in scores if score in row)


def _note(sets_by_note: dict[str, list[str]]) -> str:
    if len(sets_by_note) == 1:
        return next(iter(sets_by_note))
    return "<br>".join(f"{', '.join(sets)}: {note}" for note, sets in sets_by_note.items())


def _coverage(found: dict[str, pd.DataFrame]) -> str:
    parts = [
        f"{SETS[name]}, {rows.faces.max()} faces of {rows.subjects.max()} people"
        for name, rows in found.items()
    ]
    return f"*Tested on: {'; '.join(parts)}.*"
