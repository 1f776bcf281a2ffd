"""Neighbour embedding as Chang, Yeung and Xiong (2004) proposed it, in our reading."""

from typing import ClassVar

import numpy as np

from fhlib.checks import Array, require_count
from fhlib.imaging.patches import PatchGrid
from fhlib.methods.features import gradients
from fhlib.methods.neighbour_embedding import NeighbourEmbedding


class NE(NeighbourEmbedding):
    """Our reading of Chang's method: 3x3 patches, compared by their first and second differences.

    Those say nothing of brightness, so each HR patch takes its mean from the input's LR patch.
    """

    label = "NE (our reading)"
    tuning_grid: ClassVar = {"k": (3, 5, 8, 12, 20)}
    live_parameters = ("k",)

    def __init__(self, k: int = 5, patch_size: int = 3, overlap: int = 2) -> None:
        self.k = k
        self.patch_size = patch_size
        self.overlap = overlap

    def describe(self, lr: Array) -> Array:
        """The 4 p^2 differences in each patch."""
        return gradients(lr, self.grid_)

    def _check_parameters(self) -> None:
        require_count("k", self.k)

    def _fit(self, lr: Array, hr: Array) -> None:
        self._index(PatchGrid(self.lr_shape_, self.patch_size, self.overlap), lr, hr.copy())

    def _predict(self, lr: Array) -> Array:
        return np.stack([self._combine(self.embed(face), means_from=face) for face in lr])
