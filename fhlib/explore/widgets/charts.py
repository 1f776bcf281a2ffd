"""The plots in an explorer: curves and bars, as SVG that follows the notebook's theme."""

from abc import abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from html import escape

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from fhlib.explore import plots
from fhlib.explore.widgets.panels import Panel

# The room around the plotting area, for ticks and labels.
LEFT, RIGHT, TOP, BOTTOM = 54, 10, 6, 34
LEGEND_HEIGHT, LABEL_WIDTH, DIGIT_WIDTH = 16, 20, 7

Ticks = list[tuple[float, str]]


@dataclass
class Chart(Panel):
    """Labelled axes around `series`. Fix `xlim` and `ylim` to keep them still while dragging."""

    series: plots.Series
    title: str = ""
    caption: str = ""
    _: KW_ONLY
    xlabel: str
    ylabel: str
    width: int = 300
    height: int = 170
    xlim: tuple[float, float] | None = None
    ylim: tuple[float, float] | None = None
    logy: bool = False
    #: A dashed vertical line at this x, and a horizontal one at this y.
    cursor: float | None = None
    level: float | None = None

    @abstractmethod
    def strokes(self) -> Iterator[tuple[NDArray, NDArray, float, str]]:
        """For each series: x and y as (lines, points), the line's width, and its cap."""

    @property
    def extent(self) -> tuple[int, int]:
        return self.width, self.height

    @cached_property
    def points(self) -> list[tuple[NDArray, NDArray]]:
        """Each series' x and y. On a log scale, y is the exponent."""
        pairs = map(plots.points_of, self.series.values())
        return [(x, self._scaled(y)) for x, y in pairs]

    @cached_property
    def area(self) -> tuple[int, int, int, int]:
        """The plotting area's left, top, width and height."""
        top = TOP + LEGEND_HEIGHT * any(self.series)
        longest = max((len(label) for _, label in self._y_ticks), default=0)
        left = max(LEFT, LABEL_WIDTH + DIGIT_WIDTH * longest)
        return left, top, self.width - left - RIGHT, self.height - top - BOTTOM

    def spans(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """The ends of both axes."""
        xs, ys = (np.concatenate(axis) for axis in zip(*self.points, strict=True))
        ylim = self.ylim and tuple(self._scaled(np.array(self.ylim)))
        return self.xlim or _span(xs, 0.02), ylim or _span(ys, 0.05)

    def body(self) -> str:
        left, top, width, height = self.area
        (x0, x1), (y0, y1) = self.spans()
        parts = []
        for tick, label in self._x_ticks:
            parts.append(_text(left + (tick - x0) / (x1 - x0) * width, top + height + 13, label))
        for tick, label in self._y_ticks:
            y = top + (y1 - tick) / (y1 - y0) * height
            parts.append(f'<path class="fh-grid" d="M{left} {y:.1f}h{width}"/>')
            parts.append(_text(left - 4, y + 4, label, 'text-anchor="end"'))
        parts.append(f'<path class="fh-axis" d="M{left} {top}v{height}h{width}"/>')
        parts.append(_text(left + width / 2, self.height - 5, self.xlabel))
        parts.append(_text(-top - height / 2, 11, self.ylabel, 'transform="rotate(-90)"'))
        legend = "".join(
            f'<tspan dx="8" fill="{plots.colour(index)}">■</tspan> {escape(label)}'
            for index, label in enumerate(self.series)
            if label
        )
        parts.append(f'<text x="{self.width - RIGHT}" y="13" text-anchor="end">{legend}</text>')
        # An inner <svg> clips the data to the plotting area.
        parts.append(f'<svg x="{left}" y="{top}" width="{width}" height="{height}">')
        for xs, ys, thickness, cap, ink, dashed in self._lines():
            xs, ys = (xs - x0) / (x1 - x0) * width, (y1 - ys) / (y1 - y0) * height
            path = "".join(
                "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in line if x - x == y - y)
                for line in np.stack([xs, ys], axis=-1).tolist()
            )
            parts.append(
                f'<path d="{path}" stroke="{ink}" stroke-width="{thickness:.2f}" '
                f'stroke-linecap="{cap}" stroke-dasharray="{"4 3" if dashed else "none"}"/>'
            )
        size = f'width="{self.width}" height="{self.height}"'
        return f'<svg class="fh-chart" {size} text-anchor="middle">{"".join(parts)}</svg></svg>'

    def draw(self, ax: Axes) -> None:
        left, top, width, height = np.divide(self.area, self.extent * 2)
        ax.set_axis_off()
        ax = ax.inset_axes((left, 1 - top - height, width, height))
        for xs, ys, thickness, cap, ink, dashed in self._lines():
            points = 0.72 * thickness
            ax.plot(xs.T, ys.T, "--" if dashed else "-", color=ink, lw=points, solid_capstyle=cap)
            if cap == "round":  # matplotlib leaves out a line of no length
                ax.plot(xs[:, 0], ys[:, 0], "o", color=ink, ms=points, mew=0)
        for axis, label, ticks in (
            (ax.xaxis, self.xlabel, dict(self._x_ticks)),
            (ax.yaxis, self.ylabel, dict(self._y_ticks)),
        ):
            axis.set_ticks(list(ticks), list(ticks.values()), fontsize=7.5)
            axis.set_label_text(plots.plain(label), fontsize=8)
            axis.labelpad = 1
        ax.tick_params(length=2, pad=2)
        ax.set(xlim=self.spans()[0], ylim=self.spans()[1])
        for index, label in enumerate(self.series):
            ax.plot([], [], "s", color=plots.colour(index), ms=5, label=plots.plain(label))
        if any(self.series):
            tight = {"borderpad": 0, "handletextpad": 0, "columnspacing": 0.2, "handlelength": 1.4}
            ax.legend(
                loc="lower right", bbox_to_anchor=(1.03, 0.98), ncols=8, fontsize=7.5, **tight
            )

    def _lines(self) -> Iterator[tuple[NDArray, NDArray, float, str, str, bool]]:
        """The strokes with their colours, then the dashed guides."""
        for index, stroke in enumerate(self.strokes()):
            yield *stroke, plots.colour(index), False
        xspan, yspan = (np.array([span]) for span in self.spans())
        if self.cursor is not None:
            yield np.full((1, 2), self.cursor), yspan, 1, "butt", plots.GREY, True
        if self.level is not None:
            yield xspan, self._scaled(np.full((1, 2), self.level)), 1, "butt", plots.GREY, True

    def _scaled(self, y: NDArray) -> NDArray:
        return np.log10(np.maximum(y, 1e-16)) if self.logy else y

    @cached_property
    def _x_ticks(self) -> Ticks:
        whole = all(x.dtype.kind in "iu" for x, _ in self.points)
        return _round_ticks(*self.spans()[0], self.area[2] // 45, whole)

    @cached_property
    def _y_ticks(self) -> Ticks:
        (low, high), count = self.spans()[1], (self.height - TOP - LEGEND_HEIGHT - BOTTOM) // 20
        if not self.logy:
            return _round_ticks(low, high, count)
        if np.floor(high) > np.ceil(low):
            powers = _round_ticks(low, high, count, True, (1, 2, 3, 4, 6, 10))
            return [(power, f"{10.0**power:g}") for power, _ in powers if power == round(power)]
        # Without two powers of ten in sight, the ticks go at round values.
        values = _round_ticks(10.0**low, 10.0**high, min(count, 3))
        return [(np.log10(value), label) for value, label in values]


@dataclass
class Curves(Chart):
    """A line for each series, or a dot at each point for the labels in `dots`."""

    _: KW_ONLY
    dots: Collection[str] = ()

    def strokes(self) -> Iterator[tuple[NDArray, NDArray, float, str]]:
        for label, (x, y) in zip(self.series, self.points, strict=True):
            if label in self.dots:  # a dot is a round-capped line of no length
                yield np.c_[x, x], np.c_[y, y], 6, "round"
            else:
                yield x[None], y[None], 1.8, "round"


@dataclass
class Bars(Chart):
    """Bars from 0, at 1, 2, ...; several series stand side by side."""

    def spans(self) -> tuple[tuple[float, float], tuple[float, float]]:
        xs, ys = (np.concatenate(axis) for axis in zip(*self.points, strict=True))
        yspan = super().spans()[1] if self.ylim or self.logy else _span(np.append(ys, 0), 0.05)
        return self.xlim or _span(np.append(xs - 0.6, xs + 0.6), 0), yspan

    def strokes(self) -> Iterator[tuple[NDArray, NDArray, float, str]]:
        (x0, x1), (y0, _) = self.spans()
        share = 0.8 / len(self.points)
        for index, (x, y) in enumerate(self.points):
            x = x - 0.4 + (index + 0.5) * share
            feet = np.full(len(y), y0 if self.logy else 0)
            yield np.c_[x, x], np.c_[feet, y], max(share * self.area[2] / (x1 - x0), 1), "butt"


def _round_ticks(
    low: float, high: float, count: int, whole: bool = False, steps: tuple[int, ...] = (1, 2, 5, 10)
) -> Ticks:
    ticks = MaxNLocator(max(count, 2), integer=whole, steps=steps).tick_values(low, high)
    tidy = (0.0 if abs(tick) < 1e-9 * (high - low) else tick for tick in ticks)
    return [(tick, f"{tick:g}") for tick in tidy if low <= tick <= high]


def _span(values: NDArray, margin: float) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    room = margin * (high - low) or 0.5
    return low - room, high + room


def _text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{escape(text)}</text>'
