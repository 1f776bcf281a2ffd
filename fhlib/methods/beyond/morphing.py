"""Split faces into shape (a smooth warp of the average face) and texture (what is left).

A shape is (2, NODES, NODES): how far down and across each of a grid of Gaussian bumps moves the
pixels under it, as a fraction of the image's side. So one shape serves any resolution.
"""

import functools

import numpy as np
from scipy import ndimage
from skimage import transform

from fhlib.checks import Array
from fhlib.kernels.warp import warp

NODES = 8
SIDE = 40  # shapes are measured on SIDE x SIDE images
STEPS = 8


class Template:
    """The average of a stack of faces, sharpened by warping each of them onto it.

    With J the change of the template t for a change of shape p, a Gauss-Newton step on
    |face warped by p - t|^2 + stiffness |p|^2 is a ridge regression (Lucas and Kanade):

        p <- p + (J'J + stiffness I)^-1 [J' (t - face warped by p) - stiffness p].
    """

    def __init__(self, faces: Array, stiffness: float) -> None:
        self.stiffness = stiffness
        images, shapes = _edges(faces), np.zeros((len(faces), 2, NODES, NODES))
        bumps = SIDE * np.kron(_bumps(SIDE), _bumps(SIDE))
        for _ in range(STEPS):
            warped = warp(images, displacement(shapes, (SIDE, SIDE)))
            self.image = warped.mean(axis=0)
            self.J = np.hstack([slope.reshape(-1, 1) * bumps for slope in np.gradient(self.image)])
            self.inverse = np.linalg.inv(self.J.T @ self.J + stiffness * np.eye(2 * NODES**2))
            shapes = self._step(shapes, warped)
            shapes -= shapes.mean(axis=0)  # or the template could drift

    def shapes(self, faces: Array) -> Array:
        """The shape that warps each face of a stack onto the template."""
        images, shapes = _edges(faces), np.zeros((len(faces), 2, NODES, NODES))
        for _ in range(STEPS):
            shapes = self._step(shapes, warp(images, displacement(shapes, (SIDE, SIDE))))
        return shapes

    def _step(self, shapes: Array, warped: Array) -> Array:
        errors = (self.image - warped).reshape(len(shapes), -1)
        pull = errors @ self.J - self.stiffness * shapes.reshape(len(shapes), -1)
        return shapes + (pull @ self.inverse).reshape(shapes.shape)


def remove_shape(faces: Array, shapes: Array) -> Array:
    """The textures: each face of a stack, warped to the average shape."""
    return warp(faces, displacement(shapes, faces.shape[1:]))


def apply_shape(textures: Array, shapes: Array) -> Array:
    """The inverse of `remove_shape`. The way back from pixel u is g(u) = -f(u + g(u))."""
    forth = displacement(shapes, textures.shape[1:])
    back = -forth
    for _ in range(2):
        back = -np.stack([warp(forth[:, axis].copy(), back) for axis in (0, 1)], axis=1)
    return warp(textures, back)


def displacement(shapes: Array, size: tuple[int, ...]) -> Array:
    """(n, 2, height, width): how many pixels down and across each shape moves each pixel."""
    return _bumps(size[0]) @ (shapes * np.reshape(size, (2, 1, 1))) @ _bumps(size[1]).T


def local_contrast(images: Array, sigma: float) -> Array:
    """Each pixel less its surroundings' mean, over their spread: edges, without the lighting."""
    blur = functools.partial(ndimage.gaussian_filter, sigma=sigma, axes=(-2, -1), mode="nearest")
    detail = images - blur(images)
    return detail / np.sqrt(blur(detail**2) + 0.03**2)


def resample(images: Array, size: tuple[int, ...]) -> Array:
    """A stack at another size, by antialiased cubic splines."""
    return _resampler(images.shape[-2], size[0]) @ images @ _resampler(images.shape[-1], size[1]).T


def _edges(faces: Array) -> Array:
    return local_contrast(resample(faces, (SIDE, SIDE)), 3.0)


@functools.lru_cache(maxsize=64)
def _resampler(old: int, new: int) -> Array:
    return transform.resize(np.eye(old), (new, old), 3, "edge", clip=False, anti_aliasing=True)


def _bumps(length: int) -> Array:
    """(length, NODES): each bump's height along one axis."""
    pixels = (np.arange(length) + 0.5) / length * NODES
    return np.exp(-0.5 * ((pixels[:, None] - np.arange(NODES) - 0.5) / 0.8) ** 2)
