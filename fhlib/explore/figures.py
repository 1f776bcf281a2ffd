"""A plot's figure: in the course's style, shown in a notebook, and saved on request."""

import functools
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from IPython.display import display
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from PIL import Image

from fhlib.progress import notebook_shell
from fhlib.storage import written_whole

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#777777", "#F0E442")
STYLE: Any = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "font.size": 9.5,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "savefig.bbox": "tight",
    "savefig.pad_inches": 0.05,
}

_destination: ContextVar[tuple[Any, list["Drawing"]]] = ContextVar("destination")


class Drawing(Figure):
    """A matplotlib figure that a notebook shows once, and again if a cell changes or names it."""

    _shown_in: int | None = None

    def savefig(self, *arguments: Any, **options: Any) -> None:  # type: ignore[override]
        with mpl.rc_context(STYLE):
            super().savefig(*arguments, **options)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a PDF, SVG or PNG file, by the ending of `path`."""
        path = Path(path).expanduser()
        if path.suffix.lower() not in (".pdf", ".svg", ".png"):
            raise ValueError(f"path is {str(path)!r}; end it in .pdf, .svg or .png")
        path.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(path) as scratch:
            self.savefig(scratch, dpi=300, facecolor="white")

    def _ipython_display_(self) -> None:
        cell = getattr(notebook_shell(), "execution_count", None)
        if self.stale or cell != self._shown_in:
            display({"image/png": to_png(self), "text/plain": "<figure>"}, raw=True)
            self.stale, self._shown_in = False, cell


def plot(draw: Callable[..., None]) -> Callable[..., Drawing]:
    """Decorator: a function that draws in a `figure` block also takes `path=`, and returns it."""

    @functools.wraps(draw)
    def draw_and_return(*arguments: Any, path: Any = None, **options: Any) -> Drawing:
        drawn: list[Drawing] = []
        token = _destination.set((path, drawn))
        try:
            draw(*arguments, **options)
        finally:
            _destination.reset(token)
        return drawn[-1]

    return draw_and_return


@contextmanager
def figure(
    rows: int = 1, columns: int = 1, *, size: tuple[float, float] | None = None, **options: Any
) -> Iterator[Any]:
    """Yield axes as `plt.subplots` would, in the course's style, and show them at the end."""
    path, drawn = _destination.get((None, []))
    with mpl.rc_context(STYLE):
        drawing = Drawing(size or (min(3.2 * columns + 2.2, 9), 3 * rows), layout="constrained")
        yield drawing.subplots(rows, columns, **options)
    drawn.append(drawing)
    if path is not None:
        drawing.save(path)
    if notebook_shell():
        drawing._ipython_display_()
    elif path is None:
        print(
            'Only a notebook shows a figure; to save it, pass path="figure.pdf".', file=sys.stderr
        )


def to_png(drawing: Figure) -> bytes:
    """The figure in 128 greys and 128 colours: under half the size of matplotlib's own PNG."""
    full, compact = io.BytesIO(), io.BytesIO()
    drawing.savefig(full, dpi=100, facecolor="white", pil_kwargs={"compress_level": 0})
    pixels = np.asarray(Image.open(full).convert("RGB"))
    # The greys have their own half of the palette; sharing it would tint the faces.
    indices, palette = pixels[..., 0] // 2, np.linspace(0, 255, 128).round().repeat(3)
    coloured = (pixels[..., 0] != pixels[..., 1]) | (pixels[..., 0] != pixels[..., 2])
    if coloured.any():
        colours = Image.fromarray(pixels[coloured][None]).quantize(128, Image.Quantize.MAXCOVERAGE)
        indices[coloured] = 128 + np.asarray(colours)[0]
        palette = np.append(palette, colours.getpalette() or [])
    image = Image.fromarray(indices)
    image.putpalette(palette.astype(np.uint8).tobytes())
    image.save(compact, "PNG")
    return compact.getvalue()
