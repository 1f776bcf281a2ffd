"""Position patches with sparse weights."""

from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from fhlib.checks import Array, require_number
from fhlib.kernels.homotopy import homotopy
from fhlib.methods.position_patch import PositionPatchMethod
from fhlib.threads import map_threads


class SR(PositionPatchMethod):
    """Sparse representation (Jung et al., 2011; Gao, eq. 2).

    Minimises |w|_1 subject to |y - sum w_m a_m|^2 <= eps, exactly. The weights need not sum to
    one. Where no weights fit that well, as with few training faces, they are the least-squares
    ones. eps is on the 0..1 scale and sums over the patch, so larger patches call for more.
    """

    tuning_grid: ClassVar = {"eps": (1e-5, 1e-4, 1e-3, 3e-3, 1e-2, 3e-2)}
    live_parameters = ("eps",)

    def __init__(self, eps: float = 1e-4, patch_size: int = 3, overlap: int = 1) -> None:
        self.eps = eps
        self.patch_size = patch_size
        self.overlap = overlap

    def _check_parameters(self) -> None:
        require_number("eps", self.eps)

    def _solve(self, atoms: Array, patches: Array) -> Array:
        columns, patches = np.ascontiguousarray(atoms.mT), np.ascontiguousarray(patches)
        problems = zip(columns, patches, strict=True)
        return np.array([homotopy(*problem, float(self.eps), 0.0) for problem in problems])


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
