"""Position patches with sparse weights."""

from typing import ClassVar

import numpy as np

from fhlib.checks import Array, require_number
from fhlib.methods.position_patch import PositionPatchMethod
from fhlib.methods.sparse_coding import homotopy


class SR(PositionPatchMethod):
    """Sparse representation (Jung et al., 2011; Gao, eq. 2).

    Minimises |w|_1 subject to |y - sum w_m a_m|^2 <= eps, exactly. The weights need not sum to
    one. Where no weights fit that well, as with few training faces, they are the least-squares
    ones. eps is on the 0..1 scale and sums over the patch, so larger patches call for more.
    """

    tuning_grid: ClassVar = {"eps": (1e-5, 1e-4, 1e-3, 3e-3, 1e-2, 3e-2)}

    def __init__(self, eps: float = 1e-4, patch_size: int = 3, overlap: int = 1) -> None:
        self.eps = eps
        self.patch_size = patch_size
        self.overlap = overlap

    def _solve(self, atoms: Array, patches: Array) -> Array:
        require_number("eps", self.eps)
        columns, patches = np.ascontiguousarray(atoms.mT), np.ascontiguousarray(patches)
        problems = zip(columns, patches, strict=True)
        return np.array([homotopy(*problem, float(self.eps), 0.0) for problem in problems])
