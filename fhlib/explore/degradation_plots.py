"""Figures for the lesson on degradation, alignment and patches."""

from collections.abc import Mapping

import numpy as np

from fhlib.checks import Array
from fhlib.explore import plots
from fhlib.imaging.patches import PatchGrid


@plots.plot
def degradation_matrices(matrices: Mapping[str, Array], row: int) -> None:
    """Each one-axis matrix as a picture, above the weights in one of its rows."""
    limit = max(matrix.max() for matrix in matrices.values())
    with plots.figure(
        2, len(matrices), size=(8.6, 3.4), height_ratios=(1, 2), sharey="row"
    ) as axes:
        for (top, bottom), (name, matrix) in zip(axes.T, matrices.items(), strict=True):
            drawn = plots.draw_signed(top, matrix, name, limit=limit)
            height, width = matrix.shape
            top.set(xlabel="HR pixel j", xticks=range(0, width, 20), yticks=(0, row, height - 1))
            centre = matrix[row] @ np.arange(width)
            bottom.bar(range(width), matrix[row])
            bottom.axvline(centre, color=plots.ORANGE, linestyle="--", label=f"centre {centre:g}")
            middle = row * width // height + 2
            bottom.set(xlabel="HR pixel j", xlim=(middle - 9.5, middle + 9.5))
            bottom.locator_params(axis="x", integer=True, nbins=5)
            bottom.legend(loc="upper right", handlelength=1, borderaxespad=0)
        axes[0, 0].set_ylabel("LR pixel i")
        axes[1, 0].set_ylabel(f"weight in row {row}")
        top.figure.colorbar(drawn, ax=axes[0], label="weight", aspect=6, pad=0.01)


@plots.plot
def offset_curves(offsets: Array, curves: Mapping[str, Array], true: Mapping[str, float]) -> None:
    """Interpolation's PSNR against the assumed offset, with a dot at each true offset."""
    with plots.figure(size=(6, 3)) as ax:
        plots.draw_lines(
            ax,
            curves,
            x=offsets,
            xlabel="assumed offset (HR pixels)",
            ylabel="mean PSNR (dB)",
            title="Bicubic interpolation; a dot marks the true offset",
        )
        for index, (name, scores) in enumerate(curves.items()):
            score = np.interp(true[name], offsets, scores)
            ax.plot(true[name], score, "o", color=plots.colour(index))


@plots.plot
def alignment(photo: Array, landmarks: Array, points: Array, others: Mapping[str, Array]) -> None:
    """A photo with its landmarks and the outline of the (x, y) `points` read, then `others`."""
    with plots.figure(1, 1 + len(others), size=(7.4, 2.4)) as axes:
        plots.draw_image(axes[0], photo, "photo and landmarks")
        axes[0].autoscale(False)
        axes[0].plot(*landmarks.T, "o", color=plots.ORANGE, markersize=4)
        axes[0].plot(*points[[0, 0, -1, -1, 0], [0, -1, -1, 0, 0]].T, color=plots.SKY)
        for ax, (title, image) in zip(axes[1:], others.items(), strict=True):
            plots.draw_image(ax, image, title)


@plots.plot
def patch_layout(face: Array, grid: PatchGrid) -> None:
    """One patch on a face, where the patches lie along an axis, and how often they overlap."""
    with plots.figure(1, 3, size=(8.6, 2.6), width_ratios=(1, 1.4, 1.15)) as axes:
        picture, spans, counts = axes
        plots.draw_image(picture, face, "the patch at row 2, column 2", box=grid.window(2, 2))
        colours = [plots.BLUE] * (len(grid.lefts) - 1) + [plots.ORANGE]
        spans.barh(range(len(grid.lefts)), grid.size, left=grid.lefts - 0.5, color=colours)
        spans.set(xlabel="pixel", ylabel="patch k", title="the last patch is pushed back")
        spans.locator_params(integer=True)
        spans.invert_yaxis()
        coverage = grid.coverage()
        drawn = plots.draw_image(counts, coverage, "overlaps", limits=(0, coverage.max()))
        drawn.set_cmap("cividis")
        counts.figure.colorbar(drawn, label="patches on the pixel", ticks=np.unique(coverage))
