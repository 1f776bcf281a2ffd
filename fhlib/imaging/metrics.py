"""PSNR and SSIM on the whole image: one number for an image, one per face for a stack."""

import numpy as np
from numpy.typing import ArrayLike
from skimage.metrics import structural_similarity

from fhlib.checks import Array, as_images

SSIM_WINDOW = 11


def psnr(result: ArrayLike, target: ArrayLike) -> Array:
    """10 log10(1 / mean squared error), in dB. Identical images score infinity.

    >>> psnr(np.full((8, 8), 0.6), np.full((8, 8), 0.5)).round(2).item()
    20.0
    """
    result, target = _as_pair(result, target)
    with np.errstate(divide="ignore"):
        return -10 * np.log10(np.mean((result - target) ** 2, axis=(-2, -1)))


def ssim(result: ArrayLike, target: ArrayLike) -> Array:
    """Wang's structural similarity: 11x11 Gaussian windows, sigma 1.5, population moments."""
    result, target = _as_pair(result, target)
    if min(result.shape[-2:]) < SSIM_WINDOW:
        raise ValueError(f"images have shape {result.shape}; SSIM needs 11x11 pixels or more")
    if result.ndim == 3:
        return np.array([ssim(*pair) for pair in zip(result, target, strict=True)])
    return structural_similarity(
        result, target, data_range=1, gaussian_weights=True, sigma=1.5, use_sample_covariance=False
    )


def _as_pair(result: ArrayLike, target: ArrayLike) -> tuple[Array, Array]:
    result, target = as_images(result, "result"), as_images(target, "target")
    if result.shape != target.shape:
        raise ValueError(
            f"result has shape {result.shape} and target {target.shape}; give them the same shape"
        )
    return result, target
