"""Tell a copy of a photo, resized or saved again, from a photo that only looks like it.

Small sketches find the few photos worth comparing; `is_same_photo` then looks closely.
Cropped, mirrored and rotated copies are not found.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from fhlib.checks import Array
from fhlib.imaging.reading import to_grey

Sketch = NDArray[np.float32]

SKETCH_SHAPE = 10, 10
#: A copy's sketch correlates with the original's by more than this. So do a few strangers'.
ALIKE = 0.96
#: Photos are compared at the smaller one's size, within these bounds.
SMALLEST_SIDE, FINEST_SIDE = 5, 256
#: The mismatch that a copy may have, from this many pixels a side. Strangers have twice it.
TOLERANCE, AMPLE_SIDE = 0.3, 64
SIMILARITIES_AT_ONCE = 4_000_000


def sketch(pixels: NDArray) -> Sketch:
    """The slopes of a photo at 10x10 pixels, as a unit vector."""
    small = _reduced(pixels, SKETCH_SHAPE)
    slopes = np.append(np.diff(small, axis=0), np.diff(small, axis=1))
    return (slopes / (np.linalg.norm(slopes) + 1e-6)).astype(np.float32)


def look_alikes(sketches: Sketch, owners: NDArray) -> list[tuple[int, int]]:
    """The pairs of indices worth a close look: each sketch, with other owners' nearest two."""
    owners = np.unique(owners, return_inverse=True)[1]
    pairs = set()
    step = max(SIMILARITIES_AT_ONCE // len(sketches), 1)
    for start in range(0, len(sketches), step):
        similarities = sketches[start : start + step] @ sketches.T
        for index, row in enumerate(similarities, start):
            alike = np.flatnonzero(row > ALIKE)
            alike = alike[owners[alike] != owners[index]]
            for other in alike[np.argsort(-row[alike])[:2]].tolist():
                pairs.add((min(index, other), max(index, other)))
    return sorted(pairs)


def is_same_photo(first: NDArray, second: NDArray) -> bool:
    """Whether two photos, grey or colour and of any sizes, agree in their detail everywhere.

    >>> photos = fhlib.load_faces("orl").faces(None)
    >>> is_same_photo(photos[0], fhlib.Degradation.box(2)(photos[0])), is_same_photo(*photos[:2])
    (True, False)
    """
    shape = np.minimum(first.shape[:2], second.shape[:2]).clip(max=FINEST_SIDE)
    if shape.min() < SMALLEST_SIDE:
        return False
    while True:
        greys = [_reduced(photo, tuple(shape)) for photo in (first, second)]
        # A copy that was blurred, or reduced and enlarged again, has only a smaller size's detail.
        low, high = sorted(ndimage.laplace(grey).std() / (grey.std() + 1e-6) for grey in greys)
        if low >= high / 2 or shape.min() < 3 * SMALLEST_SIDE:
            break
        shape = shape * 3 // 4
    # The fewer the pixels, the more alike two people can be.
    return bool(_mismatch(greys) < TOLERANCE * min(shape.min() / AMPLE_SIDE, 1) ** 1.5)


def _mismatch(greys: list[Array]) -> float:
    """How far two photos' detail differs where it differs most, relative to its strength there.

    An average would not do: two people before one backdrop agree in all but the face.
    """
    details = [_detail(grey) for grey in greys]
    if not all(detail.any() for detail in details):
        return np.inf  # a blank photo shows nobody
    soft, sharp = sorted(details, key=lambda detail: ndimage.laplace(detail).std())
    # Resizing blurs, and shifts by part of a pixel: let the sharper photo do the same.
    changes = [sharp, *np.gradient(sharp), ndimage.laplace(sharp)]
    basis = np.stack(changes, axis=-1)
    fitted = basis @ np.linalg.lstsq(basis.reshape(soft.size, -1), soft.ravel())[0]
    error = ndimage.gaussian_filter((fitted - soft) ** 2, 3)
    strength = ndimage.gaussian_filter((fitted**2 + soft**2) / 2, 3)
    # The 1 excuses noise in flat parts. Programs differ in how they resize the border.
    return float(np.sqrt(error / (strength + 1))[2:-2, 2:-2].max())


def _detail(grey: Array) -> Array:
    """What lies between noise and shading, scaled to a deviation of 1."""
    band = ndimage.gaussian_filter(grey, 1) - ndimage.gaussian_filter(grey, 3)
    return band / band.std() if band.std() > 1e-6 else np.zeros_like(band)


def _reduced(pixels: NDArray, shape: tuple[int, ...]) -> Array:
    step = max(min(pixels.shape[:2]) // (3 * FINEST_SIDE), 1)  # a phone's photo has plenty to spare
    grey = to_grey(pixels[step // 2 :: step, step // 2 :: step]).astype(np.float32)
    small = Image.fromarray(grey).resize((shape[1], shape[0]), Image.Resampling.LANCZOS)
    return np.asarray(small, np.float64)
