"""Figures for the frontalizer's lesson: shapes as arrows, and the measured turn."""

from collections.abc import Mapping

import numpy as np

from fhlib.checks import Array
from fhlib.explore import plots

ARROW_SPACING, MAGNIFICATION = 8, 2


@plots.plot
def shapes_and_textures(faces: Array, moves: Array, textures: Array, count: int = 5) -> None:
    """`count` faces with their displacements, their textures below, and the mean of each stack."""
    picked = np.linspace(0, len(faces) - 1, count).astype(int)
    every = np.s_[ARROW_SPACING // 2 :: ARROW_SPACING]
    rows, cols = np.indices(faces.shape[1:])[:, every, every]
    with plots.figure(2, count + 1, size=(1.45 * (count + 1) + 0.3, 3.2)) as axes:
        for n, (above, below) in zip(picked, axes.T, strict=False):
            down, across = MAGNIFICATION * moves[n][:, every, every]
            plots.draw_image(above, faces[n])
            style = {"angles": "xy", "scale_units": "xy", "scale": 1, "width": 0.012}
            above.quiver(cols, rows, across, down, color=plots.YELLOW, **style)
            plots.draw_image(below, textures[n])
        plots.draw_image(axes[0, -1], faces.mean(axis=0), f"mean of {len(faces)}")
        plots.draw_image(axes[1, -1], textures.mean(axis=0))
        axes[0, 0].set_ylabel("face and shape")
        axes[1, 0].set_ylabel("texture")


@plots.plot
def turn_against_yaw(groups: Mapping[str, tuple[Array, Array]]) -> None:
    """Each group's (yaw, turn) as dots, over the band in which a face counts as frontal."""
    with plots.figure(size=(6.5, 3)) as ax:
        ax.axhspan(-1, 1, color="0.9", label="counts as frontal")
        for (label, (yaw, turn)), marker in zip(groups.items(), "os^", strict=False):
            ax.plot(yaw, turn, marker, markersize=4, label=label)
        ax.set(xlabel="model-labelled yaw (degrees)", ylabel="measured turn")
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
