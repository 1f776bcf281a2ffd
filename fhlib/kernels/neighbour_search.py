"""Exact nearest neighbours, without measuring most of the distances.

Projecting can only shorten a distance. So a point that is already too far in the leading principal
components is skipped, and so is a whole leaf of points whose bounding box is too far.
"""

import numpy as np
from numpy.typing import NDArray

from fhlib.checks import Array, Indices
from fhlib.compiled import kernel
from fhlib.threads import map_threads

Singles = NDArray[np.float32]

LEAF_SIZE = 128
SHARE_OF_VARIANCE = 0.95
SAMPLE_SIZE = 2000  # for the principal components: any orthonormal basis is exact, if slower
SLACK = 1e-5  # covers single precision's rounding, relative to the data's size


class NeighbourSearch:
    """An index of `points` (n, features). It keeps the array, and does not copy it."""

    def __init__(self, points: Array) -> None:
        self.points = points
        sample = points[np.random.default_rng(0).permutation(len(points))[:SAMPLE_SIZE]]
        sample -= sample.mean(axis=0)
        variances, axes = np.linalg.eigh(sample.T @ sample)
        n_minor = np.count_nonzero(variances.cumsum() < (1 - SHARE_OF_VARIANCE) * variances.sum())
        self.basis = axes[:, n_minor:].copy()
        projected = (points @ self.basis).astype(np.float32)
        self.members = _split_into_leaves(projected)
        # Points and leaves lie along the last axis, so that the loops over them vectorise.
        self.leaves = projected[self.members].mT.copy()
        self.low, self.high = self.leaves.min(axis=2).T.copy(), self.leaves.max(axis=2).T.copy()

    def nearest(self, queries: Array, k: int) -> tuple[Indices, Array]:
        """Each query's k nearest points and their distances, nearest first; ties go by index."""
        k = min(k, len(self.points))
        found = np.full((len(queries), k), len(self.points))
        squared = np.full((len(queries), k), np.inf)
        projected = (queries @ self.basis).astype(np.float32)
        index = self.points, self.members, self.leaves, self.low, self.high

        def search(part: slice) -> None:
            _search(*index, queries[part], projected[part], found[part], squared[part])

        map_threads(search, (slice(start, start + 64) for start in range(0, len(queries), 64)))
        return found, np.sqrt(squared)


def _split_into_leaves(points: Singles) -> Indices:
    """Halve the points along their widest axis, again and again: (leaves, LEAF_SIZE) indices.

    Spare places in the last leaf hold -1.
    """
    members = np.full((-(-len(points) // LEAF_SIZE), LEAF_SIZE), -1)
    pending = [members.ravel()[: len(points)]]
    pending[0][:] = np.arange(len(points))
    while pending:
        group = pending.pop()
        if len(group) > LEAF_SIZE:
            widest = points[group[:: len(group) // 32]].var(axis=0).argmax()
            middle = LEAF_SIZE * max(len(group) // LEAF_SIZE // 2, 1)
            group[:] = group[np.argpartition(points[group, widest], middle)]
            pending += [group[:middle], group[middle:]]
    return members


@kernel(fastmath={"reassoc", "contract", "nsz"})
def _search(
    points: Array,
    members: Indices,
    leaves: Singles,
    low: Singles,
    high: Singles,
    queries: Array,
    projected: Singles,
    found: Indices,
    squared: Array,
) -> None:
    zero = np.float32(0)
    to_leaf, to_point = np.empty(len(leaves), np.float32), np.empty(LEAF_SIZE, np.float32)
    for q in range(len(queries)):
        to_leaf[:] = 0
        slack, limit = 0.0, np.inf
        for axis, value in enumerate(projected[q]):
            slack += SLACK * abs(value)
            for leaf in range(len(leaves)):
                gap = max(low[axis, leaf] - value, value - high[axis, leaf], zero)
                to_leaf[leaf] += gap * gap
        closest = int(to_leaf.argmin())
        for turn in range(len(leaves)):
            # Leaves with nearby numbers are nearby in space, so work outward from the closest.
            leaf = (closest + (turn + 1) // 2 * (1 if turn % 2 else -1)) % len(leaves)
            if to_leaf[leaf] > limit:
                continue
            to_point[:] = 0
            for axis, value in enumerate(projected[q]):
                for i in range(LEAF_SIZE):
                    gap = leaves[leaf, axis, i] - value
                    to_point[i] += gap * gap
            for i in range(LEAF_SIZE):
                if to_point[i] <= limit and members[leaf, i] >= 0:
                    point, distance = members[leaf, i], 0.0
                    for j in range(points.shape[1]):
                        distance += (points[point, j] - queries[q, j]) ** 2
                    _insert(found[q], squared[q], point, distance)
                    limit = ((1 + SLACK) * np.sqrt(squared[q, -1]) + slack) ** 2


@kernel()
def _insert(found: Indices, squared: Array, point: int, distance: float) -> None:
    """Keep the list sorted by distance, then by index."""
    for place in range(len(found) - 1, -1, -1):
        if distance > squared[place] or (distance == squared[place] and point > found[place]):
            return
        if place + 1 < len(found):
            found[place + 1], squared[place + 1] = found[place], squared[place]
        found[place], squared[place] = point, distance
