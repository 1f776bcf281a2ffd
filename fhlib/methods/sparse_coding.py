"""The sparsest weights that fit within a tolerance, found exactly by the lasso's homotopy."""

import numpy as np
from numpy.typing import ArrayLike

from fhlib.checks import Array, require_number
from fhlib.compiled import kernel
from fhlib.methods.active_set import (
    add_rows,
    close_gap,
    dot,
    extend,
    remove,
    solve_lower,
    solve_upper,
)
from fhlib.threads import map_threads

# Below this share of its starting value, the penalty is rounding error: the path has ended.
PATH_END = 1e-12
# An atom whose correlation falls as fast as the penalty, to within this, never catches up.
PARALLEL = 1e-9


def basis_pursuit(atoms: ArrayLike, target: ArrayLike, eps: float) -> Array:
    """Minimise |w|_1 subject to |target - w @ atoms|^2 <= eps (Gao, eq. 2).

    `atoms` is (N, k). One target (k,) gives weights (N,); a stack (m, k) gives (m, N), faster
    than m calls. If no weights fit that well, the result is the least-squares fit of least |w|_1.
    """
    require_number("eps", eps)
    atoms, target = np.asarray(atoms, dtype=np.float64), np.asarray(target, dtype=np.float64)
    if atoms.ndim != 2 or target.ndim not in (1, 2) or target.shape[-1] != atoms.shape[1]:
        raise ValueError(
            f"atoms have shape {atoms.shape} and target {target.shape}; pass (N, k) and (k,)"
        )
    if not (np.isfinite(atoms).all() and np.isfinite(target).all()):
        raise ValueError("atoms or target hold NaN or infinity; replace those entries")
    columns, targets = atoms.T, np.atleast_2d(target)
    budgets = np.full(len(targets), float(eps))
    if len(columns) > len(atoms):
        # Work inside the atoms' span. What lies outside it uses up part of the tolerance.
        basis, columns = np.linalg.qr(columns)
        budgets -= np.sum((targets - targets @ basis @ basis.T) ** 2, axis=1)
        targets = targets @ basis
    columns, targets = np.array(columns, order="C"), np.array(targets, order="C")
    problems = zip(targets, budgets, strict=True)
    weights = map_threads(lambda problem: homotopy(columns, *problem, 0.0), problems)
    return np.reshape(weights, (*target.shape[:-1], len(atoms)))


@kernel()
def homotopy(columns: Array, target: Array, eps: float, least_penalty: float) -> Array:
    """`basis_pursuit` without its checks, for atoms that are the columns of a (k, N) matrix.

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
