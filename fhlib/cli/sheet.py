"""A page of faces, each as it was found, interpolated and hallucinated."""

import functools
from pathlib import Path

import matplotlib
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, ImageOps

from fhlib.checks import Array, in_unit_range
from fhlib.imaging.alignment import crop_axes, crop_height
from fhlib.imaging.saving import NOTICE, as_png
from fhlib.portraits import Portrait

SIDE, LINE, GAP = 160, 22, 14
COLUMNS, ROWS = 2, 12
TITLES = ("in the photo", "before (bicubic)", "after")


class Sheet:
    """Collects up to a page of faces."""

    def __init__(self) -> None:
        self.cells: list[Image.Image] = []

    @property
    def is_full(self) -> bool:
        return len(self.cells) == COLUMNS * ROWS

    def add(self, name: str, photo: NDArray, points: Array | None, portrait: Portrait) -> None:
        """Picture one face. A sharp one is labelled, or its test would pass for damage."""
        cell = Image.new("RGB", (len(TITLES) * SIDE, SIDE + LINE), "white")
        pictures = _marked(photo, points), _picture(portrait.bicubic), _picture(portrait.result)
        for column, picture in enumerate(pictures):
            cell.paste(picture, (column * SIDE, 0))
        name = name if len(name) <= 36 else f"…{name[-35:]}"
        test = "" if portrait.original is None else "  (sharp, so reduced as a test)"
        _write(cell, 0, SIDE, " ".join(name.split()) + test)
        self.cells.append(cell)

    def png(self) -> bytes:
        width, height = np.add(self.cells[0].size, (GAP, 4))
        columns, rows = min(len(self.cells), COLUMNS), -(-len(self.cells) // COLUMNS)
        page = Image.new("RGB", (GAP + columns * width, 2 * LINE + rows * height), "white")
        for number, cell in enumerate(self.cells):
            row, column = divmod(number, COLUMNS)
            page.paste(cell, (GAP + column * width, LINE + row * height))
        for column in range(columns):
            for place, title in enumerate(TITLES):
                _write(page, GAP + column * width + place * SIDE, 0, title)
        _write(page, GAP, page.height - LINE, NOTICE)
        return as_png(page)


def _marked(photo: NDArray, points: Array | None) -> Image.Image:
    """The face and its surroundings, with the landmarks on it."""
    if points is None:
        return _picture(photo, Image.Resampling.NEAREST)
    centre, reach = crop_axes(points)[0], 0.9 * crop_height(points)
    first, last = np.maximum(centre - reach, 0).astype(int), (centre + reach + 1).astype(int)
    part = photo[first[1] : last[1], first[0] : last[0]]
    picture = _picture(part, Image.Resampling.NEAREST)
    for x, y in (points - first + 0.5) * picture.size / part.shape[1::-1]:
        ImageDraw.Draw(picture).circle((x, y), 3, outline="cyan")
    return picture


def _picture(image: NDArray, kernel: Image.Resampling = Image.Resampling.BICUBIC) -> Image.Image:
    step = max(len(image) // (2 * SIDE), 1)
    pixels = np.rint(255 * in_unit_range(image[::step, ::step])).astype(np.uint8)
    return ImageOps.contain(Image.fromarray(pixels).convert("RGB"), (SIDE - 2, SIDE), kernel)


def _write(image: Image.Image, left: int, top: int, text: str) -> None:
    ImageDraw.Draw(image).text((left, top + 3), text, "black", _font())


@functools.cache
def _font() -> ImageFont.FreeTypeFont:
    """Matplotlib's, since Pillow's own has few accents."""
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 12)
