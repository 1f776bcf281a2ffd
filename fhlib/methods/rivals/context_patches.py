"""TLcR's candidates: patches at and around each position, and the search for the nearest.

A candidate's feature is its enlarged patch less its mean, followed by the cost of its shift.
"""

import math
from typing import NamedTuple

import numpy as np

from fhlib.checks import Array, Indices
from fhlib.imaging.degradation import enlargement_matrix, interpolate
from fhlib.imaging.patches import PatchGrid
from fhlib.kernels.selection import smallest

SHIFT_COST = 10 / 255  # per HR pixel; the authors' 10 presumes grey levels of 0..255
TIE = 1e-11  # squared distances this close differ by rounding alone


class Span(NamedTuple):
    """One patch and its shifted copies, along one axis."""

    start: int
    shifts: Indices
    #: The LR pixels that they depend on, and the rows of the enlargement that give each copy.
    lr_pixels: slice
    enlargement: Array


class Examples(NamedTuple):
    """Faces ready for the search. `lr` and `energy` have the face on their last axis."""

    lr: Array
    enlarged: Array
    detail: Array
    #: |patch - its mean|^2, by the patch's top and left in units of the stride.
    energy: Array


class Position:
    """The candidates of one patch. Their order settles ties: no shift, then by dy, then by dx."""

    def __init__(self, rows: Span, cols: Span, stride: int) -> None:
        self.rows, self.cols = rows, cols
        dy, dx = (d.ravel() for d in np.meshgrid(rows.shifts, cols.shifts, indexing="ij"))
        self.order = np.argsort((dy != 0) | (dx != 0), kind="stable")
        dy, dx = dy[self.order], dx[self.order]
        self.corners = np.column_stack([rows.start + dy, cols.start + dx])
        self.costs = SHIFT_COST * np.abs(np.column_stack([dy, dx]))
        self.squared_costs = (self.costs**2).sum(axis=1, keepdims=True)
        self.cells = tuple(self.corners.T // stride)


class Context:
    """The HR patch grid, with up to `shifts` steps of half an LR pixel around each patch."""

    def __init__(self, lr_grid: PatchGrid, scale: int, shifts: int) -> None:
        self.grid, self.scale = lr_grid.scaled(scale), scale
        step = max(scale // 2, 1)
        self.stride = math.gcd(step, scale)
        steps = step * np.arange(-shifts, shifts + 1)
        height, width = lr_grid.image_shape
        rows = self._spans(self.grid.tops, height, steps)
        cols = self._spans(self.grid.lefts, width, steps)
        self.positions = [Position(row, col, self.stride) for row in rows for col in cols]

    def enlarge(self, lr: Array) -> Array:
        """Bicubic on the centred grid, as the authors have it, whatever the degradation."""
        return interpolate(lr, self.scale, (self.scale - 1) / 2)

    def examples(self, lr: Array, hr: Array) -> Examples:
        """Prepare stacks of LR and HR faces."""
        size, enlarged = self.grid.size, self.enlarge(lr)
        every = PatchGrid(self.grid.image_shape, size, size - self.stride)
        down, across = every.membership(0).T, every.membership(1)
        energy = down @ enlarged**2 @ across - (down @ enlarged @ across / size) ** 2
        lr, energy = (np.moveaxis(stack, 0, -1).copy() for stack in (lr, energy))
        return Examples(lr, enlarged, np.subtract(hr, enlarged, order="C"), energy)

    def _spans(self, starts: Indices, lr_length: int, steps: Indices) -> list[Span]:
        matrix = enlargement_matrix(lr_length, self.scale, (self.scale - 1) / 2)
        spans = []
        for start in starts:
            shifts = steps[(start + steps >= 0) & (start + steps + self.grid.size <= len(matrix))]
            rows = matrix[start + shifts[:, None] + np.arange(self.grid.size)]
            used = np.flatnonzero(rows.any(axis=(0, 1)))
            lr_pixels = slice(used[0], used[-1] + 1)
            spans.append(Span(start, shifts, lr_pixels, rows[:, :, lr_pixels].copy()))
        return spans


class Query:
    """An input patch of zero mean. It searches the training set once, however many rounds ask."""

    def __init__(self, position: Position, patch: Array) -> None:
        self.position, self.patch = position, patch
        self.shortlist: tuple[Indices, Indices, Array] | None = None
        # Enlarging is linear, so <E l, patch> = <l, E' patch>. With the patch reduced once,
        # the inner products are taken on the LR faces, which are scale^2 times smaller.
        reduced = (position.rows.enlargement.mT @ patch)[:, None] @ position.cols.enlargement
        self.filters = -2 * reduced.reshape(len(position.order), -1)[position.order]

    def nearest(self, k: int, training: Examples, own: Examples | None) -> tuple[Indices, Indices]:
        """The shift and the face of the k nearest candidates. `own` counts as one more face."""
        n_faces, n_shifts = len(training.enlarged), len(self.filters)
        if self.shortlist is None:
            distances = self._distances(training)
            chosen = _smallest(distances, k)
            self.shortlist = chosen // n_faces, chosen % n_faces, distances[chosen]
        shifts, faces, distances = self.shortlist
        if own is not None:
            shifts = np.append(shifts, np.arange(n_shifts))
            faces = np.append(faces, np.full(n_shifts, n_faces))
            order = np.argsort(shifts, kind="stable")
            chosen = order[_smallest(np.append(distances, self._distances(own))[order], k)]
            shifts, faces = shifts[chosen], faces[chosen]
        # Face by face, the patches are near each other in memory.
        faces, shifts = np.divmod(np.sort(faces * n_shifts + shifts), n_shifts)
        return shifts, faces

    def _distances(self, examples: Examples) -> Array:
        """Squared distances less |patch|^2, shift by shift and then face by face."""
        position = self.position
        windows = examples.lr[position.rows.lr_pixels, position.cols.lr_pixels]
        distances = self.filters @ windows.reshape(self.filters.shape[1], -1)
        distances += examples.energy[position.cells]
        distances += position.squared_costs
        return distances.ravel()


def _smallest(values: Array, k: int) -> Indices:
    return smallest(values, min(k, len(values)), TIE).view(np.intp)
