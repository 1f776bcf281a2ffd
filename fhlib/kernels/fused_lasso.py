"""The fused lasso, solved exactly.

Slice any weight vector into horizontal layers: each is a run of neighbouring atoms with one sign,
and the penalty is the sum of the layers' own penalties. So the fused lasso is a non-negative
lasso whose atoms are all the signed runs. There are N^2 of them, but few are used, and one pass
finds the most useful newcomer. The steps are Goldfarb and Idnani's (1983) active-set method.
"""

import numpy as np
from numpy.typing import NDArray

from fhlib.checks import Array
from fhlib.compiled import kernel
from fhlib.kernels.active_set import close_gap, extend, remove
from fhlib.kernels.small_matrices import add_rows, dot

# A gain below this share of the first one is rounding error.
TOLERANCE = 1e-11


@kernel()
def fused_lasso(
    columns: Array, order: NDArray[np.intp], target: Array, sparsity: float, smoothness: float
) -> Array:
    """Minimise |target - columns @ w|^2 / 2 + sparsity |w|_1 + smoothness |diff(w[order])|_1."""
    k, n_atoms = columns.shape
    room = min(k, n_atoms) + 2
    chosen, factor = np.zeros((room, k)), np.zeros((room, room))
    runs = np.zeros((room, 4))  # each chosen run's start, stop, sign and height
    shares, rest, residual = np.zeros(room), np.zeros(k), target.copy()
    correlations, negligible, n = np.zeros(n_atoms), 0.0, 0

    for _ in range(1000 * room):
        correlations[:] = 0.0
        add_rows(correlations, 1.0, residual, columns)
        gain, start, stop, sign = _best_run(correlations, order, sparsity, smoothness)
        negligible = max(negligible, TOLERANCE * gain)
        if gain <= negligible:
            return _stack_runs(runs[:n], order)
        runs[n, 0], runs[n, 1], runs[n, 2], runs[n, 3] = start, stop, sign, 0.0
        chosen[n] = 0.0
        for atom in order[start:stop]:
            for j in range(k):
                chosen[n, j] += sign * columns[j, atom]

        # Raise the newcomer while the other runs adjust to stay optimal, until its gain is spent.
        # A run whose height reaches 0 on the way leaves the set.
        while True:
            independent = extend(chosen, factor, n, shares, rest)
            curvature = dot(rest, rest)
            step, leaver = gain / curvature if independent else np.inf, -1
            for i in range(n):
                if shares[i] > 0 and runs[i, 3] < step * shares[i]:
                    step, leaver = runs[i, 3] / shares[i], i
            if step == np.inf:  # only rounding error can make a gain look free
                return _stack_runs(runs[: n + 1], order)
            for i in range(n):
                runs[i, 3] -= step * shares[i]
            for j in range(k):
                residual[j] -= step * rest[j]
            runs[n, 3] += step
            gain -= step * curvature
            if leaver < 0:
                n += 1
                break
            remove(chosen, factor, n + 1, leaver)
            close_gap(runs, n + 1, leaver)
            n -= 1
    raise RuntimeError("the fused lasso is going in circles; raise its sparsity weight")


@kernel()
def _best_run(
    correlations: Array, order: NDArray[np.intp], sparsity: float, smoothness: float
) -> tuple[float, int, int, float]:
    """The run whose correlation most exceeds its penalty: (gain, start, stop, sign).

    A run pays `sparsity` for each atom, and `smoothness` for each end that is not an end of the
    whole list. This is the maximum-subarray problem, and Kadane's scan solves it.
    """
    best = (0.0, 0, 0, 1.0)
    for sign in (1.0, -1.0):
        total, start = 0.0, 0
        for i in range(len(order)):
            if total < -smoothness:
                total, start = -smoothness, i
            total += sign * correlations[order[i]] - sparsity
            gain = total - smoothness if i + 1 < len(order) else total
            if gain > best[0]:
                best = (gain, start, i + 1, sign)
    return best


@kernel()
def _stack_runs(runs: Array, order: NDArray[np.intp]) -> Array:
    weights = np.zeros(len(order))
    for run in runs:
        for i in range(int(run[0]), int(run[1])):
            weights[order[i]] += run[2] * run[3]
    return weights
