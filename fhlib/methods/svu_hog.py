"""Neighbour embedding on singular values and HOG, then back-projection (Tang et al., 2015)."""

from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from fhlib.checks import (
    HIGHEST_PIXEL,
    LOWEST_PIXEL,
    Array,
    require_choice,
    require_count,
    require_number,
)
from fhlib.imaging.patches import PatchGrid
from fhlib.methods.back_projection import back_project, back_project_smoothly
from fhlib.methods.features import gradients, hog, singular_values
from fhlib.methods.neighbour_embedding import Embedding, NeighbourEmbedding

FEATURES = ("coupled", "svu", "hog", "pixels", "gradients", "random")
PATCH_SIZE, OVERLAP = 16, 13


class SVUHOG(NeighbourEmbedding):
    """Tang's method. The defaults are the paper's; their patch shrinks to fit a smaller face.

    features: "coupled" is [singular values, hog_weight * HOG]; "svu" and "hog" are its halves;
        "pixels" and "gradients" are the older choices. "random" is a control: it averages `k`
        training patches drawn without regard to the input.
    remove_mean: describe each patch less its mean, and give the HR patch the input's mean.
    detail: our variant. The neighbours supply only what spline interpolation misses.
    back_projection: True is the paper's formula; "smooth" is `back_project_smoothly`.
    """

    label = "SVU+HOG"
    tuning_grid: ClassVar = {
        "patch_size": (3, 6, 10),
        "overlap": (2,),
        "remove_mean": (False, True),
    }
    live_parameters = ("k", "back_projection")

    def __init__(
        self,
        features: str = "coupled",
        k: int = 5,
        patch_size: int = PATCH_SIZE,
        overlap: int = OVERLAP,
        hog_weight: float = 1.0,
        detail: bool = False,
        remove_mean: bool = False,
        back_projection: bool | str = True,
    ) -> None:
        self.features = features
        self.k = k
        self.patch_size = patch_size
        self.overlap = overlap
        self.hog_weight = hog_weight
        self.detail = detail
        self.remove_mean = remove_mean
        self.back_projection = back_projection

    @property
    def needs_degradation(self) -> bool:  # type: ignore[override]
        """Back-projection and interpolation need it; the embedding does not."""
        return bool(self.back_projection or self.detail)

    def describe(self, lr: Array) -> Array:
        """The chosen feature of each patch: (..., height, width) to (..., rows, cols, length)."""
        if self.features == "gradients":
            return gradients(lr, self.grid_)
        patches = self.grid_.cut(lr)
        if self.remove_mean:
            patches = patches - patches.mean(axis=(-2, -1), keepdims=True)
        if self.features == "svu":
            return singular_values(patches)
        if self.features == "hog":
            return hog(patches)
        if self.features == "coupled":
            return np.concatenate([singular_values(patches), self.hog_weight * hog(patches)], -1)
        return patches.reshape(*patches.shape[:-2], -1)

    def embed(self, lr: ArrayLike) -> Embedding:
        """The neighbours and weights of each patch of one LR face (Tang, section 2.2)."""
        if self.features != "random":
            return super().embed(lr)
        require_count("k", self.k)
        pixels, points = self.describe(self._checked_face(lr)), self.search_.points
        drawn = np.random.default_rng(0).integers(len(points), size=(*self.grid_.shape, self.k))
        distances = np.linalg.norm(points[drawn] - pixels[:, :, None], axis=-1)
        return Embedding(drawn, distances, np.full(drawn.shape, 1 / self.k))

    def first_estimate(self, lr: ArrayLike) -> Array:
        """One HR face before back-projection: the paper's Y0."""
        face = self._checked_face(lr)
        if self.detail:
            first = self.degradation_.enlarge(face, spline=True) + self._combine(self.embed(face))
        else:
            first = self._combine(self.embed(face), means_from=face if self.remove_mean else None)
        # On tiny patches the weights can extrapolate to values that no image may hold.
        return first.clip(LOWEST_PIXEL, HIGHEST_PIXEL)

    def _fit(self, lr: Array, hr: Array) -> None:
        require_choice("features", self.features, FEATURES)
        require_number("hog_weight", self.hog_weight)
        require_choice("detail", self.detail, (False, True))
        require_choice("remove_mean", self.remove_mean, (False, True))
        require_choice("back_projection", self.back_projection, (False, True, "smooth"))
        size, overlap = self.patch_size, self.overlap
        if (size, overlap) == (PATCH_SIZE, OVERLAP):
            size = min(size, *self.lr_shape_)
            overlap = max(size - (PATCH_SIZE - OVERLAP), 0)
        targets = hr - self.degradation_.enlarge(lr, spline=True) if self.detail else hr.copy()
        self._index(PatchGrid(self.lr_shape_, size, overlap), lr, targets)

    def _predict(self, lr: Array) -> Array:
        faces = np.stack([self.first_estimate(face) for face in lr])
        if self.back_projection == "smooth":
            return back_project_smoothly(faces, lr, self.degradation_)
        return back_project(faces, lr, self.degradation_) if self.back_projection else faces
