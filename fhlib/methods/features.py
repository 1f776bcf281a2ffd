"""The features by which neighbour embedding compares LR patches."""

import numpy as np
from scipy import ndimage

from fhlib.checks import Array
from fhlib.imaging.patches import PatchGrid

BINS = 9
ROUNDING = 1e-12  # a smaller difference between two pixels is no gradient


def singular_values(patches: Array) -> Array:
    """Tang's "singular-values-unique" feature: (..., p, p) to (..., p), largest first."""
    return np.linalg.svdvals(patches).astype(np.float64, copy=False)


def hog(patches: Array) -> Array:
    """Histograms of oriented gradients: (..., p, p) to (..., 36), of length 1, or 0 if flat.

    Each pixel adds its gradient's magnitude to one of 9 bins of 20 degrees (unsigned), in its
    quarter of the patch. A central difference that would leave the patch counts as 0.
    """
    *stack, size, _ = patches.shape
    gy, gx = gradient = np.zeros((2, *patches.shape))
    gy[..., 1:-1, :] = patches[..., 2:, :] - patches[..., :-2, :]
    gx[..., 1:-1] = patches[..., 2:] - patches[..., :-2]
    gradient[np.abs(gradient) < ROUNDING] = 0
    bins = np.floor(np.arctan2(gy, gx) / np.pi * BINS).astype(np.intp) % BINS
    half = 2 * np.arange(size) // size
    first_cell = 4 * np.arange(patches.size // size**2).reshape(*stack, 1, 1)
    slots = BINS * (first_cell + 2 * half[:, None] + half) + bins
    votes = np.bincount(slots.ravel(), np.sqrt(gx**2 + gy**2).ravel(), 4 * BINS * first_cell.size)
    votes = votes.reshape(*stack, 4 * BINS)
    return votes / np.maximum(np.linalg.norm(votes, axis=-1, keepdims=True), ROUNDING)


def gradients(images: Array, grid: PatchGrid) -> Array:
    """Chang's feature: first and second differences, across and down, at each pixel of a patch.

    (..., height, width) to (..., rows, cols, 4 p^2). The image's edge repeats.
    """
    differences = [
        ndimage.correlate1d(images, taps, axis=axis, mode="nearest")
        for taps in ((-1, 0, 1), (1, 0, -2, 0, 1))
        for axis in (-1, -2)
    ]
    patches = np.stack([grid.cut(difference) for difference in differences], axis=-3)
    return patches.reshape(*patches.shape[:-3], -1)
