"""Position patches with sum-to-one weights: LcR, and LSR, which is LcR without locality."""

from typing import ClassVar

from fhlib.checks import Array, require_number
from fhlib.linalg import sum_to_one_weights
from fhlib.methods.position_patch import PositionPatchMethod


class LcR(PositionPatchMethod):
    """Locality-constrained representation (Jiang et al., 2014; Gao, eq. 3).

    Minimises |y - sum w_m a_m|^2 + tau sum (d_m w_m)^2 with sum w_m = 1, where d_m = |y - a_m|:
    a training patch far from the input pays more for its weight.
    """

    tuning_grid: ClassVar = {"tau": (0.004, 0.04, 0.4, 2.0, 10.0, 100.0)}
    live_parameters = ("tau", "ridge")

    def __init__(
        self, tau: float = 0.04, ridge: float = 1e-6, patch_size: int = 3, overlap: int = 1
    ) -> None:
        self.tau = tau
        self.ridge = ridge
        self.patch_size = patch_size
        self.overlap = overlap

    def _check_parameters(self) -> None:
        require_number("tau", self.tau)
        require_number("ridge", self.ridge, positive=True)

    def _solve(self, atoms: Array, patches: Array) -> Array:
        return sum_to_one_weights(atoms, patches, self.tau, self.ridge)


class LSR(PositionPatchMethod):
    """Least-squares representation (Ma et al., 2010; Gao, eq. 1).

    Minimises |y - sum w_m a_m|^2 with sum w_m = 1. With more training faces than pixels in a
    patch, many weights fit exactly; the ridge picks the smallest.
    """

    tuning_grid: ClassVar = {"ridge": (1e-6, 1e-4, 1e-3, 1e-2, 1e-1, 1.0)}
    live_parameters = ("ridge",)

    def __init__(self, ridge: float = 1e-6, patch_size: int = 3, overlap: int = 1) -> None:
        self.ridge = ridge
        self.patch_size = patch_size
        self.overlap = overlap

    def _check_parameters(self) -> None:
        require_number("ridge", self.ridge, positive=True)

    def _solve(self, atoms: Array, patches: Array) -> Array:
        return sum_to_one_weights(atoms, patches, 0.0, self.ridge)
