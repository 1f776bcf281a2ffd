"""The loop that LSR, SR, LcR and N2SOPR share (Gao, Algorithm 2)."""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from fhlib.checks import Array
from fhlib.imaging.patches import PatchGrid
from fhlib.methods.base import Hallucinator
from fhlib.threads import one_blas_thread


class PositionPatchMethod(Hallucinator):
    """Write each LR patch as a weighted sum of the training patches at the same position,
    then give the HR training patches the same weights and average the overlaps.

    A subclass only chooses the weights, in `_solve`.
    """

    patch_size: int
    overlap: int

    @abstractmethod
    def _solve(self, atoms: Array, patches: Array) -> Array:
        """Weights (positions, N) for atoms (positions, N, k) and patches (positions, k)."""

    def _fit(self, lr: Array, hr: Array) -> None:
        self.grid_ = PatchGrid(self.lr_shape_, self.patch_size, self.overlap)
        n_faces, height, width = lr.shape
        patches = self.grid_.cut(lr).reshape(n_faces, -1, self.patch_size**2)
        # (positions, N, pixels), stored face-fastest: the solvers' long loops run over faces.
        self.atoms_ = patches.transpose(1, 2, 0).copy().mT
        # A block is the scale x scale square of HR pixels under one LR pixel.
        blocks = hr.reshape(n_faces, height, self.scale_, width, self.scale_)
        self.hr_blocks_ = blocks.transpose(1, 3, 2, 4, 0).copy().reshape(height, width, -1, n_faces)

    def _predict(self, lr: Array) -> Array:
        return np.stack([self.synthesise(self.weights(face)) for face in lr])

    def weights(self, lr: ArrayLike) -> Array:
        """Each training face's weight in each patch of one LR face: (rows, cols, N)."""
        face = self._checked_face(lr)
        patches = self.grid_.cut(face).reshape(len(self.atoms_), -1)
        return self._solve(self.atoms_, patches).reshape(*self.grid_.shape, -1)

    def synthesise(self, weights: Array) -> Array:
        """The HR face that weights (rows, cols, N) give, before clipping.

        Averaging overlapping HR patches equals averaging their weights on each block,
        so the HR patches are never cut, and memory does not grow with the overlap.
        """
        height, width = self.lr_shape_
        with one_blas_thread():
            summed = self.grid_.membership(1) @ np.tensordot(self.grid_.membership(0), weights, 1)
            blocks = (self.hr_blocks_ @ summed[..., None])[..., 0]
        blocks /= self.grid_.coverage()[..., None]
        return self._join(blocks).reshape(height * self.scale_, width * self.scale_)

    def training_patches(self, row: int, col: int) -> tuple[Array, Array]:
        """The N training patches at one position, as an LR stack and an HR stack."""
        size, hr_size = self.grid_.size, self.grid_.size * self.scale_
        hr = self._join(self.hr_blocks_[self.grid_.window(row, col)]).reshape(hr_size, hr_size, -1)
        lr = self.atoms_[row * self.grid_.shape[1] + col].reshape(-1, size, size)
        return lr.copy(), np.moveaxis(hr, -1, 0).copy()

    def _join(self, blocks: Array) -> Array:
        """Order blocks (height, width, scale * scale, ...) as the rows of an image."""
        return blocks.reshape(*blocks.shape[:2], self.scale_, self.scale_, -1).swapaxes(1, 2)
