"""The pictures and text in an explorer; `charts` has its plots.

A panel draws itself twice: as HTML for the live widget, where matplotlib would be too slow,
and on matplotlib axes for a still. Sizes are in screen pixels.
"""

import base64
import io
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from html import escape

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray
from PIL import Image

from fhlib.checks import in_unit_range
from fhlib.explore import plots


class Panel(ABC):
    """A title, a body and a caption. Title and caption are plain text, and may have lines."""

    title: str = ""
    caption: str = ""
    #: Called with the (x, y) of a click, in the image's pixels: (0, 0) is the first one's centre.
    on_click: Callable[[float, float], None] | None = None

    @property
    @abstractmethod
    def extent(self) -> tuple[int, int]:
        """The body's width and height."""

    @abstractmethod
    def body(self) -> str:
        """The body as HTML."""

    @abstractmethod
    def draw(self, ax: Axes) -> None:
        """Draw the body on axes of its extent."""

    def html(self) -> str:
        return (
            f'<figure style="width:{self.extent[0]}px">'
            f'<div class="fh-title">{escape(self.title)}</div>{self.body()}'
            f"<figcaption>{escape(self.caption)}</figcaption></figure>"
        )


@dataclass
class Picture(Panel):
    """A grey or colour image whose longer side is `size`, with an outline and marked points."""

    image: NDArray
    title: str = ""
    caption: str = ""
    _: KW_ONLY
    size: int = 160
    limits: tuple[float, float] = (0, 1)
    box: plots.Window | None = None
    points: Sequence[tuple[float, float]] = ()
    on_click: Callable[[float, float], None] | None = None

    @property
    def extent(self) -> tuple[int, int]:
        height, width = self.image.shape[:2]
        zoom = self.size / max(height, width)
        return max(round(width * zoom), 1), max(round(height * zoom), 1)

    def body(self) -> str:
        height, width = self.image.shape[:2]
        image = Image.fromarray(self.pixels())
        image.thumbnail((2 * self.size, 2 * self.size))
        png = io.BytesIO()
        image.save(png, "PNG", compress_level=1)
        classes = "fh-picture" + " fh-click" * bool(self.on_click)
        return (
            f'<div class="{classes}"><img class="{"fh-blocky" * (image.width <= self.extent[0])}" '
            f'alt="{escape(self.title)}" width="{self.extent[0]}" height="{self.extent[1]}" '
            f'decoding="sync" '
            f'src="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}">'
            f'<svg viewBox="-0.5 -0.5 {width} {height}">{self.marks()}</svg></div>'
        )

    def pixels(self) -> NDArray[np.uint8]:
        if self.image.dtype == np.uint8:
            return self.image
        low, high = self.limits
        greys = (in_unit_range(self.image) - low) / (high - low)
        return np.rint(255 * greys.clip(0, 1)).astype(np.uint8)

    def marks(self) -> str:
        """SVG over the image, in the image's pixels."""
        radius = 4 * self.image.shape[1] / self.extent[0]
        marks = [f'<circle cx="{x:g}" cy="{y:g}" r="{radius:g}"/>' for x, y in self.points]
        if self.box is not None:
            rows, cols = self.box
            marks.append(
                f'<rect x="{cols.start - 0.5}" y="{rows.start - 0.5}" '
                f'width="{cols.stop - cols.start}" height="{rows.stop - rows.start}"/>'
            )
        return "".join(marks)

    def draw(self, ax: Axes) -> None:
        plots.draw_image(ax, self.image, limits=self.limits, box=self.box)
        for x, y in self.points:
            ax.plot(x, y, "o", color=plots.ORANGE, markerfacecolor="none")


@dataclass
class SignedMap(Picture):
    """A matrix from blue at -limit to red at +limit. The caption gives the scale by default."""

    _: KW_ONLY
    limit: float | None = None
    numbers: bool = False

    def __post_init__(self) -> None:
        limit = self.limit or plots.largest(self.image)
        self.limits = (-limit, limit)
        self.caption = self.caption or f"blue to red: ±{limit:.2g}"

    def pixels(self) -> NDArray[np.uint8]:
        return mpl.colormaps[plots.SIGNED_COLOURS](super().pixels(), bytes=True)[..., :3]

    def marks(self) -> str:
        marks = super().marks()
        for (row, col), value in np.ndenumerate(self.image) if self.numbers else ():
            ink = plots.ink_on(value / self.limits[1])
            place = f"translate({col} {row}) scale(0.03)"
            marks += f'<text fill="{ink}" transform="{place}">{value:z.2f}</text>'
        return marks

    def draw(self, ax: Axes) -> None:
        plots.draw_signed(ax, self.image, limit=self.limits[1], numbers=self.numbers)


@dataclass
class Text(Panel):
    """Plain text, wrapped to `width`."""

    text: str
    title: str = ""
    _: KW_ONLY
    width: int = 840

    @property
    def extent(self) -> tuple[int, int]:
        return self.width, 17 * len(self._lines())

    def body(self) -> str:
        return f'<div class="fh-text">{escape(self.text)}</div>'

    def draw(self, ax: Axes) -> None:
        ax.set_axis_off()
        ax.text(0, 1, "\n".join(self._lines()), va="top", fontsize=9, parse_math=False)

    def _lines(self) -> list[str]:
        paragraphs = self.text.split("\n")
        return [
            line for text in paragraphs for line in textwrap.wrap(text, self.width // 7) or [""]
        ]
