"""The loop that NE and SVU+HOG share (Tang, section 2.1)."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from sklearn.neighbors import NearestNeighbors

from fhlib.checks import Array, Indices
from fhlib.imaging.patches import PatchGrid
from fhlib.linalg import sum_to_one_weights
from fhlib.methods.base import Hallucinator
from fhlib.threads import map_threads

RIDGE = 1e-3  # times the mean diagonal of the local Gram matrix; neither paper gives a value
BATCH = 8  # training faces described at a time, which bounds the memory


class Embedding(NamedTuple):
    """Each patch's K neighbours, nearest first. Every field has shape (rows, cols, K)."""

    #: Numbers of training patches: face by face, then row by row.
    neighbours: Indices
    distances: Array
    weights: Array


class NeighbourEmbedding(Hallucinator):
    """Find the `k` nearest training patches, from any position of any face, in a feature space.
    The sum-to-one weights that best rebuild the feature then combine their HR patches.

    A subclass chooses the feature, in `describe`, and calls `_index` to fit.
    """

    k: int

    @abstractmethod
    def describe(self, lr: Array) -> Array:
        """The features (..., rows, cols, length) of the patches of LR faces."""

    def embed(self, lr: ArrayLike) -> Embedding:
        """The neighbours and weights of each patch of one LR face (Tang, eqs. 1 and 2)."""
        features, k = self.describe(self._checked_face(lr)), min(self.k, len(self.features_))
        found = self.search_.kneighbors(features.reshape(-1, features.shape[-1]), k, False)
        neighbours = found.reshape(*self.grid_.shape, k)
        atoms = self.features_[neighbours]
        weights = sum_to_one_weights(atoms, features, ridge=RIDGE / k)
        return Embedding(neighbours, np.linalg.norm(atoms - features[:, :, None], axis=-1), weights)

    def _combine(self, embedding: Embedding, means_from: Array | None = None) -> Array:
        """Weight the HR targets, move each patch's mean to that in an LR face if given, merge."""
        hr_grid = self.grid_.scaled(self.scale_)
        patches = np.empty((*hr_grid.shape, hr_grid.size, hr_grid.size))
        for row, (neighbours, _, weights) in enumerate(zip(*embedding, strict=True)):
            patches[row] = np.einsum("ck,ckij->cij", weights, self.training_patches(neighbours)[1])
        if means_from is not None:
            patches -= patches.mean(axis=(2, 3), keepdims=True)
            patches += self.grid_.cut(means_from).mean(axis=(2, 3), keepdims=True)
        return hr_grid.merge(patches)

    def _index(self, grid: PatchGrid, lr: Array, targets: Array) -> None:
        self.grid_, self.lr_, self.targets_ = grid, lr.copy(), targets
        batches = np.split(self.lr_, range(BATCH, len(lr), BATCH))
        features = np.concatenate(map_threads(self.describe, batches))
        self.features_ = features.reshape(-1, features.shape[-1])
        self.search_ = NearestNeighbors(algorithm="brute").fit(self.features_)

    def locate(self, neighbours: Indices) -> tuple[Indices, Indices, Indices]:
        """The training face, and the top and left LR pixel, of each numbered training patch."""
        faces, rows, cols = np.unravel_index(neighbours, (len(self.lr_), *self.grid_.shape))
        return faces, self.grid_.tops[rows], self.grid_.lefts[cols]

    def training_patches(self, neighbours: Indices) -> tuple[Array, Array]:
        """The numbered training patches: in LR, and the HR targets that the weights combine."""
        faces, tops, lefts = self.locate(neighbours)
        size, scale = self.grid_.size, self.scale_
        lr = sliding_window_view(self.lr_, (size, size), axis=(1, 2))
        hr = sliding_window_view(self.targets_, (scale * size, scale * size), axis=(1, 2))
        return lr[faces, tops, lefts], hr[faces, scale * tops, scale * lefts]
