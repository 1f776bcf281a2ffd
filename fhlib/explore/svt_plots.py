"""Figures for the lesson on singular value thresholding."""

from collections.abc import Mapping

import numpy as np

from fhlib.checks import Array
from fhlib.explore import plots
from fhlib.imaging.metrics import psnr


@plots.plot
def errors_and_spectra(face: Array, errors: Mapping[str, Array]) -> None:
    """The face under each error, and the errors' singular values."""
    widths = [1] * len(errors) + [2]
    with plots.figure(1, len(widths), size=(8.2, 2.4), width_ratios=widths) as axes:
        for ax, (name, error) in zip(axes[:-1], errors.items(), strict=True):
            plots.draw_image(ax, face + error, f"face + {name}")
        spectra = {name: np.linalg.svdvals(error) for name, error in errors.items()}
        plots.draw_lines(axes[-1], spectra, xlabel="i", ylabel="$σ_i$ of the error", marker=".")


@plots.plot
def scalar_shrinkage(a: Array, costs: Mapping[float, Array], shrunk: Array) -> None:
    """The cost of each a for several inputs m, and the minimiser `shrunk` for inputs `a`."""
    with plots.figure(1, 2, size=(8, 3)) as (left, right):
        labelled = {f"m = {m:g}": cost for m, cost in costs.items()}
        plots.draw_lines(left, labelled, x=a, xlabel="a", ylabel="cost F(a)", title="t = 1")
        plots.draw_lines(right, {"": shrunk}, x=a, xlabel="m", ylabel="minimiser soft(m, 1)")
        right.lines[0].set_color("black")
        right.plot(a, a, ":", color=plots.GREY, label="no shrinkage")
        right.legend()
        for index, (m, cost) in enumerate(costs.items()):
            left.plot(a[cost.argmin()], cost.min(), "o", color=plots.colour(index))
            right.plot(m, a[cost.argmin()], "o", color=plots.colour(index))
        left.set_ylim(-1, 6)
        left.legend(loc="lower center", ncols=len(costs), columnspacing=1, borderaxespad=0)


@plots.plot
def thresholded_images(noisy: Array, results: Mapping[float, Array], clean: Array) -> None:
    """An image and its thresholded versions, each with its rank and its PSNR against `clean`."""
    images = {"M": noisy} | {f"t = {t:g}": image for t, image in results.items()}
    titles = [
        f"{name}\nrank {np.linalg.matrix_rank(image)}, {psnr(image, clean):.1f} dB"
        for name, image in images.items()
    ]
    with plots.figure(1, len(images), size=(1.7 * len(images), 2.5)) as axes:
        for ax, image, title in zip(axes, images.values(), titles, strict=True):
            plots.draw_image(ax, image, title)


@plots.plot
def unit_balls_and_angles(unit_balls: Mapping[int, Array], angles: Array) -> None:
    """The weights of penalty 1 for two patches at each angle, and the angles of real pairs."""
    with plots.figure(1, 2, size=(8.4, 3.1)) as (balls, histogram):
        curves = {f"θ = {degrees}°": tuple(ball.T) for degrees, ball in unit_balls.items()}
        plots.draw_lines(balls, curves, xlabel="$x_1$", ylabel="$x_2$", title="Ω(x) = 1")
        balls.set_aspect("equal")
        balls.legend(loc="center left", bbox_to_anchor=(1, 0.5))
        histogram.hist(angles, bins=np.arange(91))
        histogram.set(
            xlabel="angle θ (degrees)",
            ylabel="pairs of training patches",
            title=f"real patches: median {np.median(angles):.0f}°",
        )
