"""What can happen to a face on its way to us. Sizes are in the pixels of the face that is given.

>>> face = np.ones((20, 20))
>>> int((Band()(face) == 0).sum())
56
>>> spoil(face, [Blur(1.0), Noise(0.02), JPEG(40)], random=7).shape
(20, 20)
"""

import inspect
import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from PIL import Image
from scipy import ndimage

from fhlib.checks import Array, as_image, require_count, require_number
from fhlib.imaging.alignment import EYE_LEVEL

#: None; a piece below; a function of one face, and of `random` if it asks; or several, in order.
Damage = Callable[..., ArrayLike] | Sequence[Callable[..., ArrayLike]] | None


def spoil(face: ArrayLike, damage: Damage, random: Generator | int = 0) -> Array:
    """One face after `damage`, clipped to 0..1. `random` is a seed or a generator."""
    face, random = as_image(face, "face"), np.random.default_rng(random)
    for piece in damage if isinstance(damage, Sequence) else filter(None, [damage]):
        if isinstance(piece, type) or not callable(piece):
            raise TypeError(f"damage is {piece!r}; pass a function, or such as fhlib.damage.Band()")
        seeded = {"random": random} if _asks_for_random(piece) else {}
        result = as_image(piece(face, **seeded), f"the result of {name_of(piece)}")
        if result.shape != face.shape:
            raise ValueError(
                f"{name_of(piece)} made a {face.shape} face {result.shape}; keep its size"
            )
        face = result.clip(0, 1)
    return face


def name_of(damage: Damage) -> str:
    """A label for tables and lists."""
    if isinstance(damage, list | tuple):
        return " + ".join(map(name_of, damage)) or "none"
    return "none" if damage is None else getattr(damage, "__name__", None) or repr(damage)


def named_damage(damages: Sequence[Damage] | Mapping[str, Damage]) -> dict[str, Damage]:
    """Alternatives by name, from a dictionary or a list."""
    if isinstance(damages, Mapping):
        return dict(damages)
    several: Sequence[Any] = damages if isinstance(damages, list | tuple) else [damages]
    by_name = {name_of(damage): damage for damage in several}
    if len(by_name) < len(several):
        raise ValueError('give each damage a name of its own, as in {"band": fhlib.damage.Band()}')
    return by_name


class Piece(ABC):
    """One kind of damage: `piece(face)`, or `piece(face, random)` with a seed or a generator."""

    def __call__(self, face: ArrayLike, random: Generator | int = 0) -> Array:
        return self._apply(as_image(face, "face"), np.random.default_rng(random)).clip(0, 1)

    @abstractmethod
    def _apply(self, face: Array, random: Generator) -> Array:
        """`face` is a copy, and may be changed."""


@dataclass(frozen=True)
class Band(Piece):
    """A black bar, in fractions of the face's sides. By default it hides an aligned face's eyes."""

    height: float = 0.2
    width: float = 0.7
    level: float = round(EYE_LEVEL, 2)

    def __post_init__(self) -> None:
        for name in ("height", "width", "level"):
            require_number(name, getattr(self, name), most=1)

    def _apply(self, face: Array, random: Generator) -> Array:
        height, width = round(self.height * face.shape[0]), round(self.width * face.shape[1])
        top, left = round(self.level * len(face) - height / 2), (face.shape[1] - width) // 2
        face[max(top, 0) : top + height, left : left + width] = 0
        return face


@dataclass(frozen=True)
class Block(Piece):
    """A square of one random grey at a random place. `side` is a fraction of the shorter side."""

    side: float = 0.3

    def __post_init__(self) -> None:
        require_number("side", self.side, most=1)

    def _apply(self, face: Array, random: Generator) -> Array:
        side = round(self.side * min(face.shape))
        top, left = random.integers(np.subtract(face.shape, side), endpoint=True)
        face[top : top + side, left : left + side] = random.random()
        return face


@dataclass(frozen=True)
class Impulses(Piece):
    """Salt and pepper: each pixel turns black or white with the probability `share`."""

    share: float = 0.1

    def __post_init__(self) -> None:
        require_number("share", self.share, most=1)

    def _apply(self, face: Array, random: Generator) -> Array:
        hit, white = random.random(face.shape) < self.share, random.random(face.shape) < 0.5
        return np.where(hit, white, face)


@dataclass(frozen=True)
class Shift(Piece):
    """Misalignment: the face moves by `pixels`, in a random direction. Its edge repeats."""

    pixels: float = 0.5

    def __post_init__(self) -> None:
        require_number("pixels", self.pixels)

    def _apply(self, face: Array, random: Generator) -> Array:
        angle = random.uniform(0, 2 * np.pi)
        move = self.pixels * np.sin(angle), self.pixels * np.cos(angle)
        return ndimage.shift(face, move, mode="nearest")


@dataclass(frozen=True)
class Blur(Piece):
    """A Gaussian blur of standard deviation `sigma`."""

    sigma: float = 1.0

    def __post_init__(self) -> None:
        require_number("sigma", self.sigma, most=1000)

    def _apply(self, face: Array, random: Generator) -> Array:
        return ndimage.gaussian_filter(face, self.sigma)


@dataclass(frozen=True)
class JPEG(Piece):
    """Saving as a JPEG file of this `quality`, from 1 to 100."""

    quality: int = 40

    def __post_init__(self) -> None:
        require_count("quality", self.quality)
        require_number("quality", self.quality, least=1, most=100)

    def _apply(self, face: Array, random: Generator) -> Array:
        file, image = io.BytesIO(), Image.fromarray(np.rint(255 * face.clip(0, 1)).astype(np.uint8))
        image.save(file, "JPEG", quality=int(self.quality))
        return np.asarray(Image.open(file)) / 255


@dataclass(frozen=True)
class Noise(Piece):
    """Gaussian noise of standard deviation `sigma`, on the 0..1 scale."""

    sigma: float = 0.02

    def __post_init__(self) -> None:
        require_number("sigma", self.sigma)

    def _apply(self, face: Array, random: Generator) -> Array:
        return face + random.normal(0, self.sigma, face.shape)


def _asks_for_random(piece: Callable[..., ArrayLike]) -> bool:
    if isinstance(piece, Piece):
        return True
    return not isinstance(piece, np.ufunc) and "random" in inspect.signature(piece).parameters
