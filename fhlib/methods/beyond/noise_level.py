"""How noisy is this LR face? Compare its roughness with that of the clean training faces."""

import numpy as np

from fhlib.checks import Array

ROUNDING = 1 / 255 / np.sqrt(12)  # the standard deviation of rounding to 8 bits


def roughness(faces: Array) -> Array:
    """A robust estimate of the standard deviation of white noise, for each face.

    Second differences down and across cancel smooth shading, and multiply the noise by 6.
    Their median ignores edges; for a standard normal, the median magnitude is 0.6745.
    """
    if min(faces.shape[-2:]) < 3:
        return np.zeros(faces.shape[:-2])
    differences = np.diff(np.diff(faces, 2, axis=-1), 2, axis=-2)
    return np.median(np.abs(differences), axis=(-2, -1)) / (6 * 0.6745)


def noise_level(face: Array, clean: float) -> float:
    """The noise's standard deviation: the roughness that exceeds that of a `clean` face."""
    excess = np.sqrt(max(float(roughness(face)) ** 2 - clean**2, 0))
    rounded = np.allclose(255 * face, np.rint(255 * face), rtol=0, atol=1e-4)
    return float(max(excess, ROUNDING * rounded))
