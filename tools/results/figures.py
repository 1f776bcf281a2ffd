"""Look up the measured figures, and write them as text."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from fhlib.experiments.summary import DIGITS, Interval

SETS = {"orl": "ORL", "london": "London", "yaleb": "Yale B"}
TEXT = ("experiment", "method", "setting", "baseline", "note")


def read_figures(path: Path) -> pd.DataFrame:
    """One set's file, as `tools.results.plan.measure` lays it out."""
    table = pd.read_csv(path, dtype=dict.fromkeys(TEXT, str))
    return table.assign(**{name: table[name].fillna("") if name in table else "" for name in TEXT})


class Figures:
    """Every set's figures."""

    def __init__(self, folder: Path) -> None:
        paths = {name: folder / f"{name}.csv" for name in SETS}
        self.tables = {name: read_figures(path) for name, path in paths.items() if path.exists()}

    def sets(self, experiment: str) -> list[str]:
        """The sets on which an experiment was run."""
        return [name for name, rows in self.tables.items() if experiment in set(rows["experiment"])]

    def rows(
        self, name: str, experiment: str, setting: str = "", baseline: str = ""
    ) -> pd.DataFrame:
        """A row per method."""
        table = self.tables[name]
        wanted = table[["experiment", "setting", "baseline"]] == [experiment, setting, baseline]
        return table[wanted.all(axis=1)].set_index("method")

    def settings(self, name: str, experiment: str) -> list[str]:
        """The values of what an experiment varies."""
        table = self.tables[name]
        return list(table.loc[table["experiment"] == experiment, "setting"].unique())

    def lead(
        self,
        name: str,
        experiment: str,
        method: str,
        over: str,
        score: str = "psnr",
        setting: str = "",
    ) -> Interval:
        """How far one method is above another, on the same faces. Either may be the baseline."""
        columns = [f"{score}_gain{end}" for end in ("", "_low", "_high")]
        rows = self.rows(name, experiment, setting, over)
        if method in rows.index:
            return Interval(*rows.loc[method, columns])
        mean, low, high = self.rows(name, experiment, setting, method).loc[over, columns]
        return Interval(-mean, -high, -low)


def number(value: float, score: str) -> str:
    """A score, or a dash if it is missing."""
    return "–" if np.isnan(value) else f"{value:.{DIGITS[score]}f}"


def signed(interval: Interval, score: str = "psnr") -> str:
    """A difference and its interval: +0.90 [+0.61, +1.20]."""
    return "–" if np.isnan(interval.mean) else f"{interval:+z.{DIGITS[score]}f}"


def markdown(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """A Markdown table."""
    header = list(header)
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
