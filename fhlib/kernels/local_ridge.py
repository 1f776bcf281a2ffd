"""Detail regression's inner loop: one small ridge regression for each patch of one face.

Every patch is 6x6 LR pixels. Its central 4x4 choose the neighbours and are rebuilt in HR;
the ring around them is context for the regression.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fhlib.compiled import kernel
from fhlib.kernels.selection import smallest

Floats = NDArray[np.float32]
Indices = NDArray[np.uint64]  # unsigned, so that Numba need not test for negative indices

CONTEXT, CORE = 6, 4
FLAT = np.float32(1e-5)  # a patch with less variance than this has no contrast to match
TINY = np.float32(1e-7)


class Settings(NamedTuple):
    """What is the same for every patch of a pass. `DetailRegression` explains the first three."""

    k: int
    locality: float
    ridge: float
    noise: float  # a variance
    max_gain: float
    trust: float  # the earlier estimate's share in the distances
    focus: Floats  # weighs the LR core's pixels in a match
    window: Floats  # weighs the HR patch's pixels


def bell(size: int, sigma: float) -> Floats:
    """A size x size Gaussian window that sums to one."""
    side = np.exp(-0.5 * ((np.arange(size) - (size - 1) / 2) / sigma) ** 2)
    return (np.outer(side, side) / side.sum() ** 2).astype(np.float32)


_nearness = bell(CONTEXT, 0.85)
#: The 32 pixels that the regression reads: the corners would add nothing but time.
ROWS, COLS = np.argwhere(_nearness > 2 * _nearness.min()).T.copy()
#: Their ridge grows with the distance from the centre, so the context has only a faint say.
PENALTY = _nearness.max() / _nearness[ROWS, COLS]


@kernel(fastmath=True)
def _match(
    bank: Floats, top: int, left: int, y: Floats, focus: Floats, noise: float, limit: float
) -> tuple[Floats, Floats, Floats]:
    """Each candidate's squared distance from y, its gain and its mean, all weighted by `focus`.

    y has mean 0. The gain, between 1 / limit and limit, gives a candidate y's contrast.
    """
    zero: Any = np.float32(0)  # a plain 0 would turn the arithmetic into float64
    most, count = np.float32(limit), bank.shape[2]
    means, squares = np.zeros(count, np.float32), np.zeros(count, np.float32)
    products, energy = np.zeros(count, np.float32), zero
    for i in range(CORE):  # four pixels a sweep, written out so that the sweep is vectorised
        pixels, (f0, f1, f2, f3) = bank[top + 1 + i, left + 1 :], focus[i]
        y0, y1, y2, y3 = y[i + 1, 1:-1]
        energy += f0 * y0 * y0 + f1 * y1 * y1 + f2 * y2 * y2 + f3 * y3 * y3
        for m in range(count):
            a0, a1, a2, a3 = pixels[0, m], pixels[1, m], pixels[2, m], pixels[3, m]
            b0, b1, b2, b3 = f0 * a0, f1 * a1, f2 * a2, f3 * a3
            means[m] += b0 + b1 + b2 + b3
            squares[m] += b0 * a0 + b1 * a1 + b2 * a2 + b3 * a3
            products[m] += b0 * y0 + b1 * y1 + b2 * y2 + b3 * y3
    signal = np.float32(max(energy - noise, 0) + FLAT)
    distances, gains = np.empty(count, np.float32), np.empty(count, np.float32)
    for m in range(count):
        variance = max(squares[m] - means[m] * means[m], zero)
        gains[m] = gain = min(max(np.sqrt(signal / (variance + FLAT)), np.reciprocal(most)), most)
        distances[m] = (
            max(energy + gain * (gain * variance - products[m] - products[m]), zero) + TINY
        )
    return distances, gains, means


@kernel(fastmath=True)
def _ridge_weights(Z: Floats, y: Floats, w: Floats, ridge: float, noise: float) -> Floats:
    """x = w + W Zc' (Zc W Zc' + R)^-1 (y - Z w), where Zc = Z - Z w. It overwrites Z."""
    size, k = Z.shape
    root, misfit = np.sqrt(w), np.empty(size)
    for i in range(size):
        centre = np.float32(0)
        for m in range(k):
            centre += w[m] * Z[i, m]
        for m in range(k):
            Z[i, m] = (Z[i, m] - centre) * root[m]
        misfit[i] = y[ROWS[i], COLS[i]] - centre
    C = (Z @ Z.T).astype(np.float64)
    for i in range(size):
        C[i, i] += ridge * PENALTY[i] + noise + 1e-6 * C[i, i]  # the last covers rounding
    x, solution = w.copy(), np.linalg.solve(C, misfit)
    for i in range(size):
        step = np.float32(solution[i])
        for m in range(k):
            x[m] += step * root[m] * Z[i, m]
    return x


@kernel(fastmath=True)
def _cut(faces: NDArray[np.uint8], corners: Indices, start: int, side: int, out: NDArray) -> None:
    """Copy each neighbour's HR patch into a row of `out`."""
    pixels, width = faces.reshape(-1), faces.shape[2]
    for m in range(len(corners)):
        for i in range(side):
            source, target = corners[m] + np.uint64(start + i * width), np.uint64(i * side)
            for j in range(side):
                out[m, target + np.uint64(j)] = pixels[source + np.uint64(j)]


@kernel(fastmath=True)
def _disagreement(patch: NDArray[np.uint8], gain: float, guide: Floats, window: Floats) -> float:
    """The variance, under `window`, of a neighbour's HR patch less the first estimate's."""
    mean = square = np.float32(0)
    for i in range(len(patch)):
        error = np.float32(gain / 255) * np.float32(patch[i]) - guide[i]
        mean += window[i] * error
        square += window[i] * error * error
    return max(float(square - mean * mean), 0.0)


@kernel(fastmath=True)
def rebuild_row(
    bank: Floats,
    faces: NDArray[np.uint8],
    corners: Indices,
    lr: Floats,
    guide: Floats,
    settings: Settings,
    lefts: NDArray[np.int64],
    top: int,
) -> Floats:
    """An HR strip, (2, rows, columns): the sums of the windowed patches, and of their windows.

    The LR patches start at (top, left), for left in `lefts`. `bank` (height, width, M) holds the
    LR candidates, and candidate m in HR starts at the flat index `corners[m]` of `faces`.
    `guide` is the estimate so far.
    """
    k, locality, ridge, noise, max_gain, trust, focus, window = settings
    side, scale = len(window), len(window) // CORE
    strip = np.zeros((2, side, guide.shape[1]), np.float32)
    Z, patches = np.empty((len(ROWS), k), np.float32), np.empty((k, side * side), np.uint8)
    y, w = np.empty((CONTEXT, CONTEXT), np.float32), np.empty(k, np.float32)
    gains, means, starts = np.empty(k, np.float32), np.empty(k, np.float32), np.empty(k, np.uint64)
    for left in lefts:
        level = np.float32(0)
        for i, j in np.ndindex(CORE, CORE):
            level += focus[i, j] * lr[top + i + 1, left + j + 1]
        for i, j in np.ndindex(CONTEXT, CONTEXT):
            y[i, j] = lr[top + i, left + j] - level

        distances, all_gains, all_means = _match(bank, top, left, y, focus, noise, max_gain)
        chosen = smallest(distances, k, 0.0)
        for m in range(k):
            gains[m], means[m] = all_gains[chosen[m]], all_means[chosen[m]]
            starts[m] = corners[chosen[m]]
        for i in range(len(Z)):
            values = bank[top + ROWS[i], left + COLS[i]]
            for m in range(k):
                Z[i, m] = gains[m] * (values[chosen[m]] - means[m])
        _cut(faces, starts, scale * (top * faces.shape[2] + left), side, patches)

        total = spread = 0.0
        earlier = guide[scale * top :, scale * left :][:side, :side].copy().reshape(-1)
        for m in range(k):
            distance = (1 - trust) * distances[chosen[m]]
            if trust:
                distance += trust * _disagreement(patches[m], gains[m], earlier, window.reshape(-1))
            w[m] = np.float32(TINY / distance) ** np.float32(locality)
            total += w[m]
            spread += w[m] * distances[chosen[m]]
        for m in range(k):
            w[m] /= total
        x = _ridge_weights(Z, y, w, ridge * spread / total, noise)

        patch = np.zeros(side * side, np.float32)
        for m in range(k):
            level -= x[m] * gains[m] * means[m]
            weight = np.float32(x[m] * gains[m] / 255)
            for i in range(side * side):
                patch[i] += weight * np.float32(patches[m, i])
        for i, j in np.ndindex(side, side):
            strip[0, i, scale * left + j] += window[i, j] * (level + patch[i * side + j])
            strip[1, i, scale * left + j] += window[i, j]
    return strip
