"""Figures for the lessons. Each `draw_...` fills axes of `figure`.

Each `show...` displays a figure and returns it, and with `path=` saves it as PDF, SVG or PNG.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike, NDArray

from fhlib.checks import in_unit_range
from fhlib.explore.figures import PALETTE, figure, plot
from fhlib.imaging.metrics import psnr

BLUE, ORANGE, GREEN, RED, PINK, SKY, GREY, YELLOW = PALETTE
SIGNED_COLOURS = "RdBu_r"

#: One image, a stack or list of them, or a dictionary from title to image.
Images = Mapping[str, ArrayLike] | Sequence[ArrayLike] | NDArray
#: From label to values, or to a tuple (x, values). The label "" stays out of the legend.
Series = Mapping[str, Any]
#: Rows and columns of an image, as `PatchGrid.window` gives them.
Window = tuple[slice, slice]


@plot
def show(
    images: Images,
    titles: Sequence[str] = (),
    *,
    columns: int = 6,
    row_titles: Sequence[str] = (),
    limits: tuple[float, float] = (0, 1),
    size: float = 1.4,
) -> None:
    """Show images `size` inches wide on one grey scale, from black to white at `limits`.

    With `row_titles`, `images` is a list of that many rows, and `titles` head the columns.
    `path="figure.pdf"` saves the figure, which is also returned.
    """
    if row_titles:
        columns = len(images[0])  # type: ignore[index, arg-type]
        images = [image for row in images for image in row]  # type: ignore[union-attr]
    arrays, titles = _titled(images, titles)
    with _grid(arrays, titles, columns, size, margin=0.3 if row_titles else 0) as axes:
        for ax, image in zip(axes, arrays, strict=True):
            draw_image(ax, image, limits=limits)
        for ax, title in zip(axes[::columns], row_titles, strict=False):
            ax.set_ylabel(title)


@plot
def show_signed(
    matrices: Images,
    titles: Sequence[str] = (),
    *,
    label: str = "value",
    limit: float | None = None,
    numbers: bool = False,
    columns: int = 5,
    size: float = 1.5,
) -> None:
    """Show matrices or error maps on one scale: blue at -limit, white at 0, red at +limit."""
    arrays, titles = _titled(matrices, titles)
    limit = limit or max(largest(array) for array in arrays)
    with _grid(arrays, titles, columns, size, margin=0.9) as axes:
        for ax, matrix in zip(axes, arrays, strict=True):
            drawn = draw_signed(ax, matrix, limit=limit, numbers=numbers)
        axes[0].figure.colorbar(drawn, ax=axes, label=label, aspect=12 * len(axes[::columns]))


@plot
def show_lines(series: Series, *, xlabel: str, ylabel: str, **options: Any) -> None:
    """Show labelled curves in one plot. The options are those of `draw_lines`."""
    with figure() as ax:
        draw_lines(ax, series, xlabel=xlabel, ylabel=ylabel, **options)


def draw_image(
    ax: Axes,
    image: ArrayLike,
    title: str | None = None,
    *,
    limits: tuple[float, float] = (0, 1),
    box: Window | None = None,
) -> AxesImage:
    """Draw a grey or colour image pixel for pixel, with an outline around `box`."""
    image = in_unit_range(image)
    if image.ndim == 3:
        image = image.clip(0, 1)
    drawn = ax.imshow(image, cmap="gray", vmin=limits[0], vmax=limits[1], interpolation="nearest")
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color="0.75", linewidth=0.5)
    if title is not None:
        ax.set_title(title)
    if box is not None:
        rows, cols = box
        corner = (cols.start - 0.5, rows.start - 0.5)
        width, height = cols.stop - cols.start, rows.stop - rows.start
        ax.add_patch(Rectangle(corner, width, height, fill=False, color=ORANGE, linewidth=1.5))
    return drawn


def draw_signed(
    ax: Axes,
    matrix: ArrayLike,
    title: str | None = None,
    *,
    limit: float | None = None,
    numbers: bool = False,
) -> AxesImage:
    """Draw a matrix from blue at -limit to red at +limit, with its entries if `numbers`."""
    matrix = np.asarray(matrix, dtype=float)
    limit = limit or largest(matrix)
    drawn = draw_image(ax, matrix, title, limits=(-limit, limit))
    drawn.set_cmap(SIGNED_COLOURS)
    for (row, col), value in np.ndenumerate(matrix) if numbers else ():
        ink = ink_on(value / limit)
        ax.text(col, row, f"{value:z.2f}", ha="center", va="center", color=ink, fontsize=8)
    return drawn


def draw_lines(
    ax: Axes,
    series: Series,
    *,
    xlabel: str,
    ylabel: str,
    x: ArrayLike | None = None,
    title: str = "",
    logx: bool = False,
    logy: bool = False,
    marker: str = "",
    levels: Mapping[str, float] | None = None,
) -> None:
    """Draw each series against its own x, or `x`, or 1, 2, ...; `levels` are dashed lines."""
    for label, values in series.items():
        ax.plot(*points_of(values, x), marker=marker, markersize=4, label=label)
    for index, (label, level) in enumerate((levels or {}).items(), len(series)):
        ax.axhline(level, linestyle="--", linewidth=1, color=colour(index), label=label)
    ax.set(xlabel=xlabel, ylabel=ylabel, title=title)
    if logx:
        ax.set_xscale("log")
    if logy:
        ax.set_yscale("log")
    if any(series) or levels:
        ax.legend()


def points_of(values: Any, x: ArrayLike | None = None) -> tuple[NDArray, NDArray]:
    """One entry of a `Series` as two arrays."""
    x, y = values if isinstance(values, tuple) else (x, values)
    return np.arange(1, len(y) + 1) if x is None else np.asarray(x), np.asarray(y, dtype=float)


def decibels(image: NDArray, target: NDArray, digits: int = 1) -> str:
    """The PSNR of the image as it is shown, or "exact" if only rounding errors are left."""
    score = psnr(image.clip(0, 1), target)
    return "exact" if score > 100 else f"{score:.{digits}f} dB"


def colour(index: int) -> str:
    """The colour of a plot's index-th series."""
    return PALETTE[index % len(PALETTE)]


def ink_on(value: float) -> str:
    """A colour for text on a signed map, where the scale runs from -1 to 1."""
    return "white" if abs(value) > 0.6 else "black"


def largest(values: ArrayLike) -> float:
    """The largest magnitude, or 1 if all are 0: the end of a signed scale."""
    return float(np.abs(values).max()) or 1.0


def plain(text: str) -> str:
    """Text from a user or a file, made safe from matplotlib's reading of $...$ as mathematics."""
    return text.replace("$", r"\$")


def _titled(images: Images, titles: Sequence[str]) -> tuple[list[NDArray], Sequence[str]]:
    if isinstance(images, Mapping):
        titles, images = list(images), list(images.values())
    elif isinstance(images, np.ndarray) and images.ndim == 2:
        images = [images]
    arrays = [np.asarray(image) for image in images]
    if not arrays or any(array.ndim not in (2, 3) for array in arrays):
        raise ValueError("pass an image (height, width), or a list or dictionary of images")
    return arrays, [titles] if isinstance(titles, str) else titles


@contextmanager
def _grid(
    images: list[NDArray], titles: Sequence[str], columns: int, size: float, margin: float
) -> Iterator[list[Axes]]:
    """One titled axes for each image, in a figure that just holds them."""
    columns = min(columns, len(images))
    rows = math.ceil(len(images) / columns)
    aspect = min(max(image.shape[0] / image.shape[1] for image in images), 2)
    title_lines = max((str(title).count("\n") + 1 for title in titles), default=0)
    height = rows * size * aspect + math.ceil(len(titles) / columns) * (0.18 * title_lines + 0.05)
    with figure(rows, columns, size=(columns * size + margin, height), squeeze=False) as grid:
        axes = list(grid.flat)
        for ax in axes[len(images) :]:
            ax.remove()
        for ax, title in zip(axes, titles, strict=False):
            ax.set_title(title)
        yield axes[: len(images)]
