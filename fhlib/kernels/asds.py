"""The inner loops of ASDS, which run a thousand times a face, in single precision.

Indices are unsigned, which spares Numba a test for negative ones at every access.
"""

import numpy as np
from numpy.typing import NDArray

from fhlib.compiled import kernel
from fhlib.kernels.selection import smallest

GREY = 1 / 255  # the paper's constants are in grey levels
SIZE = 7  # of a patch
SIMILAR = 10
RADIUS = 12
# Nearest first, so that in a flat region the ties go to a patch's own neighbours.
OFFSETS = np.array(list(np.ndindex(2 * RADIUS + 1, 2 * RADIUS + 1))) - RADIUS
OFFSETS = OFFSETS[np.sum(OFFSETS**2, axis=1).argsort(kind="stable")]
AREA = SIZE**2
OUTSIDE = 1024  # the error of an offset that leaves the image: more than any real one


def similar_patches(
    image: NDArray, size: int, tops: NDArray, lefts: NDArray, bandwidth: float
) -> tuple[NDArray, NDArray, NDArray]:
    """The tops, lefts and weights (patches, 10) of the patches most like each, itself first.

    Weights are exp(-mean squared difference / bandwidth), in grey levels, and sum to one.
    """
    errors, choices = _search(image, size, tops, lefts, OFFSETS)
    order = errors.argsort(kind="stable")
    errors, choices = (np.take_along_axis(table, order, -1) for table in (errors, choices))
    errors[..., 0] = errors[..., 1]  # or the patch itself would outweigh the rest
    weights = np.exp((errors[..., :1] - errors) / (size**2 * bandwidth * GREY**2))
    weights /= weights.sum(axis=-1, keepdims=True)
    weights[weights < 1e-12] = 0  # processors are very slow on the tiniest floats
    rows, columns = tops[:, None, None] + OFFSETS[choices, 0], lefts[:, None] + OFFSETS[choices, 1]
    return rows.reshape(-1, SIMILAR), columns.reshape(-1, SIMILAR), weights.reshape(-1, SIMILAR)


@kernel(fastmath=True)
def _search(
    image: NDArray, size: int, tops: NDArray, lefts: NDArray, offsets: NDArray
) -> tuple[NDArray, NDArray]:
    """Each patch's 10 least sums of squared differences, and which offsets give them."""
    height, width = image.shape
    errors = np.empty((len(tops), len(lefts), SIMILAR), np.float32)
    choices = np.zeros(errors.shape, np.int16)
    down, across = np.zeros(width, np.float32), np.zeros(width, np.float32)
    candidates = np.empty((len(lefts), len(offsets)), np.float32)
    for row, top in enumerate(tops):
        candidates[:] = OUTSIDE
        for choice in range(len(offsets)):
            dy, dx = offsets[choice, 0], offsets[choice, 1]
            first, count = max(0, -dx), width - abs(dx)
            if not 0 <= top + dy <= height - size or count < size:
                continue
            # A whole row of patches at once: sum down the columns, then across them.
            down[:], across[:] = 0, 0
            for y in range(top, top + size):
                here, there = image[y, first:], image[y + dy, first + dx :]
                for x in range(count):
                    down[x] += (here[x] - there[x]) ** 2
            for shift in range(size):
                shifted = down[shift:]
                for x in range(count - size + 1):
                    across[x] += shifted[x]
            for col in range(len(lefts)):
                if 0 <= lefts[col] - first <= count - size:
                    candidates[col, choice] = across[lefts[col] - first]
        for col in range(len(lefts)):
            for rank, best in enumerate(smallest(candidates[col], SIMILAR, 0.0)):
                errors[row, col, rank] = error = candidates[col, best]
                choices[row, col, rank] = np.int16(best) if error < OUTSIDE else 0
    return errors, choices


@kernel(fastmath=True)
def descend(v: NDArray, x: NDArray, rate: np.float32, neighbours: NDArray, taps: NDArray) -> None:
    """v -= rate (I - M)'(I - M) x, where row i of M holds taps[i] in columns neighbours[i]."""
    for i in range(len(x)):
        error = x[i]
        for j in range(taps.shape[1]):
            error -= taps[i, j] * x[neighbours[i, j]]
        error *= rate
        v[i] -= error
        for j in range(taps.shape[1]):
            v[neighbours[i, j]] += taps[i, j] * error


@kernel(fastmath=True)
def shrink_patches(
    face: NDArray,
    similar: NDArray,
    weights: NDArray,
    thresholds: NDArray,
    bases: NDArray,
    bounds: NDArray,
) -> NDArray:
    """The sum over patches of what soft thresholding takes away: P' clip(P (p - mu), +-T).

    Patches are sorted by basis P: those from bounds[c] to bounds[c + 1] use bases[c].
    `similar` gives each patch as left * height + top, and column 0 is the patch itself.
    """
    height, width = face.shape
    # In vertical strips of 7 pixels, every patch is 49 consecutive numbers.
    strips = np.empty(((width - SIZE + 1) * height * SIZE), np.float32)
    for left in range(width - SIZE + 1):
        strip = strips[left * height * SIZE :]
        for y in range(height):
            for j in range(SIZE):
                strip[np.uint64(y * SIZE + j)] = face[y, np.uint64(left + j)]
    removed = np.zeros((height, width), np.float32)
    for cluster in range(len(bases)):
        first, stop = bounds[cluster], bounds[cluster + 1]
        patches = np.empty((stop - first, AREA), np.float32)
        for i in range(stop - first):
            others, shares = similar[first + i], weights[first + i]
            for j in range(AREA):
                patches[i, j] = strips[np.uint64(others[0] * SIZE) + np.uint64(j)]
            for other in range(SIMILAR):
                share, start = shares[other], np.uint64(others[other] * SIZE)
                if share:
                    for j in range(AREA):
                        patches[i, j] -= share * strips[start + np.uint64(j)]
        codes, limits = patches @ bases[cluster].T, thresholds[first:stop]
        for i in range(stop - first):
            for j in range(AREA):
                codes[i, j] = min(max(codes[i, j], -limits[i, j]), limits[i, j])
        patches = codes @ bases[cluster]
        for i in range(stop - first):
            left, top = divmod(similar[first + i, 0], height)
            for y in range(SIZE):
                for x in range(SIZE):
                    removed[np.uint64(top + y), np.uint64(left + x)] += patches[i, y * SIZE + x]
    return removed
