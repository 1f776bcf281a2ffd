"""Neighbour embedding on singular values and HOG, then back-projection (Tang et al., 2015)."""

from collections.abc import Callable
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
    require_switch,
)
from fhlib.imaging.patches import PatchGrid
from fhlib.methods import svu_hog_variants as variants
from fhlib.methods.back_projection import back_project, back_project_smoothly
from fhlib.methods.features import hog, singular_values
from fhlib.methods.neighbour_embedding import Embedding, NeighbourEmbedding

PATCH_SIZE, OVERLAP = 16, 13  # the paper's


class SVUHOG(NeighbourEmbedding):
    """Tang's method: describe the patches, embed each among its neighbours, and back-project.

    features: "coupled" is the paper's. "svu" and "hog" are its halves, "pixels" and "gradients"
        older choices, and "random" a control that averages `k` patches drawn blindly. A function
        of your own takes a stack of patches (n, p, p) to their features (n, length).
    patch_size, overlap: the paper's 16 shrinks to fit a smaller face. An overlap of None is the
        paper's share of the patch, 13 in 16.
    back_projection: "smooth" gives faces like the paper's. True is its printed formula, which
        leaves a grid of dots, and False leaves the step out.
    remove_mean: describe each patch less its mean, and give the HR patch the input's mean.
    detail: our variant. The neighbours supply only what spline interpolation misses.

    >>> task = fhlib.frontal_task(fhlib.load_faces("orl"))
    >>> model = SVUHOG(features=lambda patches: patches.mean(axis=2), patch_size=8)
    >>> model.fit(task.train_lr, task.train_hr, task.degradation).predict(task.test_lr).shape
    (10, 112, 92)
    """

    label = "SVU+HOG"
    tuning_grid: ClassVar = {"patch_size": (4, 8, PATCH_SIZE), "remove_mean": (False, True)}
    live_parameters = ("k", "back_projection")

    def __init__(
        self,
        features: str | Callable[[Array], Array] = "coupled",
        k: int = 5,
        patch_size: int = PATCH_SIZE,
        overlap: int | None = None,
        hog_weight: float = 1.0,
        detail: bool = False,
        remove_mean: bool = False,
        back_projection: bool | str = "smooth",
    ) -> None:
        self.features = features
        self.k = k
        self.patch_size = patch_size
        self.overlap = overlap
        self.hog_weight = hog_weight
        self.detail = detail
        self.remove_mean = remove_mean
        self.back_projection = back_projection

    def describe(self, lr: Array) -> Array:
        """Step 1 (section 2.2): singular values and HOG, for patches (..., rows, cols, length)."""
        patches = self.grid_.cut(lr)
        if self.remove_mean:
            patches = patches - patches.mean(axis=(-2, -1), keepdims=True)
        if self.features != "coupled":
            return variants.describe(self.features, patches, lr, self.grid_)
        return np.concatenate([singular_values(patches), self.hog_weight * hog(patches)], axis=-1)

    def first_estimate(self, lr: ArrayLike) -> Array:
        """Step 2 (section 2.1): each patch's weights, on its neighbours' HR patches. This is Y0."""
        face = self._checked_face(lr)
        embedding = self.embed(face)
        if self.detail:
            first = self.degradation_.enlarge(face, spline=True) + self._combine(embedding)
        else:
            first = self._combine(embedding, means_from=face if self.remove_mean else None)
        return first.clip(LOWEST_PIXEL, HIGHEST_PIXEL)  # tiny patches' weights can extrapolate

    def _predict(self, lr: Array) -> Array:
        """Step 3 (section 2.3): correct Y0 until it degrades to the input."""
        first = np.stack([self.first_estimate(face) for face in lr])
        if self.back_projection == "smooth":
            return back_project_smoothly(first, lr, self.degradation_)
        return back_project(first, lr, self.degradation_) if self.back_projection else first

    def embed(self, lr: ArrayLike) -> Embedding:
        """The neighbours and weights of each patch of one LR face."""
        if self.features == "random":
            return variants.draw(self.describe(self._checked_face(lr)), self.features_, self.k)
        return super().embed(lr)

    def tiling(self, lr_shape: tuple[int, ...]) -> PatchGrid:
        """The patches that it cuts from faces of this shape."""
        size = min(PATCH_SIZE, *lr_shape) if self.patch_size == PATCH_SIZE else self.patch_size
        if self.overlap is None:
            return PatchGrid(lr_shape, size, min(round(size * OVERLAP / PATCH_SIZE), size - 1))
        return PatchGrid(lr_shape, size, self.overlap)

    @property
    def trusts_degradation(self) -> bool:  # type: ignore[override]
        """Back-projection does."""
        return bool(self.back_projection)

    @property
    def needs_degradation(self) -> bool:  # type: ignore[override]
        """Back-projection and interpolation need it; the embedding does not."""
        return bool(self.back_projection or self.detail)

    def _fit(self, lr: Array, hr: Array) -> None:
        targets = hr - self.degradation_.enlarge(lr, spline=True) if self.detail else hr.copy()
        self._index(self.tiling(self.lr_shape_), lr, targets)

    def _check_parameters(self) -> None:
        if not callable(self.features):
            require_choice("features", self.features, variants.FEATURES)
        require_count("k", self.k)
        require_count("patch_size", self.patch_size)
        require_number("hog_weight", self.hog_weight)
        require_switch("detail", self.detail)
        require_switch("remove_mean", self.remove_mean)
        require_choice("back_projection", self.back_projection, ("smooth", True, False))
