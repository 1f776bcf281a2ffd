"""What SVU+HOG is tried with besides the paper's feature: other features, and a control."""

from collections.abc import Callable

import numpy as np

from fhlib.checks import Array, as_result
from fhlib.imaging.patches import PatchGrid
from fhlib.methods.features import gradients, hog, singular_values
from fhlib.methods.neighbour_embedding import Embedding

FEATURES = ("coupled", "svu", "hog", "pixels", "gradients", "random")


def describe(
    features: str | Callable[[Array], Array], patches: Array, lr: Array, grid: PatchGrid
) -> Array:
    """A named feature, or a user's, of the `patches` (..., p, p) that `grid` cut from `lr`."""
    if callable(features):
        stack = patches.reshape(-1, grid.size, grid.size)
        values = np.asarray(features(stack))
        if values.ndim != 2 or len(values) != len(stack):
            raise ValueError(
                f"features returned shape {values.shape} for a stack of patches {stack.shape}; "
                f"it must return a row for each patch: ({len(stack)}, length)"
            )
        return as_result(values, values.shape, "features").reshape(*patches.shape[:-2], -1)
    if features == "gradients":
        return gradients(lr, grid)
    if features in ("svu", "hog"):
        return singular_values(patches) if features == "svu" else hog(patches)
    return patches.reshape(*patches.shape[:-2], -1)


def draw(features: Array, training_features: Array, k: int) -> Embedding:
    """The control: k training patches for each place, drawn blindly, with equal weights."""
    drawn = np.random.default_rng(0).integers(len(training_features), size=(*features.shape[:2], k))
    distances = np.linalg.norm(training_features[drawn] - features[:, :, None], axis=-1)
    return Embedding(drawn, distances, np.full(drawn.shape, 1 / k))
