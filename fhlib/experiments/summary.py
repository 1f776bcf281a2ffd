"""From a row per face to a row per method, with intervals that resample subjects."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

#: The columns that hold scores, and the decimals worth printing.
DIGITS = {"psnr": 2, "ssim": 3, "rank1": 1, "rmse": 1}
SAME_FACE = ("task", "face", "subject", "yaw")
RESAMPLES = 10_000
#: Resamples drawn together: all at once would take gigabytes for thousands of people.
BATCH = 250


class Interval(NamedTuple):
    """A mean, and the ends of its 95% interval."""

    mean: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        """f"{interval:+.2f}" is "+0.90 [+0.61, +1.20]"."""
        return f"{self.mean:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


def bootstrap(values: ArrayLike, subjects: ArrayLike) -> Interval:
    """The mean of `values`, with a percentile interval from drawing subjects with replacement.

    One person's faces are alike, so they are drawn together. One person gives no interval.
    """
    values = np.asarray(values, dtype=np.float64)
    people, person = np.unique(np.asarray(subjects), return_inverse=True)
    if len(people) < 2 or not np.isfinite(values).all():
        return Interval(float(values.mean()) if len(values) else np.nan, np.nan, np.nan)
    sums, counts = np.bincount(person, values), np.bincount(person)
    random, means = np.random.default_rng(0), []
    for _ in range(RESAMPLES // BATCH):
        draws = random.integers(len(people), size=(BATCH, len(people)))
        means.append(sums[draws].sum(axis=1) / counts[draws].sum(axis=1))
    low, high = np.percentile(means, [2.5, 97.5])
    return Interval(float(values.mean()), float(low), float(high))


def paired_gain(rows: pd.DataFrame, baseline: pd.DataFrame, score: str = "psnr") -> Interval:
    """How far `rows` score above `baseline`, on the faces that both hold."""
    face = [column for column in SAME_FACE if column in rows]
    both = rows.merge(baseline, on=face, suffixes=("", "_baseline"), validate="one_to_one")
    return bootstrap(both[score] - both[f"{score}_baseline"], both["subject"])


def summarise(
    table: pd.DataFrame, baseline: str | None = None, by: str | Sequence[str] | None = None
) -> pd.DataFrame:
    """Mean scores per method, from a table of `evaluate`, `sweep` or `recognise`.

    Each score has a 95% interval: psnr_low and psnr_high, say. With a `baseline`, the intervals
    are of the gain over that method on the same faces: psnr_gain, psnr_gain_low, psnr_gain_high.
    `by` names columns to split the rows by: by default, those that were swept.

    >>> task = fhlib.pose_task(fhlib.load_faces("orl"))
    >>> table = fhlib.evaluate([fhlib.Bicubic(), fhlib.MeanFace()], task)
    >>> summarise(table, baseline="Bicubic").filter(like="psnr").columns.tolist()
    ['psnr', 'psnr_gain', 'psnr_gain_low', 'psnr_gain_high']
    """
    by = table.attrs.get("by", []) if by is None else [by] if isinstance(by, str) else list(by)
    if lacking := {"method", "subject", *by} - set(table.columns):
        raise ValueError(f"the table has no column {min(lacking)!r}; it has {list(table.columns)}")
    methods = list(table["method"].unique())
    if baseline is not None and baseline not in methods:
        raise ValueError(f"baseline is {baseline!r}; choose from {', '.join(map(repr, methods))}")
    if table.empty:
        raise ValueError("the table has no rows; check how you filtered it")
    if "face" not in table:  # a table made by hand: pair each subject's rows in order
        table = table.assign(face=table.groupby(["method", "subject", *by]).cumcount())
    if table.duplicated(["method", *by, *(name for name in SAME_FACE if name in table)]).any():
        raise ValueError("a method has several rows for one face; say what differs, with by=[...]")
    rows = []
    groups = table.groupby(by, sort=False, dropna=False) if by else [((), table)]
    for setting, group in groups:
        reference = None if baseline is None else group[group["method"] == baseline]
        for method, faces in group.groupby("method", sort=False):
            labels = {"method": method, **dict(zip(by, setting, strict=True))}
            rows.append({**labels, **_summary_row(faces, reference, scores_in(table))})
    rows.sort(key=lambda row: methods.index(row["method"]))
    summary = pd.DataFrame(rows).set_index(["method", *by])
    return summary if summary["note"].any() else summary.drop(columns="note")


def scores_in(table: pd.DataFrame) -> list[str]:
    """A table's score columns. `evaluate` puts a user's own between ssim and seconds."""
    names = list(table.columns)
    has_room = "ssim" in names and "seconds" in names
    own = names[names.index("ssim") + 1 : names.index("seconds")] if has_room else []
    return [name for name in dict.fromkeys([*DIGITS, *own]) if name in names]


def _summary_row(
    faces: pd.DataFrame, baseline: pd.DataFrame | None, scores: list[str]
) -> dict[str, Any]:
    row: dict[str, Any] = {"faces": len(faces), "subjects": faces["subject"].nunique()}
    for score in scores:
        if baseline is None:
            name, interval = score, bootstrap(faces[score], faces["subject"])
        else:
            row[score] = faces[score].mean()
            name, interval = f"{score}_gain", paired_gain(faces, baseline, score)
        row |= dict(zip((name, f"{name}_low", f"{name}_high"), interval, strict=True))
    if "seconds" in faces:
        row["seconds"] = faces["seconds"].mean()
    notes = list(faces["note"].dropna().unique()) if "note" in faces else []
    if "pose_pairs" in faces and faces["pose_pairs"].any():
        notes.append("trained on pose pairs")
    return {**row, "note": "; ".join(filter(None, notes))}
