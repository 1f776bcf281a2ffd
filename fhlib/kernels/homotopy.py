"""The sparsest weights that fit within a tolerance, found exactly by the lasso's homotopy."""

import numpy as np

from fhlib.checks import Array
from fhlib.compiled import kernel
from fhlib.kernels.active_set import close_gap, extend, remove, solve_lower, solve_upper
from fhlib.kernels.small_matrices import add_rows, dot

# Below this share of its starting value, the penalty is rounding error: the path has ended.
PATH_END = 1e-12
# An atom whose correlation falls as fast as the penalty, to within this, never catches up.
PARALLEL = 1e-9


@kernel()
def homotopy(columns: Array, target: Array, eps: float, least_penalty: float) -> Array:
    """Minimise |w|_1 subject to |target - columns @ w|^2 <= eps, for `columns` (k, N).

    The minimiser of |residual|^2 / 2 + penalty |w|_1 is piecewise linear in the penalty (Osborne
    et al., 2000). Follow it down from w = 0, kink by kink, until |residual|^2 has fallen to eps.
    Every atom in use has a correlation of +-penalty with the residual, and no other has more.
    The path also ends at `least_penalty`, so with eps = 0 this solves the lasso.
    """
    k, n_atoms = columns.shape
    room = min(k, n_atoms) + 1
    chosen, factor = np.zeros((room, k)), np.zeros((room, room))
    members = np.zeros((room, 2))  # each chosen atom's index and sign
    weights, barred = np.zeros(n_atoms), np.zeros(n_atoms)
    correlations, slopes = np.zeros(n_atoms), np.zeros(n_atoms)
    direction, fit_direction, residual = np.zeros(room), np.zeros(k), target.copy()
    add_rows(correlations, 1.0, residual, columns)
    penalty = 0.0
    for correlation in correlations:
        penalty = max(penalty, abs(correlation))
    path_end, n = least_penalty + PATH_END * penalty, 0

    for _ in range(100 * room + n_atoms):
        excess = dot(residual, residual) - eps
        if excess <= 0 or penalty <= path_end:
            return weights
        # How the weights, the fit and the correlations change as the penalty falls by 1.
        for i in range(n):
            direction[i] = members[i, 1]
        solve_lower(factor, direction[:n])
        solve_upper(factor, direction[:n])
        fit_direction[:], slopes[:] = 0.0, 0.0
        add_rows(fit_direction, 1.0, direction[:n], chosen)
        add_rows(slopes, 1.0, fit_direction, columns)

        # Go to the nearest event: the tolerance is met, an atom joins, or a weight reaches 0.
        step, joiner, sign, leaver = penalty - least_penalty, -1, 0.0, -1
        speed = dot(fit_direction, fit_direction)
        if penalty**2 * speed > excess:
            step = min(step, penalty - np.sqrt(penalty**2 - excess / speed))
        for atom in range(n_atoms):
            for side in (1.0, -1.0):
                gap, closing = penalty - side * correlations[atom], 1 - side * slopes[atom]
                if gap < step * closing and closing > PARALLEL and not barred[atom]:
                    step, joiner, sign = max(gap, 0.0) / closing, atom, side
        for i in range(n):
            size, closing = (
                members[i, 1] * weights[int(members[i, 0])],
                -members[i, 1] * direction[i],
            )
            if size < step * closing and closing > 0:
                step, leaver = max(size, 0.0) / closing, i
        for i in range(n):
            weights[int(members[i, 0])] += step * direction[i]
        for j in range(k):
            residual[j] -= step * fit_direction[j]
        for atom in range(n_atoms):
            correlations[atom] -= step * slopes[atom]
        penalty -= step

        if leaver >= 0:
            weights[int(members[leaver, 0])] = 0.0
            remove(chosen, factor, n, leaver)
            close_gap(members, n, leaver)
            n -= 1
            barred[:] = 0.0
            for i in range(n):
                barred[int(members[i, 0])] = 1.0
        elif joiner >= 0:
            for j in range(k):
                chosen[n, j] = columns[j, joiner]
            members[n, 0], members[n, 1], barred[joiner] = joiner, sign, 1.0
            # A copy of atoms in use adds nothing: it stays barred until one of them leaves.
            n += extend(chosen, factor, n, direction, fit_direction)
        else:
            return weights
    raise RuntimeError("the homotopy is going in circles; raise eps")


@kernel()
def lassos(columns: Array, targets: Array, penalty: float) -> Array:
    """A stack of lassos, in one call."""
    weights = np.empty((len(columns), columns.shape[2]))
    for i in range(len(columns)):
        for j, weight in enumerate(homotopy(columns[i], targets[i], 0.0, penalty)):
            weights[i, j] = weight
    return weights
