"""Figures for the lesson on SVU, HOG and back-projection."""

from collections.abc import Mapping, Sequence

import numpy as np

from fhlib.checks import Array
from fhlib.explore import plots
from fhlib.methods.features import BINS


@plots.plot
def patch_in_face(lr: Array, hr: Array, window: plots.Window, hr_window: plots.Window) -> None:
    """An LR face and its HR target, each with one patch outlined and then enlarged."""
    with plots.figure(1, 4, size=(7.4, 2.3)) as axes:
        plots.draw_image(axes[0], lr, "input $I_L$", box=window)
        plots.draw_image(axes[1], lr[window], "a patch $y$")
        plots.draw_image(axes[2], hr, "target $I_H$", box=hr_window)
        plots.draw_image(axes[3], hr[hr_window], "the patch to find")


@plots.plot
def hog_steps(patch: Array, gx: Array, gy: Array, feature: Array) -> None:
    """A patch, its two gradients, and its histograms as strokes along the edges that they count."""
    size, limit = len(patch), plots.largest([gx, gy])
    with plots.figure(1, 4, size=(8.6, 2.2)) as axes:
        plots.draw_image(axes[0], patch, "patch $y$")
        plots.draw_signed(axes[1], gx, "$g_x$", limit=limit)
        drawn = plots.draw_signed(axes[2], gy, "$g_y$", limit=limit)
        axes[0].figure.colorbar(drawn, ax=axes[1:3], label="difference", shrink=0.8)
        plots.draw_image(axes[3], patch, "the four histograms")
        for (row, col, index), votes in np.ndenumerate(feature.reshape(2, 2, BINS)):
            angle, reach = (index + 0.5) * np.pi / BINS, size / 4.2 * votes / feature.max()
            x, y = (col + 0.5) * size / 2 - 0.5, (row + 0.5) * size / 2 - 0.5
            dx, dy = -reach * np.sin(angle), reach * np.cos(angle)
            axes[3].plot([x - dx, x + dx], [y - dy, y + dy], color=plots.ORANGE, linewidth=1.5)
        axes[3].axhline(size / 2 - 0.5, color=plots.SKY, linewidth=1)
        axes[3].axvline(size / 2 - 0.5, color=plots.SKY, linewidth=1)


@plots.plot
def descents(panels: Mapping[str, Mapping[str, Array]]) -> None:
    """A plot for each title, of the objective over its minimum, step by step, for each label."""
    with plots.figure(1, len(panels), size=(3 * len(panels) + 1.5, 2.7), squeeze=False) as axes:
        for ax, (title, curves) in zip(axes[0], panels.items(), strict=True):
            series = {label: (np.arange(len(values)), values) for label, values in curves.items()}
            ylabel = "objective / its minimum"
            plots.draw_lines(ax, series, xlabel="step n", ylabel=ylabel, title=title, logy=True)


@plots.plot
def scores(rows: Mapping[str, Sequence[float]], columns: Sequence[str], level: float) -> None:
    """A row of marked PSNRs for each method, against the spline's `level`, and a close-up of it."""
    values, places = np.array(list(rows.values())), np.arange(len(rows))
    with plots.figure(1, 2, size=(8.4, 0.3 * len(rows) + 1.5), sharey=True) as (whole, close):
        for ax in (whole, close):
            ax.hlines(places, values.min(axis=1), values.max(axis=1), color="0.85", zorder=0)
            for column, label, marker in zip(values.T, columns, "osD", strict=False):
                ax.plot(column, places, marker, label=label)
            ax.axvline(level, color=plots.GREY, linestyle="--", label="spline alone")
            ax.set(xlabel="mean PSNR, dB")
        whole.set(title="all scores", yticks=places, yticklabels=list(rows))
        whole.invert_yaxis()
        close.set(title="the last half decibel", xlim=(level - 0.5, level + 0.03))
        handles, labels = whole.get_legend_handles_labels()
        whole.figure.legend(handles, labels, loc="outside upper center", ncols=len(labels))
