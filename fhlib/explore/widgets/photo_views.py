"""A part of a photo as a panel: faces boxed, points labelled, and clicks in the photo's pixels."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon
from numpy.typing import NDArray

from fhlib.checks import Array
from fhlib.explore import plots
from fhlib.explore.widgets.panels import Picture

SIZE = 290
LABELS = ("eye", "eye", "mouth")


class PhotoView(Picture):
    """The square of `side` pixels nearest to `centre` in the photo, or as much as it has.

    `outlines` are closed lines, `points` can be dragged, and both are in the photo's pixels,
    as are the places given to `on_click(place)` and `on_drag(number of the point, place)`.
    """

    def __init__(
        self,
        photo: NDArray,
        centre: Array,
        side: float,
        title: str,
        caption: str = "",
        *,
        outlines: Sequence[Array] = (),
        points: Sequence[Array] = (),
        on_click: Callable[[Array], None],
        on_drag: Callable[[int, Array], None] = lambda number, place: None,
    ) -> None:
        whole = np.array(photo.shape[1::-1])
        size = np.minimum(math.ceil(side), whole)
        self._corner = np.rint(centre + 0.5 - size / 2).astype(int).clip(0, whole - size)
        self._step = math.ceil(size.max() / (3 * SIZE))  # of a large part, not every pixel
        (left, top), (right, bottom) = self._corner, self._corner + size
        image = photo[top : bottom : self._step, left : right : self._step].copy()

        def in_photo(x: float, y: float) -> Array:
            return (self._corner + self._step * np.array([x, y])).clip(0, whole - 1)

        super().__init__(image, title, caption, size=SIZE)
        self.on_click = lambda x, y: on_click(in_photo(x, y))
        self.on_drag = lambda number, x, y: on_drag(number, in_photo(x, y))
        self.outlines = [self.in_view(outline) for outline in outlines]
        self.points = [tuple(self.in_view(point)) for point in points]

    def in_view(self, places: Array) -> Array:
        """Where places in the photo are in `image`."""
        return (places - self._corner) / self._step

    def marks(self) -> str:
        screen_pixel = self.image.shape[1] / self.extent[0]
        polygons = (" ".join(f"{x:g},{y:g}" for x, y in outline) for outline in self.outlines)
        is_upside_down = len(self.points) == 3 and self.points[2][1] < self.points[0][1]
        away = -16 if is_upside_down else 16  # from the face's middle
        return "".join(f'<polygon points="{corners}"/>' for corners in polygons) + "".join(
            f'<g class="fh-point" data-number="{number}" transform="translate({x:g} {y:g})">'
            f'<g transform="scale({screen_pixel:g})"><circle r="6"/>'
            f'<text y="{away if label == "mouth" else -away}">{label}</text></g></g>'
            for number, ((x, y), label) in enumerate(zip(self.points, LABELS, strict=False))
        )

    def draw(self, ax: Axes) -> None:
        super().draw(ax)
        for outline in self.outlines:
            ax.add_artist(Polygon(outline, fill=False, color=plots.ORANGE))
