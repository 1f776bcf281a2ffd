"""How a sharp face becomes a tiny one, and plain interpolation back."""

import functools
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from fhlib.checks import Array, as_images, require_choice, require_count, require_number


@dataclass(frozen=True)
class Degradation:
    """Blur, then keep one pixel in `scale` each way. Build one with `box`, `gaussian` or `matlab`.

    All three are linear and separable: LR = D_rows @ HR @ D_columns', with each D from `matrix`.
    """

    kind: Literal["box", "gaussian", "matlab"]
    scale: int
    size: int = 7
    sigma: float = 1.0

    def __post_init__(self) -> None:
        require_choice("kind", self.kind, ("box", "gaussian", "matlab"))
        require_count("scale", self.scale)
        require_count("size", self.size)
        require_number("sigma", self.sigma, positive=True)
        if self.size % 2 == 0:
            raise ValueError(f"size is {self.size}; choose an odd size, so the blur has a centre")

    @classmethod
    def box(cls, scale: int = 4) -> Self:
        """The mean of each scale x scale block (Gao, section 4.1)."""
        return cls("box", scale)

    @classmethod
    def gaussian(cls, scale: int = 4, size: int = 7, sigma: float = 1.0) -> Self:
        """Gaussian blur with a mirror boundary; at scale 4, keeps pixels 1, 5, 9, ... (Tang)."""
        return cls("gaussian", scale, size, sigma)

    @classmethod
    def matlab(cls, scale: int = 4) -> Self:
        """Jiang's code: a zero-padded box filter, then antialiased bicubic reduction."""
        return cls("matlab", scale)

    def __repr__(self) -> str:
        blur = f", size={self.size}, sigma={self.sigma:g}" if self.kind == "gaussian" else ""
        return f"Degradation.{self.kind}({self.scale}{blur})"

    @property
    def offset(self) -> float:
        """The sampling grid: LR pixel i is centred at HR coordinate scale * i + offset."""
        offsets = {
            "box": (self.scale - 1) / 2,
            "gaussian": (self.scale - 1) // 2,
            "matlab": self.scale // 2,
        }
        return offsets[self.kind]

    def __call__(self, hr: ArrayLike) -> Array:
        """Degrade one image or a stack."""
        return self.apply(as_images(hr, "hr"))

    def apply(self, hr: Array) -> Array:
        """The bare linear map D, for values that need not be pixels."""
        return self.matrix(hr.shape[-2]) @ hr @ self.matrix(hr.shape[-1]).T

    def adjoint(self, lr: Array) -> Array:
        """The transposed map D': spreads each LR value over the HR pixels that made it."""
        height, width = (self.scale * length for length in lr.shape[-2:])
        return self.matrix(height).T @ lr @ self.matrix(width)

    def matrix(self, length: int) -> Array:
        """The (length / scale, length) matrix that degrades one axis."""
        if length % self.scale:
            raise ValueError(
                f"a side of {length} pixels does not divide by the scale {self.scale}; "
                f"crop the images to a multiple of {self.scale}"
            )
        return _reduction_matrix(self, length)

    def enlarge(self, lr: Array, *, spline: bool = False) -> Array:
        """Interpolate to HR size on this degradation's own sampling grid. Linear: no clipping."""
        return interpolate(lr, self.scale, self.offset, spline=spline)


def interpolate(lr: Array, scale: int, offset: float, *, spline: bool = False) -> Array:
    """Enlarge by Keys' bicubic kernel or a cubic spline; LR pixel i sits at scale * i + offset."""
    rows, columns = (_enlargement_matrix(n, scale, offset, spline) for n in lr.shape[-2:])
    return rows @ lr @ columns.T


@functools.lru_cache(maxsize=64)
def _reduction_matrix(degradation: Degradation, length: int) -> Array:
    scale, identity = degradation.scale, np.eye(length)
    if degradation.kind == "box":
        matrix = identity.reshape(-1, scale, length).mean(axis=1)
    elif degradation.kind == "gaussian":
        blur = ndimage.gaussian_filter1d(
            identity, degradation.sigma, axis=0, mode="mirror", radius=degradation.size // 2
        )
        matrix = blur[int(degradation.offset) :: scale].copy()
    else:
        # An even window has no centre: MATLAB's runs from -1 to +2 at scale 4.
        origin = -1 if scale % 2 == 0 else 0
        blur = ndimage.uniform_filter1d(identity, scale, axis=0, mode="constant", origin=origin)
        centres = (np.arange(length // scale) + 0.5) * scale - 0.5
        matrix = _bicubic_matrix(centres, length, stretch=scale) @ blur
    matrix.flags.writeable = False  # every caller shares it
    return matrix


@functools.lru_cache(maxsize=64)
def _enlargement_matrix(length: int, scale: int, offset: float, spline: bool) -> Array:
    positions = (np.arange(length * scale) - offset) / scale
    if not spline:
        return _bicubic_matrix(positions, length)
    impulses = np.eye(length)
    return np.column_stack(
        [ndimage.map_coordinates(impulse, [positions], mode="nearest") for impulse in impulses]
    )


def _bicubic_matrix(positions: Array, length: int, stretch: int = 1) -> Array:
    """Row i samples a signal at positions[i]. A stretched kernel antialiases; edges repeat."""
    taps = np.floor(positions).astype(int)[:, None] + np.arange(-2 * stretch, 2 * stretch + 1)
    t = np.abs(positions[:, None] - taps) / stretch
    near, far = 1.5 * t**3 - 2.5 * t**2 + 1, -0.5 * t**3 + 2.5 * t**2 - 4 * t + 2
    weights = np.select([t <= 1, t <= 2], [near, far])
    matrix = np.zeros((len(positions), length))
    np.add.at(matrix, (np.arange(len(positions))[:, None], taps.clip(0, length - 1)), weights)
    return matrix / matrix.sum(axis=1, keepdims=True)
