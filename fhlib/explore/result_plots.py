"""An experiment's results, as a notebook shows them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fhlib.experiments.summary import scores_in, summarise
from fhlib.experiments.tables import HEADINGS, decimals, gains
from fhlib.explore import plots

BESIDE = {"loc": "upper left", "bbox_to_anchor": (1, 1)}


def report(
    table: pd.DataFrame, baseline: str | None = None, paper: pd.DataFrame | None = None
) -> pd.DataFrame:
    """`summarise`, cut down for reading, with a paper's figures beside ours."""
    summary = summarise(table, baseline)
    scores = {score: decimals(summary, score) for score in scores_in(table)}
    short = summary[list(scores)].round(scores)
    if baseline is not None:
        score, digits = next(iter(scores.items()))
        short[f"gain over {baseline}"] = [f"{gain:+z.{digits}f}" for gain in gains(summary, score)]
    methods = summary.index.get_level_values("method")
    for score in scores:
        if paper is not None and score in paper:
            figures = paper[score].map(f"{{:.{scores[score]}f}}".format)
            short[f"paper's {score}"] = figures.reindex(methods, fill_value="").to_numpy()
    if "note" in summary:
        short["note"] = summary["note"]
    return short


@plots.plot
def show_gains(table: pd.DataFrame, baseline: str, score: str = "psnr") -> None:
    """Each method's gain over the baseline on the same faces, with its 95% interval."""
    summary = summarise(table, baseline, by=[]).drop(index=baseline)
    with plots.figure(size=(6.5, 0.8 + 0.26 * len(summary))) as ax:
        for row, gain in enumerate(gains(summary, score)):
            ax.plot([gain.low, gain.high], [row, row], color=plots.BLUE)
            ax.plot(gain.mean, row, "o", color=plots.BLUE, markersize=4)
        ax.axvline(0, color=plots.GREY, linestyle="--", linewidth=1)
        ax.set_yticks(range(len(summary)), [plots.plain(str(name)) for name in summary.index])
        ax.set(xlabel=plots.plain(f"gain in {HEADINGS.get(score, score)} over {baseline}"))
        ax.set_ylim(len(summary) - 0.5, -0.5)


@plots.plot
def show_sweeps(*panels: tuple[pd.DataFrame, str, str], logx: bool = False) -> None:
    """A panel for each (table of `sweep`, the column swept, a score), with a curve per method."""
    size = (min(2.4 + 3.2 * len(panels), 9), 2.9)
    with plots.figure(1, len(panels), size=size, squeeze=False) as axes:
        for ax, (table, column, score) in zip(axes.flat, panels, strict=True):
            series = {}
            is_text = pd.api.types.infer_dtype(table[column]) in ("string", "mixed")
            for method, rows in table.groupby("method", sort=False):
                means = rows.groupby(column, observed=True, sort=not is_text)[score].mean()
                means = means.rename(lambda value: plots.plain(str(value))) if is_text else means
                label = plots.plain(str(method)) if table["method"].nunique() > 1 else ""
                series[label] = means.index.to_numpy(), means.to_numpy()
            labels = plots.plain(column.replace("_", " ")), HEADINGS.get(score, score)
            plots.draw_lines(ax, series, xlabel=labels[0], ylabel=labels[1], logx=logx, marker="o")
            if is_text:  # nothing lies between two names
                for line in ax.lines:
                    line.set_linestyle("")
            ax.ticklabel_format(axis="y", useOffset=False)
            if len(series) > 1:
                ax.legend(**BESIDE)


@plots.plot
def show_each_face(table: pd.DataFrame, methods: list[str], score: str = "psnr") -> None:
    """Each method's score on every test face, with the faces in the order of the first method's."""
    scores = table.pivot(index=["task", "face"], columns="method", values=score)
    scores = scores.sort_values(methods[0])
    with plots.figure(size=(7.5, 3)) as ax:
        series = {plots.plain(method): scores[method].to_numpy() for method in methods}
        xlabel = plots.plain(f"test face, sorted by {methods[0]}")
        plots.draw_lines(ax, series, xlabel=xlabel, ylabel=HEADINGS.get(score, score), marker="o")
        ax.locator_params(axis="x", integer=True)
        ax.legend(**BESIDE)


@plots.plot
def show_resamples(means: Mapping[str, ArrayLike]) -> None:
    """Histograms of resampled mean gains, each with its middle 95% marked below it."""
    edges = np.histogram_bin_edges(np.concatenate([np.ravel(m) for m in means.values()]), 90)
    with plots.figure(size=(6.5, 2.8)) as ax:
        for index, (label, values) in enumerate(means.items()):
            colour, sample = plots.colour(index), np.asarray(values, dtype=float)
            ax.hist(sample, edges, color=colour, alpha=0.65, label=plots.plain(label))
            ends, level = np.percentile(sample, [2.5, 97.5]), 0.03 + 0.04 * index
            ax.plot(ends, [level] * 2, color=colour, lw=3, transform=ax.get_xaxis_transform())
        ax.set_yticks([tick for tick in ax.get_yticks() if tick <= ax.get_ylim()[1]])
        ax.set_ylim(bottom=-0.06 * (len(means) + 0.5) * ax.get_ylim()[1])
        ax.axvline(0, color=plots.GREY, linestyle="--", linewidth=1)
        ax.set(xlabel="mean gain in a resample (dB)", ylabel="resamples")
        ax.legend()
