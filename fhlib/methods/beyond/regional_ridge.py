"""The frontalizer's two regressions: one for each region of the face, and one shared by all rows.

Both read maps: arrays (n, ..., height, width) that cover the face, at any resolution.
"""

from collections.abc import Sequence

import numpy as np

from fhlib.checks import Array

REGIONS = (11, 5)
REACH = (0.075, 0.15)  # of the face's height and width: turning moves things across, not down
SYMMETRY = 0.5  # how much a region also listens to its mirror image


class RegionalRidge:
    """Ridge regression whose penalty spares the features near a region.

    With centred training features F, a weight w_i for each pair, and feature j's prior variance
    v_j in this region, a query f gives training target i the weight

        x_i = w_i [1 / n + F_i (F' diag(w) F + ridge diag(1 / v))^-1 f].

    Each map's variances add up to its share, were its values of variance 1.
    """

    def __init__(
        self, maps: Sequence[Array], shares: Sequence[float], w: Array, ridge: float, local: bool
    ) -> None:
        self.w = w / w.mean()
        features = _flatten(maps)
        self.mean = self.w @ features / len(features)
        self.features = features - self.mean
        gram = self.features.T * self.w @ self.features
        scales = np.divide(shares, [each.var(axis=0).mean() + 1e-8 for each in maps])
        self.grid = REGIONS if local else (1, 1)
        self.regions = []
        for row, col in np.ndindex(self.grid):
            centre = row / (REGIONS[0] - 1), col / (REGIONS[1] - 1)
            near = [nearness(m.shape[1:], *centre) if local else np.ones(m[0].size) for m in maps]
            prior = np.concatenate([s * v / v.sum() for s, v in zip(scales, near, strict=True)])
            used = np.flatnonzero(prior)
            inverse = np.linalg.inv(gram[np.ix_(used, used)] + np.diag(ridge / prior[used]))
            self.regions.append((used, inverse))

    def weights(self, maps: Sequence[Array]) -> Array:
        """x for one face's maps: (region rows, region columns, n)."""
        query = _flatten(maps)[0] - self.mean
        solved = np.zeros((len(self.regions), len(query)))
        for row, (used, inverse) in zip(solved, self.regions, strict=True):
            row[used] = inverse @ query[used]
        return (self.w * (1 / len(self.w) + solved @ self.features.T)).reshape(*self.grid, -1)


def blend(weights: Array, targets: Array) -> Array:
    """The weighted sum of the targets, with weights interpolated between the regions' centres."""
    rows, columns = map(_tents, targets.shape[-2:], weights.shape[:2])
    by_region = np.tensordot(weights.astype(targets.dtype), targets, 1)
    return np.einsum("ij...yx,iy,jx->...yx", by_region, rows, columns)


def nearness(shape: tuple[int, ...], row: float, col: float) -> Array:
    """How near each value of a map is to (row, col), given as fractions, or to its mirror image."""
    y, x = ((np.arange(length) + 0.5) / length for length in shape[-2:])
    down, across, mirrored = (
        np.exp(-0.5 * (offset / reach) ** 2)
        for offset, reach in ((y - row, REACH[0]), (x - col, REACH[1]), (1 - x - col, REACH[1]))
    )
    near = np.outer(down, across + SYMMETRY * mirrored)
    return np.broadcast_to(near * (near > 0.02 * near.max()), shape).ravel()


class RowMap:
    """One matrix that takes each row of a turned face, with its two neighbours, to the frontal row.

    It is Gao's yQ, but as wide as the face, learned, and not orthogonal. Every row of every pair
    is an example, so it can carry over a mark that no training face has in that place.
    """

    def __init__(self, turned: Array, frontal: Array) -> None:
        self.mean = turned.mean(axis=0)
        X, Y = self._with_neighbours(turned), _rows(frontal - frontal.mean(axis=0))
        self.matrix = ridge_regression(X.reshape(-1, X.shape[-1]), Y.reshape(-1, Y.shape[-1]), 0.1)

    def __call__(self, turned: Array) -> Array:
        """How each frontal map differs from the mean one."""
        rows = self._with_neighbours(turned) @ self.matrix
        return np.moveaxis(rows.reshape(np.moveaxis(turned, -2, 1).shape), 1, -2)

    def _with_neighbours(self, maps: Array) -> Array:
        rows = np.pad(_rows(maps - self.mean), ((0, 0), (1, 1), (0, 0)), "edge")
        return np.concatenate([rows[:, :-2], rows[:, 1:-1], rows[:, 2:]], axis=2)


def ridge_regression(X: Array, Y: Array, strength: float) -> Array:
    """The B that minimises |XB - Y|^2 + ridge |B|^2, with ridge = strength * mean diag(X'X)."""
    gram = X.T @ X
    ridge = strength * np.trace(gram) / len(gram) + 1e-12
    return np.linalg.solve(gram + ridge * np.eye(len(gram)), X.T @ Y)


def _rows(maps: Array) -> Array:
    return np.moveaxis(maps, -2, 1).reshape(len(maps), maps.shape[-2], -1)


def _flatten(maps: Sequence[Array]) -> Array:
    return np.hstack([each.reshape(len(each), -1) for each in maps])


def _tents(length: int, count: int) -> Array:
    """(count, length): linear interpolation between `count` points that span an axis."""
    position = (np.arange(length) + 0.5) / length * (count - 1)
    return np.maximum(1 - np.abs(position - np.arange(count)[:, None]), 0)
