"""A table of results as people read it: few decimals, gains with their intervals."""

import math
import os
from collections.abc import Callable, Mapping

import pandas as pd

from fhlib.experiments.export import escaped, tabular
from fhlib.experiments.summary import DIGITS, Interval, scores_in, summarise

HEADINGS = {"psnr": "PSNR (dB)", "ssim": "SSIM", "rank1": "rank-1 (%)", "rmse": "RMSE"}
BEST = {"psnr": max, "ssim": max, "rank1": max, "rmse": min}


def gains(summary: pd.DataFrame, score: str) -> list[Interval]:
    """Each row's gain over the baseline of `summarise`."""
    columns = [f"{score}_gain{end}" for end in ("", "_low", "_high")]
    return [Interval(*row) for row in summary[columns].to_numpy()]


def decimals(summary: pd.DataFrame, score: str) -> int:
    """A user's own score gets three significant figures."""
    largest = summary[score].abs().max()
    own = max(2 - math.floor(math.log10(largest)), 0) if 0 < largest < math.inf else 2
    return DIGITS.get(score, own)


def paper_table(
    table: pd.DataFrame,
    baseline: str | None = None,
    path: str | os.PathLike[str] | None = None,
    *,
    latex: Mapping[str, str] | None = None,
    best: Mapping[str, Callable] | None = None,
) -> str:
    r"""A LaTeX table (for booktabs) of the mean scores in a table of `evaluate` or `sweep`.

    With a `baseline`, the first score's gain over it stands as "gain [low, high]". The best of each
    score, at each setting, is bold; `best={"lpips": min}` says which that is for a score of yours.
    Labels stay text, but for those that `latex` replaces, as in {"l1": r"$\ell_1$"}.

    >>> task = fhlib.pose_task(fhlib.load_faces("orl"))
    >>> table = fhlib.evaluate({"LcR": fhlib.LcR(), "Bicubic": fhlib.Bicubic()}, task)
    >>> print(paper_table(table, baseline="Bicubic").splitlines()[2])
    Method & PSNR (dB) & Gain over Bicubic & SSIM \\
    """
    summary, replaced, best = summarise(table, baseline), latex or {}, {**BEST, **(best or {})}

    def label(value: object, text: str | None = None) -> str:
        plain = text or (f"{value:g}" if isinstance(value, float) else str(value))
        return replaced.get(str(value)) or escaped(plain)

    labels, scores = summary.index.to_frame(index=False), scores_in(table)
    # Rows compete with those at the same setting, and stand beside them.
    settings = labels.assign(method="").groupby(list(labels), sort=False, dropna=False).ngroup()
    columns = [
        [label(name, name.replace("_", " ").capitalize()), *map(label, labels[name])]
        for name in labels
    ]
    for score in scores:
        digits = decimals(summary, score)
        means = pd.Series(summary[score].round(digits).to_numpy())
        tops = means.dropna().groupby(settings).transform(best[score]) if score in best else {}
        cells = (_number(mean, f"z.{digits}f", mean == tops.get(n)) for n, mean in means.items())
        columns.append([label(score, HEADINGS.get(score)), *cells])
        if baseline is not None and score == scores[0]:
            pairs = zip(labels["method"], gains(summary, score), strict=True)
            cells = ("" if name == baseline else _gain(gain, digits) for name, gain in pairs)
            columns.append([f"Gain over {label(baseline)}", *cells])
    sides = ("l" * labels.shape[1]).ljust(len(columns), "r")
    marks: dict[str, str] = {}
    for row, note in enumerate(summary.get("note", ()), 1):
        if note:
            columns[0][row] += marks.setdefault(note, rf"\,\textsuperscript{{({len(marks) + 1})}}")
    head, *rows = zip(*columns, strict=True)
    notes = [mark + escaped(note) for note, mark in marks.items()]
    return tabular(head, [rows[n] for n in settings.argsort(kind="stable")], sides, path, notes)


def _number(value: float, spec: str, is_best: bool = False) -> str:
    text = format(value, spec).replace("inf", r"\infty")
    return "--" if math.isnan(value) else rf"$\mathbf{{{text}}}$" if is_best else f"${text}$"


def _gain(gain: Interval, digits: int) -> str:
    mean, low, high = (_number(value, f"+z.{digits}f") for value in gain)
    return mean if math.isnan(gain.low) else f"{mean} [{low}, {high}]"
