"""Figures for the lesson on the orthogonal Procrustes problem."""

from collections.abc import Mapping

import numpy as np

from fhlib.checks import Array
from fhlib.explore import plots


@plots.plot
def shapes_and_costs(
    X: Array, B: Array, Q: Array, angles: Array, costs: Mapping[str, Array]
) -> None:
    """The rows of X, B and XQ as outlines in the plane, and each family's cost by angle."""
    with plots.figure(1, 2, size=(8.4, 3.2), width_ratios=(1, 1.1)) as (plane, curves):
        plane.fill(*B.T, color=plots.SKY, alpha=0.6, label="$B$")
        plane.fill(*X.T, fill=False, color=plots.GREY, linestyle="--", label="$X$")
        plane.fill(*(X @ Q).T, fill=False, color=plots.RED, linewidth=1.5, label="$XQ$")
        plane.set(xlabel="column 0", ylabel="column 1", aspect="equal", adjustable="datalim")
        plane.legend(loc="upper right")
        plots.draw_lines(
            curves,
            costs,
            x=angles,
            xlabel="angle (degrees)",
            ylabel="squared misfit",
            levels={"the formula's Q": float(np.sum((X @ Q - B) ** 2))},
        )
        curves.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, columnspacing=1)


@plots.plot
def before_and_after(
    before: Mapping[str, Array], after: Mapping[str, Array], target: Array
) -> None:
    """Each image above its Procrustes fit to `target`, with the PSNR of both."""
    with plots.figure(2, len(before), size=(1.55 * len(before) + 0.3, 3.7)) as axes:
        for (top, bottom), name in zip(axes.T, before, strict=True):
            plots.draw_image(top, before[name], f"{name}\n{plots.decibels(before[name], target)}")
            plots.draw_image(bottom, after[name], plots.decibels(after[name], target))
        axes[0, 0].set_ylabel("X")
        axes[1, 0].set_ylabel("after the best Q")
