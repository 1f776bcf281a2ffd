"""New faces from old. A network would learn a few hundred photos by heart; it cannot these."""

import numpy as np
from numpy.random import Generator
from PIL import Image
from scipy import ndimage

from fhlib.checks import Array

# Standard deviations: of a shift, in face heights; a turn, in radians; a zoom's logarithm.
SHIFT, TURN, ZOOM = 0.022, 0.07, 0.06


def moved(face: Array, random: Generator, shape: tuple[int, ...]) -> Array:
    """The face at the size `shape`, a little shifted, turned and stretched, or mirrored too."""
    margin = len(face) // 4
    image = Image.fromarray(np.pad(face.astype(np.float32), margin, "symmetric"))
    # As complex numbers x + iy: the steps in `image` for one pixel down, and one across.
    down = 1j * len(face) / shape[0] * np.exp(complex(*random.normal(0, [ZOOM, TURN])))
    across = -1j * down * np.exp(random.normal(0, ZOOM)) * random.choice([-1, 1])
    centre = complex(*image.size) / 2 + complex(*random.normal(0, SHIFT * len(face), 2))
    corner = centre - (shape[0] * down + shape[1] * across) / 2
    matrix = across.real, down.real, corner.real, across.imag, down.imag, corner.imag
    image = image.transform(
        (shape[1], shape[0]), Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC
    )
    return np.asarray(image, np.float64)


def shifted(face: Array, random: Generator) -> Array:
    """The face moved by whole pixels, or mirrored too. Unlike `moved`, this keeps its grain."""
    shift = np.rint(random.normal(0, SHIFT * len(face), 2))
    return ndimage.shift(face[:, :: random.choice([-1, 1])], shift, order=0, mode="reflect")


def scrambled(face: Array, random: Generator) -> Array:
    """The face at any angle and in any place: its edges and grain, without its layout."""
    turned = ndimage.rotate(face, random.uniform(0, 360), reshape=False, mode="reflect")
    return ndimage.shift(turned, random.integers(face.shape), order=0, mode="reflect")


def toned(face: Array, random: Generator) -> Array:
    """The face with another gamma, contrast and brightness; one time in ten, as a negative."""
    face = face.clip(0, 1) ** np.exp(random.normal(0, 0.3))
    if random.random() < 0.1:
        face = 1 - face
    gain = np.exp(random.uniform(-0.7, 0.15))
    return (gain * face + random.uniform(0, 0.5) * max(1 - gain, 0)).clip(0, 1)


def retouched(face: Array, random: Generator) -> Array:
    """Perhaps with smoother skin, perhaps with crisper edges, as another camera might show it.

    Without this, the network takes any face that is smoother than the training set's for blurred.
    """
    if random.random() < 0.4:
        mean = ndimage.uniform_filter(face, 5)
        variance = ndimage.uniform_filter(face**2, 5) - mean**2
        edges = variance / (variance + random.uniform(0.01, 0.06) ** 2)
        face = ndimage.uniform_filter(edges, 3) * face
        face += ndimage.uniform_filter((1 - edges) * mean, 3)
    if random.random() < 0.3:
        face = face + random.random() * (face - ndimage.gaussian_filter(face, random.uniform(1, 3)))
    return face


def before(backdrop: Array, face: Array, random: Generator) -> Array:
    """An aligned face, cut out along a wavy oval and laid on `backdrop`."""
    y, x = np.indices(face.shape) / len(face)
    radius = np.hypot(
        (x - random.normal(0.5, 0.025)) / random.uniform(0.37, 0.53),
        (y - random.normal(0.31, 0.06)) / random.uniform(0.7, 0.95),
    )
    waves = Image.fromarray(random.normal(0, 0.03, (6, 6)).astype(np.float32))
    radius += np.asarray(waves.resize(face.shape[::-1]))
    outside = (0.5 + (radius - 1) * random.uniform(15, 40)).clip(0, 1)
    return face + outside * (backdrop - face)
