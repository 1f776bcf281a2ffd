"""Position patches with weights that are sparse, and alike for alike training patches."""

from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from fhlib.checks import Array, require_number
from fhlib.methods.fused_lasso import fused_lasso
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

    def __init__(
        self, lambda1: float = 1e-4, lambda2: float = 1e-4, patch_size: int = 4, overlap: int = 3
    ) -> None:
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.patch_size = patch_size
        self.overlap = overlap

    def _fit(self, lr: Array, hr: Array) -> None:
        super()._fit(lr, hr)
        self.faces_ = np.moveaxis(lr, 0, -1).copy()
        self.row_windows_ = self._windows(self.lr_shape_[0], self.grid_.tops)
        self.column_windows_ = self._windows(self.lr_shape_[1], self.grid_.lefts)

    def _windows(self, length: int, starts: ArrayLike) -> list[tuple[slice, Array]]:
        """Along one axis, the LR pixels that each enlarged patch draws on, and a map from them.

        An enlarged patch is E_r X E_c', where X is a few LR pixels. With E = QR, the much smaller
        R_r X R_c' has the same inner products, so the enlarged patches are never formed.
        """
        impulses = np.eye(length)[:, :, None]  # images one pixel wide
        enlargement = self.degradation_.enlarge(impulses)[:, :, 0].T
        windows = []
        for start in np.asarray(starts):
            rows = enlargement[start * self.scale_ : (start + self.patch_size) * self.scale_]
            used = np.flatnonzero(rows.any(axis=0))
            window = slice(used[0], used[-1] + 1)
            windows.append((window, np.linalg.qr(rows[:, window]).R))
        return windows

    def weights(self, lr: ArrayLike) -> Array:
        """Each training face's weight in each patch of one LR face: (rows, cols, N)."""
        faces = np.dstack([self.faces_, self._checked_face(lr)])

        def solve_row(row_window: tuple[slice, Array]) -> list[Array]:
            rows, row_map = row_window
            strip = np.tensordot(row_map, faces[rows], 1)
            weights = []
            for columns, column_map in self.column_windows_:
                patches = (column_map @ strip[:, columns]).reshape(1, -1, faces.shape[-1]).mT
                weights.append(self._solve(patches[:, :-1], patches[:, -1])[0])
            return weights

        return np.array(map_threads(solve_row, self.row_windows_))

    def _solve(self, atoms: Array, patches: Array) -> Array:
        require_number("lambda1", self.lambda1, positive=True)
        require_number("lambda2", self.lambda2)
        weights = []
        for columns, patch in zip(atoms.mT.copy(), patches.copy(), strict=True):
            correlations = patch @ columns
            distances = np.einsum("km,km->m", columns, columns) - 2 * correlations
            order, peak = distances.argsort(kind="stable"), np.abs(correlations).max()
            weights.append(
                fused_lasso(columns, order, patch, self.lambda1 * peak, self.lambda2 * peak)
            )
        return np.array(weights)
