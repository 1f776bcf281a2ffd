"""One ridge regression for each region of the face, each listening to the features near it."""

import numpy as np

from fhlib.checks import Array

C = dict(Gy=11, Gx=5, sy=0.075, sx=0.15, sym=0.3, side=0.1, cut=0.02)


class RegionalRidge:
    def __init__(self, maps: list, shares: tuple, flip: Array, ridge: float, local: bool) -> None:
        self.grid = (C["Gy"], C["Gx"]) if local else (2, 2)
        features = _flatten(maps, flip)
        self.mean = features.mean(axis=0)
        self.features = features - self.mean
        gram = self.features.T @ self.features
        scales = [s / (m.var(axis=0).mean() + 1e-8) for s, m in zip(shares, maps, strict=True)]
        self.regions = []
        for row in np.linspace(0, 1, self.grid[0]):
            for col in np.linspace(0, 1, self.grid[1]):
                nears = [
                    _nearness(m.shape[1:], row, col, local and n < 3) for n, m in enumerate(maps)
                ]
                prior = np.concatenate(
                    [*(s * near for s, near in zip(scales, nears, strict=True)), [4 * C["side"]]]
                )
                used = np.flatnonzero(prior)
                inverse = np.linalg.inv(gram[np.ix_(used, used)] + np.diag(ridge / prior[used]))
                self.regions.append((used, inverse))

    def weights(self, maps: list, flip: Array) -> Array:
        query = _flatten(maps, flip)[0] - self.mean
        solved = np.zeros((len(self.regions), len(query)))
        for row, (used, inverse) in zip(solved, self.regions, strict=True):
            row[used] = inverse @ query[used]
        return (1 / len(self.features) + solved @ self.features.T).reshape(*self.grid, -1)

    def blend(self, weights: Array, targets: Array) -> Array:
        rows, cols = (_tents(n, g) for n, g in zip(targets.shape[-2:], self.grid, strict=True))
        each = np.tensordot(weights.astype(targets.dtype), targets, 1)
        return np.einsum("ij...yx,iy,jx->...yx", each, rows, cols)


def _flatten(maps: list, flip: Array) -> Array:
    return np.hstack([m.reshape(len(m), -1) for m in (*maps, flip)])


def _nearness(shape: tuple, row: float, col: float, local: bool) -> Array:
    y, x = ((np.arange(n) + 0.5) / n for n in shape[-2:])
    near = np.outer(
        np.exp(-0.5 * ((y - row) / C["sy"]) ** 2),
        np.exp(-0.5 * ((x - col) / C["sx"]) ** 2)
        + C["sym"] * np.exp(-0.5 * ((1 - x - col) / C["sx"]) ** 2),
    )
    near = np.broadcast_to(near * (near > C["cut"] * near.max()) if local else 1.0, shape).ravel()
    return near / near.sum()


def _tents(length: int, count: int) -> Array:
    return np.maximum(
        1 - np.abs((np.arange(length) + 0.5) / length * (count - 1) - np.arange(count)[:, None]), 0
    )
