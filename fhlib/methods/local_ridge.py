"""Detail regression's inner loop: one small ridge regression for each patch of one face.

Every patch is 6x6 LR pixels. Its central 4x4 choose the neighbours and are rebuilt in HR;
the ring around them is context for the regression.
"""

import numpy as np
from numpy.typing import NDArray

from fhlib.compiled import kernel

Floats = NDArray[np.float32]
Indices = NDArray[np.uint64]  # unsigned, so that Numba need not test for negative indices

CONTEXT, CORE, STRIDE = 6, 4, 2
FLAT = np.float32(1e-5)  # a patch with less variance than this has no contrast to match
TINY = np.float32(1e-7)


def bell(size: int, sigma: float) -> Floats:
    """A size x size Gaussian window that sums to one."""
    side = np.exp(-0.5 * ((np.arange(size) - (size - 1) / 2) / sigma) ** 2)
    return (np.outer(side, side) / side.sum() ** 2).astype(np.float32)


FOCUS = bell(CORE, 0.85)
#: The ridge grows with the distance from the centre, so the context has only a faint say.
PENALTY = (bell(CONTEXT, 0.85).max() / bell(CONTEXT, 0.85)).ravel()


@kernel(fastmath=True)
def _match(bank: Floats, top: int, left: int, y: Floats, noise: float, limit: float) -> Floats:
    """Rows 0, 1, 2: each candidate's distance from y, its gain and its mean.

    y has mean 0. The gain, between 1 / limit and limit, gives a candidate y's contrast.
    """
    zero, one, most = np.float32(0), np.float32(1), np.float32(limit)
    weighted, energy = np.empty((CORE, CORE), np.float32), zero
    for i in range(CORE):
        for j in range(CORE):
            weighted[i, j] = FOCUS[i, j] * y[i + 1, j + 1]
            energy += weighted[i, j] * y[i + 1, j + 1]
    signal = np.float32(max(energy - noise, 0) + FLAT)
    found = np.empty((3, bank.shape[2]), np.float32)
    row, col = np.uint64(top + 1), np.uint64(left + 1)
    for m in range(bank.shape[2]):
        origin = bank[row, col, m]  # measuring from one of its pixels saves float32's digits
        mean = square = product = zero
        for i in range(CORE):
            for j in range(CORE):
                value = bank[row + np.uint64(i), col + np.uint64(j), m] - origin
                mean += FOCUS[i, j] * value
                square += FOCUS[i, j] * value * value
                product += weighted[i, j] * value
        variance = max(square - mean * mean, zero)
        gain = min(max(np.sqrt(signal / (variance + FLAT)), one / most), most)
        found[0, m] = max(energy + gain * (gain * variance - product - product), zero) + TINY
        found[1, m], found[2, m] = gain, origin + mean
    return found


@kernel()
def _nearest(distances: Floats, k: int) -> Indices:
    """The k smallest, ties by index. Bisecting on a radius is ten times faster than sorting."""
    low, high, inside = np.float32(TINY / 2), np.float32(1e3), 0
    for _ in range(30):
        radius, count = np.sqrt(low * high), np.int32(0)
        for m in range(len(distances)):
            count = np.int32(count + np.int32(distances[m] < radius))
        if count > k:
            high = radius
        else:
            low, inside = radius, count
        if inside == k:
            high = low
            break
    chosen, n, spare = np.empty(k, np.uint64), 0, k - inside
    for m in range(len(distances)):
        if distances[m] <= high and (distances[m] < low or spare > 0):
            spare -= distances[m] >= low
            chosen[n] = m
            n += 1
    return chosen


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
        misfit[i] = y[i // CONTEXT, i % CONTEXT] - centre
    C = (Z @ Z.T).astype(np.float64)
    for i in range(size):
        C[i, i] += ridge * PENALTY[i] + noise + 1e-6 * C[i, i]  # the last covers rounding
    for i in range(size):  # Gaussian elimination: C is positive definite, so it needs no pivots
        for j in range(i + 1, size):
            factor = C[i, j] / C[i, i]
            misfit[j] -= factor * misfit[i]
            for n in range(size):
                C[j, n] -= factor * C[i, n]
    x = w.copy()
    for i in range(size - 1, -1, -1):
        for j in range(i + 1, size):
            misfit[i] -= C[i, j] * misfit[j]
        misfit[i] /= C[i, i]
        for m in range(k):
            x[m] += np.float32(misfit[i]) * root[m] * Z[i, m]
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
        error = np.float32(gain) * np.float32(patch[i]) - guide[i]
        mean += window[i] * error
        square += window[i] * error * error
    return max(square - mean * mean, 0)


@kernel(fastmath=True)
def rebuild_row(
    bank: Floats,
    faces: NDArray[np.uint8],
    corners: Indices,
    lr: Floats,
    top: int,
    lefts: NDArray[np.int64],
    guides: Floats,
    window: Floats,
    k: int,
    locality: float,
    ridge: float,
    noise: float,
    limit: float,
    trust: float,
) -> Floats:
    """The flattened HR patch for each LR patch whose corner is (top, left), left in `lefts`.

    `bank` (height, width, M) holds the LR candidates. Candidate m in HR starts at the flat index
    `corners[m]` of `faces`. `noise` is a variance. `guides` holds an earlier estimate of the
    patches, and `trust` is its share in the distances.
    """
    side = len(window)
    scale = side // CORE
    result = np.empty((len(lefts), side * side), np.float32)
    Z, patches = np.empty((CONTEXT**2, k), np.float32), np.empty((k, side * side), np.uint8)
    y, w = np.empty((CONTEXT, CONTEXT), np.float32), np.empty(k, np.float32)
    gains, means, starts = np.empty(k, np.float32), np.empty(k, np.float32), np.empty(k, np.uint64)
    for p, left in enumerate(lefts):
        level = np.float32(0)
        for i in range(CORE):
            for j in range(CORE):
                level += FOCUS[i, j] * lr[top + i + 1, left + j + 1]
        for i in range(CONTEXT):
            for j in range(CONTEXT):
                y[i, j] = lr[top + i, left + j] - level

        found = _match(bank, top, left, y, noise, limit)
        chosen = _nearest(found[0], k)
        for m in range(k):
            gains[m], means[m] = found[1, chosen[m]], found[2, chosen[m]]
            starts[m] = corners[chosen[m]]
        for i in range(CONTEXT**2):
            values = bank[top + i // CONTEXT, left + i % CONTEXT]
            for m in range(k):
                Z[i, m] = gains[m] * (values[chosen[m]] - means[m])
        _cut(faces, starts, scale * (top * faces.shape[2] + left), side, patches)

        total = spread = 0.0
        flat_window, guide = window.reshape(-1), guides[p]
        for m in range(k):
            distance = (1 - trust) * found[0, chosen[m]]
            if trust:
                distance += trust * _disagreement(patches[m], gains[m] / 255, guide, flat_window)
            w[m] = (TINY / distance) ** locality
            total += w[m]
            spread += w[m] * found[0, chosen[m]]
        for m in range(k):
            w[m] /= total
        x = _ridge_weights(Z, y, w, ridge * spread / total, noise)

        patch = result[p]
        patch[:] = 0
        for m in range(k):
            level -= x[m] * gains[m] * means[m]
            weight = np.float32(x[m] * gains[m] / 255)
            for i in range(side * side):
                patch[i] += weight * np.float32(patches[m, i])
        for i in range(side * side):
            patch[i] += level
    return result
