"""Face hallucination from the way that each pixel follows from its neighbours in similar faces."""

from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, sparse
from skimage.registration import optical_flow_tvl1

from fhlib.checks import Array, require_count, require_number
from fhlib.kernels.homotopy import lassos
from fhlib.methods.back_projection import back_project
from fhlib.methods.base import Hallucinator
from fhlib.methods.rivals.eigentransform import principal_components
from fhlib.threads import map_threads

SIZE = 7  # of a pixel's neighbourhood
CENTRE = SIZE**2 // 2
STEP = 0.05
KEPT_VARIANCE = 0.99  # by the PCA space in which examples are chosen
TINY = 0.01 / 255**2  # keeps a black neighbourhood from dividing by zero


class SLPS(Hallucinator):
    """Sparse local-pixel structure (Li et al., 2014), in our reading.

    It rests on the paper's abstract and on a partial port, so it cannot be called faithful.

    1. Take the `k` training faces nearest the input in PCA space, and warp them onto it.
    2. At each HR pixel, find sparse weights w that give the examples' values psi from their 48
       neighbours D: minimise |psi - Dw|^2 + lam |w|_1. Rescale w to suit the best-warped examples.
    3. From the bicubic enlargement, move each pixel 5% of the way to what its neighbours predict,
       `sweeps` times. Holding the sampled pixels fixed, as we believe the paper does, presumes
       no blur; we back-project after each sweep instead.
    """

    label = "SLPS (our reading)"
    needs_degradation = True
    tuning_grid: ClassVar = {"lam": (1e-4, 1e-3, 1e-2), "sweeps": (10, 100)}
    live_parameters = ("k", "lam", "sweeps")
    trusts_degradation = True

    def __init__(self, k: int = 9, lam: float = 1e-3, sweeps: int = 100) -> None:
        self.k = k
        self.lam = lam
        self.sweeps = sweeps

    def _check_parameters(self) -> None:
        require_count("k", self.k)
        require_number("lam", self.lam)
        require_count("sweeps", self.sweeps, least=0)

    def _fit(self, lr: Array, hr: Array) -> None:
        if min(self.lr_shape_) < 2:
            raise ValueError(f"lr faces have shape {self.lr_shape_}; SLPS needs 2x2 pixels or more")
        self.lr_, self.hr_ = lr.copy(), hr.copy()
        self.axes_ = principal_components(lr, KEPT_VARIANCE)[2]
        self.coordinates_ = lr.reshape(len(lr), -1) @ self.axes_.T

    def _predict(self, lr: Array) -> Array:
        return np.array(map_threads(self._restore, lr))

    def _restore(self, lr: Array) -> Array:
        face = self.degradation_.enlarge(lr)
        structure = local_structure(*self._examples(lr), self.lam)
        for _ in range(self.sweeps):
            predicted = (structure @ face.ravel()).reshape(face.shape)
            face = np.clip(face - STEP * (face - predicted), 0, 1)
            face = back_project(face, lr, self.degradation_)
        return face

    def _examples(self, lr: Array) -> tuple[Array, Array]:
        """The nearest HR faces, warped onto the input, and each one's share of trust by pixel."""
        distances = np.linalg.norm(self.coordinates_ - self.axes_ @ lr.ravel(), axis=1)
        enlarge, warped = self.degradation_.enlarge, []
        pixels = np.indices(self.hr_.shape[1:])
        for index in distances.argsort(kind="stable")[: self.k]:
            # Enlargements hold no more than the LR faces do, so the flow is found on those.
            flow = self.scale_ * enlarge(optical_flow_tvl1(lr, self.lr_[index]))
            warped.append(ndimage.map_coordinates(self.hr_[index], pixels + flow, mode="nearest"))
        examples = np.array(warped)
        errors = enlarge(self.degradation_.apply(examples) - lr) ** 2
        trust = 1 / (ndimage.uniform_filter(errors, SIZE, axes=(1, 2)).clip(0) + TINY)
        return examples, trust / trust.sum(axis=0)


def local_structure(examples: Array, trust: Array, lam: float) -> sparse.csr_array:
    """The sparse matrix whose row q predicts pixel q from its neighbours, as in the examples."""
    count, height, width = examples.shape
    values = examples.reshape(count, -1).T.copy()
    pixels = np.pad(np.arange(len(values)).reshape(height, width), SIZE // 2, constant_values=-1)
    blocks = []
    for row, windows in enumerate(sliding_window_view(pixels, (SIZE, SIZE))):
        neighbours = windows.reshape(width, -1)
        D = values[neighbours]
        psi = D[:, CENTRE].copy()
        D[:, CENTRE] = D[neighbours < 0] = 0  # not the pixel itself, nor any outside the face
        weights = lassos(D.mT.copy(), psi, lam / 2)
        fit, b = (weights[:, None] @ D)[:, 0], trust[:, row].T
        scale = (np.sum(b * fit * psi, axis=1) + TINY) / (np.sum(b * fit**2, axis=1) + TINY)
        weights *= scale[:, None]
        weights[~weights.any(axis=1), CENTRE] = 1  # black examples say nothing: leave the pixel be
        used = weights.nonzero()
        entries = weights[used], (used[0], neighbours[used])
        blocks.append(sparse.csr_array(entries, shape=(width, len(values))))
    return sparse.vstack(blocks, format="csr")
