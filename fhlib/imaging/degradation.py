"""How a sharp face becomes a tiny one, and plain interpolation back."""

import functools
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage, optimize

from fhlib.checks import (
    Array,
    Indices,
    as_images,
    in_unit_range,
    require_choice,
    require_count,
    require_number,
)

ESTIMATE_PIXELS = 20_000  # of LR faces: plenty for a few dozen taps
ROUNDING = 0.5 / 255  # the most that saving in 8 bits changes a pixel
UNRELATED = 0.6  # a misfit of this share of the faces' contrast is more than noise


@dataclass(frozen=True)
class Degradation:
    """Blur, then keep one pixel in `scale` each way.

    Build one with `box`, `gaussian` or `matlab`, or `estimate` it from pairs of faces. All are
    linear and separable: LR = D_rows @ HR @ D_columns', with each D from `matrix`.

    >>> Degradation.box(4)(np.ones((80, 80))).shape
    (20, 20)
    """

    kind: Literal["box", "gaussian", "matlab", "estimated"]
    scale: int
    size: int = 7
    sigma: float = 1.0
    #: An estimated blur along one axis, centred on each block of `scale` pixels.
    taps: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        require_choice("kind", self.kind, ("box", "gaussian", "matlab", "estimated"))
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

    @classmethod
    def estimate(cls, lr: ArrayLike, hr: ArrayLike) -> Self:
        """The blur, five LR pixels wide, that turns the stack `hr` into `lr` with least error."""
        lr, hr = as_images(lr, "lr"), as_images(hr, "hr")
        scale, some = scale_between(lr, hr), _sample(lr)
        box = np.pad(np.full(scale, 1 / scale), 2 * scale)

        def errors(taps: Array) -> Array:
            rows, columns = (_taps_matrix(taps, scale, length) for length in hr.shape[1:])
            # The faint pull toward the block mean settles what the faces leave open.
            return np.append(rows @ hr[some] @ columns.T - lr[some], 0.01 * (taps - box))

        return cls("estimated", scale, taps=tuple(optimize.least_squares(errors, box).x.tolist()))

    def misfit(self, lr: Array, hr: Array) -> Array:
        """How far each LR face is from its degraded HR face: the root mean square difference."""
        return np.sqrt(np.mean((self.apply(hr) - lr) ** 2, axis=(-2, -1)))

    def check_against(self, lr: Array, hr: Array) -> None:
        """Refuse pairs that were not made this way. Noise and rounding are no contradiction."""
        some = _sample(lr)
        lr, hr = lr[some], hr[some]
        misfit = self.misfit(lr, hr).mean()
        if misfit <= ROUNDING:
            return
        best = self.estimate(lr, hr).misfit(lr, hr).mean()
        if best >= UNRELATED * lr.std(axis=(1, 2)).mean() or lr.std() < ROUNDING:
            raise ValueError(
                "the LR faces are not reduced copies of the HR faces, and this method relies on "
                "that; check their order and alignment, or use one that only learns, such as LcR"
            )
        if misfit > 1.1 * best + ROUNDING:
            raise ValueError(
                f"the pairs contradict {self}, which misses the LR faces by {255 * misfit:.1f} "
                "grey levels; pass degradation=Degradation.estimate(lr, hr)"
            )

    def __repr__(self) -> str:
        if self.kind == "estimated":
            return f"Degradation(estimated from pairs, scale {self.scale})"
        blur = f", size={self.size}, sigma={self.sigma:g}" if self.kind == "gaussian" else ""
        return f"Degradation.{self.kind}({self.scale}{blur})"

    @property
    def offset(self) -> float:
        """The sampling grid: LR pixel i is centred at HR coordinate scale * i + offset."""
        if self.kind == "estimated":
            places = np.arange(len(self.taps)) - (len(self.taps) - self.scale) / 2
            return float(places @ self.taps / sum(self.taps))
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
        return self.matrix(hr.shape[-2]) @ in_unit_range(hr) @ self.matrix(hr.shape[-1]).T

    def adjoint(self, lr: Array) -> Array:
        """The transposed map D': spreads each LR value over the HR pixels that made it."""
        height, width = (self.scale * length for length in lr.shape[-2:])
        return self.matrix(height).T @ in_unit_range(lr) @ self.matrix(width)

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
    lr = in_unit_range(lr)
    rows, columns = (enlargement_matrix(n, scale, offset, spline) for n in lr.shape[-2:])
    return rows @ lr @ columns.T


def scale_between(lr: Array, hr: Array) -> int:
    """How many times larger the faces of one stack are than those of the other."""
    if lr.ndim != 3 or hr.ndim != 3 or len(lr) != len(hr):
        raise ValueError(
            f"lr has shape {lr.shape} and hr {hr.shape}; pass two stacks (n, height, width) "
            "with the same number of faces"
        )
    scale = hr.shape[1] // lr.shape[1]
    if hr.shape[1:] != (scale * lr.shape[1], scale * lr.shape[2]):
        raise ValueError(
            f"lr faces have shape {lr.shape[1:]} and hr faces {hr.shape[1:]}; pass lr first, "
            "and make hr the same whole number of times larger both ways"
        )
    return scale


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
    elif degradation.kind == "estimated":
        matrix = _taps_matrix(np.array(degradation.taps), scale, length)
    else:
        # An even window has no centre: MATLAB's runs from -1 to +2 at scale 4.
        origin = -1 if scale % 2 == 0 else 0
        blur = ndimage.uniform_filter1d(identity, scale, axis=0, mode="constant", origin=origin)
        centres = (np.arange(length // scale) + 0.5) * scale - 0.5
        matrix = _bicubic_matrix(centres, length, stretch=scale) @ blur
    matrix.flags.writeable = False  # every caller shares it
    return matrix


@functools.lru_cache(maxsize=64)
def enlargement_matrix(length: int, scale: int, offset: float, spline: bool = False) -> Array:
    """The (scale * length, length) matrix that interpolates one axis."""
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
    matrix = _spread(weights, taps, length)
    return matrix / matrix.sum(axis=1, keepdims=True)


def _sample(lr: Array) -> slice:
    return slice(None, None, max(lr.size // ESTIMATE_PIXELS, 1))


def _taps_matrix(taps: Array, scale: int, length: int) -> Array:
    firsts = np.arange(0, length, scale) - (len(taps) - scale) // 2
    return _spread(taps[None], firsts[:, None] + np.arange(len(taps)), length)


def _spread(weights: Array, pixels: Indices, length: int) -> Array:
    """Row i holds weights[i] in the columns pixels[i]. Those past an edge count for the edge."""
    matrix = np.zeros((len(pixels), length))
    rows = np.arange(len(pixels))[:, None]
    np.add.at(matrix, (rows, pixels.clip(0, length - 1)), np.broadcast_to(weights, pixels.shape))
    return matrix
