"""Figures for the lesson on position patches."""

from collections.abc import Mapping

import numpy as np

from fhlib.checks import Array
from fhlib.explore import plots


@plots.plot
def position_patches(face: Array, window: plots.Window, lr: Array, hr: Array) -> None:
    """A face with one patch marked, and training patches from there above their HR partners."""
    with plots.figure(2, 1 + len(lr), size=(8.4, 2.8)) as axes:
        plots.draw_image(axes[0, 0], face[window], "input patch $y$")
        plots.draw_image(axes[1, 0], face, "input face", box=window)
        for (top, bottom), small, large in zip(axes.T[1:], lr, hr, strict=True):
            plots.draw_image(top, small, "$A_i$")
            plots.draw_image(bottom, large, "$A_i^H$")


@plots.plot
def gram_spectrum(eigenvalues: Array, ridge: float) -> None:
    """The sizes of a Gram matrix's eigenvalues, largest first, and the level of the ridge."""
    sizes = np.sort(abs(eigenvalues))[::-1]
    with plots.figure(size=(6, 2.8)) as ax:
        ax.semilogy(np.arange(1, len(sizes) + 1), sizes, ".", label="eigenvalues of $G$")
        ax.axhline(ridge, color=plots.ORANGE, linestyle="--", label=r"ridge $\epsilon$ tr($G$)")
        ax.set(xlabel="index, largest first", ylabel="absolute value")
        ax.legend(loc="center right")


@plots.plot
def weights_by_distance(
    distances: Array, weights: Mapping[str, Array], hr: Array, truth: Array
) -> None:
    """Each set of weights against distance, above the HR patch that it mixes from `hr`."""
    with plots.figure(2, len(weights), size=(8.6, 4.2), height_ratios=(1.7, 1)) as axes:
        for (top, bottom), (name, x) in zip(axes.T, weights.items(), strict=True):
            top.axhline(0, color=plots.GREY, linewidth=0.5)
            top.plot(distances[x != 0], x[x != 0], ".", markersize=5)
            top.set(title=name, xlabel="distance $d_i$", xlim=(0, 1.05 * distances.max()))
            patch = np.tensordot(x, hr, 1)
            plots.draw_image(
                bottom, patch, f"HR error {np.sqrt(np.mean((patch - truth) ** 2)):.3f}"
            )
        axes[0, 0].set_ylabel("weight $x_i$ (scales differ)")


@plots.plot
def tau_curves(
    taus: Array, methods: Mapping[str, Mapping[float, Array]], bicubic: Mapping[float, float]
) -> None:
    """Each method's PSNR against tau at each level of noise, with bicubic's as a dashed line."""
    with plots.figure(1, len(bicubic), size=(8, 2.9), sharey=True) as axes:
        for ax, (noise, level) in zip(axes, bicubic.items(), strict=True):
            plots.draw_lines(
                ax,
                {name: (taus, scores[noise]) for name, scores in methods.items()},
                xlabel="penalty weight τ",
                ylabel="validation PSNR (dB)",
                title=f"noise {noise:g}",
                logx=True,
                marker="o",
                levels={"bicubic": level},
            )
