"""LcR on the nearest context patches, with and without reproducing learning (Jiang et al., 2018).

A face is its bicubic enlargement plus a detail image. The weights are found on patches of the
enlargements, and given to the same patches of the details.
"""

from typing import ClassVar

import numpy as np
from scipy.linalg.lapack import dposv

from fhlib.checks import Array, require_count, require_number
from fhlib.imaging.patches import PatchGrid
from fhlib.kernels.tlcr import scaled_differences, weighted_sum
from fhlib.methods.base import Hallucinator
from fhlib.methods.rivals.context_patches import Context, Examples, Query
from fhlib.threads import map_threads


class TLcR(Hallucinator):
    """Thresholded locality-constrained representation with context patches.

    The candidates at a position are every training face's patch there, and at up to `shifts`
    steps of half an LR pixel each way. The `k` nearest get LcR's weights, with locality `tau`.
    """

    tuning_grid: ClassVar = {"tau": (0.01, 0.04, 0.15, 1.0, 10.0)}
    live_parameters: ClassVar[tuple[str, ...]] = ("tau", "k")

    def __init__(
        self,
        tau: float = 0.04,
        k: int = 500,
        shifts: int = 2,
        patch_size: int = 3,
        overlap: int = 1,
    ) -> None:
        self.tau = tau
        self.k = k
        self.shifts = shifts
        self.patch_size = patch_size
        self.overlap = overlap

    def _check_parameters(self) -> None:
        require_number("tau", self.tau)
        require_count("k", self.k)
        require_count("shifts", self.shifts, least=0)

    def _fit(self, lr: Array, hr: Array) -> None:
        grid = PatchGrid(self.lr_shape_, self.patch_size, self.overlap)
        self.context_ = Context(grid, self.scale_, self.shifts)
        self.training_ = self.context_.examples(lr, hr)

    def _predict(self, lr: Array) -> Array:
        return np.stack([self._hallucinate(face, rounds=0) for face in lr])

    def _hallucinate(self, face: Array, rounds: int) -> Array:
        context, grid = self.context_, self.context_.grid
        enlarged = context.enlarge(face)
        patches = grid.cut(enlarged).reshape(-1, grid.size, grid.size)
        patches = patches - patches.mean(axis=(1, 2), keepdims=True)
        queries = [Query(*pair) for pair in zip(context.positions, patches, strict=True)]
        rows = [queries[i : i + grid.shape[1]] for i in range(0, len(queries), grid.shape[1])]

        def estimate(own: Examples | None) -> Array:
            details = map_threads(lambda row: [self._detail(query, own) for query in row], rows)
            return enlarged + grid.merge(np.array(details))

        result = estimate(None)[None]
        for _ in range(rounds):
            result = estimate(context.examples(self.degradation_.apply(result), result))[None]
        return result[0]

    def _detail(self, query: Query, own: Examples | None) -> Array:
        shifts, faces = query.nearest(self.k, self.training_, own)
        corners, costs = query.position.corners[shifts], query.position.costs[shifts]
        training, extra, patch = self.training_, own or self.training_, query.patch
        Z, s = scaled_differences(
            training.enlarged, extra.enlarged, faces, corners, costs, patch, float(self.tau)
        )
        # `sum_to_one_weights` in symmetric form, at half its cost: w ~ s (I + Z Z')^-1 s.
        if len(Z) <= Z.shape[1]:
            v = s * _solve_plus_identity(Z @ Z.T, s)
        else:
            v = s * (s - Z @ _solve_plus_identity(Z.T @ Z, s @ Z))
        return weighted_sum(training.detail, extra.detail, faces, corners, v / v.sum(), len(patch))


class TLcRRL(TLcR):
    """TLcR with reproducing learning.

    In each of `rounds` more passes, the latest estimate and its degraded copy join the training
    set as one extra pair.
    """

    label = "TLcR-RL"
    needs_degradation = True
    live_parameters = ("tau", "k", "rounds")
    trusts_degradation = True

    def __init__(
        self,
        tau: float = 0.04,
        k: int = 500,
        shifts: int = 2,
        patch_size: int = 3,
        overlap: int = 1,
        rounds: int = 5,
    ) -> None:
        super().__init__(tau, k, shifts, patch_size, overlap)
        self.rounds = rounds

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_count("rounds", self.rounds, least=0)

    def _predict(self, lr: Array) -> Array:
        return np.stack([self._hallucinate(face, self.rounds) for face in lr])


def _solve_plus_identity(gram: Array, right_side: Array) -> Array:
    gram.flat[:: len(gram) + 1] += 1
    return dposv(gram.T, right_side, lower=True, overwrite_a=True)[1]
