"""Move each pixel of an image by its own amount."""

import numpy as np

from fhlib.checks import Array
from fhlib.compiled import kernel


@kernel()
def warp(images: Array, moves: Array) -> Array:
    """result[n, u] = images[n, u + moves[n, :, u]], interpolated linearly. Edges repeat."""
    count, height, width = images.shape
    result = np.empty((count, height, width))
    for n in range(count):
        for row in range(height):
            for col in range(width):
                y = min(max(row + moves[n, 0, row, col], 0.0), height - 1.0)
                x = min(max(col + moves[n, 1, row, col], 0.0), width - 1.0)
                top, left = int(y), int(x)
                bottom, right = min(top + 1, height - 1), min(left + 1, width - 1)
                y, x = y - top, x - left
                upper = (1 - x) * images[n, top, left] + x * images[n, top, right]
                lower = (1 - x) * images[n, bottom, left] + x * images[n, bottom, right]
                result[n, row, col] = (1 - y) * upper + y * lower
    return result
