"""Position patches with weights that are sparse, and alike for alike training patches."""

from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fhlib.checks import Array, require_number
from fhlib.imaging.degradation import enlargement_matrix
from fhlib.kernels.fused_lasso import fused_lasso
from fhlib.methods.position_patch import PositionPatchMethod
from fhlib.threads import map_threads


class SSR(PositionPatchMethod):
    """Smooth sparse representation (Jiang et al., 2017).

    Patches are cut from bicubic enlargements. With the training patches a_m sorted by their
    distance to the input y, and peak = max |a_m . y|, the weights minimise, exactly,

        |y - sum w_m a_m|^2 / 2 + lambda1 peak sum |w_m| + lambda2 peak sum |w_m - w_(m-1)|.

    The authors' demo switches the last term off; our lambda2 was chosen on validation faces.
    """

    needs_degradation = True
    tuning_grid: ClassVar = {"lambda2": (1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0)}
    live_parameters = ("lambda1", "lambda2")

    def __init__(
        self, lambda1: float = 1e-4, lambda2: float = 1e-4, patch_size: int = 4, overlap: int = 3
    ) -> None:
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.patch_size = patch_size
        self.overlap = overlap

    def _check_parameters(self) -> None:
        require_number("lambda1", self.lambda1, positive=True)
        require_number("lambda2", self.lambda2)

    def _fit(self, lr: Array, hr: Array) -> None:
        super()._fit(lr, hr)
        self.faces_ = np.moveaxis(lr, 0, -1).copy()
        self.row_windows_ = self._windows(self.lr_shape_[0], self.grid_.tops)
        self.column_windows_ = self._windows(self.lr_shape_[1], self.grid_.lefts)

    def _windows(self, length: int, starts: NDArray) -> tuple[NDArray, Array]:
        """Along one axis, the LR pixels that each enlarged patch draws on, and a map from them.

        An enlarged patch is E_r X E_c', where X is a few LR pixels. With E = QR, the much smaller
        R_r X R_c' has the same inner products, so the enlarged patches are never formed.
        """
        enlargement = enlargement_matrix(length, self.scale_, self.degradation_.offset)
        blocks = enlargement[
            self.scale_ * starts[:, None] + np.arange(self.scale_ * self.patch_size)
        ]
        used = blocks.any(axis=1)
        width = (length - used.argmax(axis=1) - used[:, ::-1].argmax(axis=1)).max()
        pixels = np.minimum(used.argmax(axis=1), length - width)[:, None] + np.arange(width)
        return pixels, np.linalg.qr(np.take_along_axis(blocks, pixels[:, None], axis=2)).R

    def weights(self, lr: ArrayLike) -> Array:
        """Each training face's weight in each patch of one LR face: (rows, cols, N)."""
        faces = np.dstack([self.faces_, self._checked_face(lr)])
        (rows, row_maps), (columns, column_maps) = self.row_windows_, self.column_windows_

        def solve_row(row: int) -> Array:
            strip = np.tensordot(row_maps[row], faces[rows[row]], 1)
            patches = column_maps[:, None] @ strip[:, columns].swapaxes(0, 1)
            patches = patches.reshape(len(columns), -1, faces.shape[-1]).mT
            return self._solve(patches[:, :-1], patches[:, -1])

        return np.array(map_threads(solve_row, range(len(rows))))

    def _solve(self, atoms: Array, patches: Array) -> Array:
        correlations = np.einsum("pmk,pk->pm", atoms, patches)
        distances = np.einsum("pmk,pmk->pm", atoms, atoms) - 2 * correlations  # less a constant
        orders, peaks = distances.argsort(kind="stable"), np.abs(correlations).max(axis=1)
        penalties = self.lambda1 * peaks, self.lambda2 * peaks
        problems = zip(atoms.mT.copy(), orders, patches.copy(), *penalties, strict=True)
        return np.array([fused_lasso(*problem) for problem in problems])
