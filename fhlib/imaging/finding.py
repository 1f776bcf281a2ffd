"""Find the faces in a photo: the eyes and the mouth of each.

Two small networks do it, both made by tools/train_finder.py. Each looks at a square window and
gives the log odds that a face fills it, and that face's three landmarks. The scanner tries every
window at every size. The checker, larger and so slower, sees only the scanner's proposals, each
turned upright, and moves their landmarks until they settle.
"""

import functools
import math
import os
import warnings

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from fhlib.checks import Array
from fhlib.imaging.alignment import EYE_LEVEL, MOUTH_LEVEL, check_photo, crop_axes
from fhlib.imaging.reading import read_pixels, to_grey
from fhlib.storage import bundled
from fhlib.threads import map_threads

WEIGHTS = {name: bundled("data") / f"face-{name}.npz" for name in ("scanner", "checker")}
WINDOW = 1.42  # a window's side, in heights of the aligned crop
SCANNER_SIDE, CHECKER_SIDE, STRIDE = 24, 40, 4
MARGIN = 8  # the scanner's windows overhang the photo by this much, for faces that fill it
ENLARGED_BELOW, REDUCED_ABOVE = 500_000, 13_000_000  # pixels in a photo
TILE, BATCH = 256, 16  # work that fits the processor's cache: pixels a side, and faces
PROPOSALS = 2000
# The score that a window needs to go on: from the scanner, then from each look by the checker.
SCANNER_BAR, CHECKER_BARS = -5.0, (-6.0, -3.0, 0.5)

#: The photo at one size: its greys, and how many of the photo's pixels one spans, in x and y.
Level = tuple[NDArray[np.float32], Array]
#: A convolution's filters (rows, columns, in, out), bias and stride.
Layer = tuple[NDArray[np.float32], NDArray[np.float32], int]


def find_faces(photo: NDArray | str | os.PathLike[str]) -> Array:
    """The landmarks of every face in a photo or its file, as (n, 3, 2), largest face first.

    Each face has the (x, y) pixel of the eye on the image's left, the other eye and the mouth,
    as `align` takes them. With no face, the array is empty and a warning says so.

    >>> from skimage import data
    >>> fhlib.find_faces(data.astronaut()).round(-1)
    array([[[200., 100.],
            [250., 100.],
            [220., 150.]]])
    """
    faces = search(read_pixels(photo) if isinstance(photo, str | os.PathLike) else photo)
    if not len(faces):
        warnings.warn("no face found; mark its eyes and mouth in PhotoExplorer", stacklevel=2)
    return faces


def search(photo: NDArray) -> Array:
    """`find_faces` with no warning, for callers that tell the user in their own way."""
    faces, _ = scored_faces(photo)
    return faces[np.argsort(-_sizes(faces))]


def scored_faces(photo: NDArray) -> tuple[Array, Array]:
    """The faces and their scores, likeliest first.

    A score is log odds - log(photo's area / crop's area) / 2: a photo has room for many small
    faces, and so for many small mistakes.
    """
    photo = check_photo(photo)
    height, width = photo.shape[:2]

    def best(faces: Array, odds: Array, bar: float) -> tuple[Array, Array]:
        scores = odds - np.log(math.sqrt(height * width) / _sizes(faces))
        order = np.argsort(-scores)[: min(np.count_nonzero(scores > bar), PROPOSALS)]
        return faces[order], scores[order]

    levels = _pyramid(photo)
    faces, scores = best(*_scan(levels), SCANNER_BAR)
    for bar in CHECKER_BARS:
        faces, scores = best(*_check(levels, faces[_distinct(faces, 0.1)]), bar)
    inside = ((faces >= 0) & (faces <= [width - 1, height - 1])).all(axis=(1, 2))
    kept = _distinct(faces, 0.6) & inside
    return faces[kept], scores[kept]


def _pyramid(photo: NDArray) -> list[Level]:
    """The photo in grey, at sizes a factor of √2 apart."""
    height, width = photo.shape[:2]
    block = math.ceil(math.sqrt(height * width / REDUCED_ABOVE))
    strips = np.split(photo, range(64 * block, height, 64 * block))  # floats of it all are large
    reduced = (Image.fromarray(to_grey(strip).astype("f4")).reduce(block) for strip in strips)
    grey = np.vstack([np.asarray(strip) for strip in reduced])
    grey /= max(np.quantile(grey[::3, ::3], 0.999), 0.01)  # a dim photo becomes a bright one
    images = [Image.fromarray(grey.clip(0, 1, out=grey))]

    def resized(image: Image.Image, zoom: float) -> Image.Image:
        kernel = Image.Resampling.HAMMING if zoom < 1 else Image.Resampling.BILINEAR
        return image.resize((round(zoom * image.width), round(zoom * image.height)), kernel)

    while min(images[-1].size) > SCANNER_SIDE / WINDOW:
        images.append(resized(images[-2], 0.5) if images[1:] else resized(images[0], 0.5**0.5))
    if grey.size < ENLARGED_BELOW:
        images.insert(0, resized(images[0], 2**0.5))
    spanned = block * np.array(grey.shape[::-1])
    return [(np.asarray(image), spanned / image.size) for image in images]


def _scan(levels: list[Level]) -> tuple[Array, Array]:
    """The landmarks and log odds of the windows that the scanner prefers to their neighbours."""

    def scan(tile: tuple[NDArray, Array, int, int]) -> tuple[Array, Array]:
        padded, span, top, left = tile
        side = TILE + SCANNER_SIDE - STRIDE
        (output,) = run(network("scanner"), padded[None, top : top + side, left : left + side])
        odds = output[..., 0]
        row, column = np.nonzero((odds > SCANNER_BAR) & (odds == ndimage.maximum_filter(odds, 3)))
        centres = STRIDE * np.c_[column, row] + [left, top] + SCANNER_SIDE / 2 - MARGIN
        offsets = SCANNER_SIDE * output[row, column, 1:].reshape(-1, 3, 2)
        return (centres[:, None] + offsets) * span - 0.5, odds[row, column]

    tiles = []
    for grey, span in levels:
        padded = np.pad(grey, MARGIN, mode="edge")
        tops, lefts = (range(0, length - SCANNER_SIDE + 1, TILE) for length in padded.shape)
        tiles += [(padded, span, top, left) for top in tops for left in lefts]
    return _joined(map_threads(scan, tiles))


def _check(levels: list[Level], faces: Array) -> tuple[Array, Array]:
    """The checker's landmarks and log odds for each face, averaged with its mirror image's."""
    steps = (np.arange(CHECKER_SIDE) + 0.5) / CHECKER_SIDE - 0.5
    grid = WINDOW * np.dstack(np.meshgrid(steps, steps))

    def window(centre: Array, sides: Array) -> NDArray:
        step = WINDOW * np.hypot(*sides[0]) / CHECKER_SIDE
        # The level that is a little finer than the window, and never an enlarged one.
        wanted = max(step / 1.2, 1)
        grey, span = min(levels, key=lambda level: abs(math.log(level[1][0] / wanted)))
        x, y = np.moveaxis((centre + grid @ sides + 0.5) / span - 0.5, -1, 0)
        return ndimage.map_coordinates(grey, [y, x], order=1, mode="nearest")

    def check(batch: Array) -> tuple[Array, Array]:
        centres, sides = map(np.array, zip(*map(crop_axes, batch), strict=True))
        windows = np.array(list(map(window, centres, sides)))
        output = run(network("checker"), np.vstack([windows, windows[..., ::-1]])).reshape(2, -1, 7)
        direct, mirrored = output[..., 1:].reshape(2, -1, 3, 2)
        offsets = (direct + mirrored[:, [1, 0, 2]] * [-1, 1]) / 2
        return centres[:, None] + WINDOW * offsets @ sides, output[..., 0].mean(axis=0)

    return _joined(map_threads(check, (faces[n : n + BATCH] for n in range(0, len(faces), BATCH))))


def _joined(parts: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    faces, odds = zip((np.empty((0, 3, 2)), np.empty(0)), *parts, strict=True)
    return np.concatenate(faces), np.concatenate(odds)


def _sizes(faces: Array) -> Array:
    """About each face's crop height, at any turn or tilt."""
    drops = np.linalg.norm(faces[:, 2] - faces[:, :2].mean(axis=1), axis=1)
    return drops / (MOUTH_LEVEL - EYE_LEVEL)


def _distinct(faces: Array, apart: float) -> NDArray[np.bool_]:
    """Which faces lie over `apart` crop heights from each earlier one that does."""
    kept, sizes, points = np.ones(len(faces), bool), _sizes(faces), faces @ [1, 1j]
    for index in range(len(faces)):
        if kept[index]:
            later = slice(index + 1, None)
            distances = abs(points[later] - points[index]).mean(axis=1)
            kept[later] &= distances > apart * np.maximum(sizes[later], sizes[index])
    return kept


def run(layers: list[Layer], greys: NDArray) -> NDArray[np.float32]:
    """A network on a stack of images: (n, rows, columns, 7), for windows `STRIDE` pixels apart.

    The 7 are the log odds, and the landmarks, in window sides from the window's centre.
    """
    # In logarithms, a dark face has the same contrasts as a light one.
    maps = np.log(greys[..., None] + 0.08) + 1
    for number, (filters, bias, stride) in enumerate(layers, 1):
        patches = sliding_window_view(maps, filters.shape[:3], (1, 2, 3))[:, ::stride, ::stride, 0]
        maps = np.tensordot(patches, filters, 3)
        maps += bias
        if number < len(layers):
            np.maximum(maps, 0, out=maps)
    return maps


@functools.cache
def network(name: str) -> list[Layer]:
    """The shipped "scanner" or "checker"."""
    with np.load(WEIGHTS[name]) as file:
        return as_layers(list(file.values()))


def as_layers(arrays: list[NDArray]) -> list[Layer]:
    """Layers from their arrays, in the order and precision in which they are stored."""
    triples = zip(arrays[::3], arrays[1::3], arrays[2::3], strict=True)
    return [(filters.astype("f4", "C"), bias, int(stride)) for filters, bias, stride in triples]
