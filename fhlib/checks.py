"""The array types, and the checks that turn a bad argument into advice."""

import math
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

# Interpolation and noise overshoot 0..1 a little; an image in 0..255 does so by far more.
LOWEST_PIXEL, HIGHEST_PIXEL = -1.0, 2.0
# A patch may be as narrow as a pixel has channels, but it is no higher than this.
SMALLEST_PHOTO = 7


def in_unit_range(values: ArrayLike, dtype: np.dtype | None = None) -> Array:
    """Floats in which white is 1. `dtype` is that of the pixels, if `values` are means of them."""
    values = np.asarray(values)
    dtype = dtype or values.dtype
    if dtype.kind == "u":
        return values / float(np.iinfo(dtype).max)
    return values.astype(np.float64, copy=False)


def as_images(images: ArrayLike, name: str = "images") -> Array:
    """Return one image (height, width) or a stack (n, height, width) as floats in 0..1."""
    try:
        array = np.asarray(images)
    except ValueError:
        raise ValueError(f"{name} differ in size; crop or align them to one size") from None
    if array.size == 0:
        raise ValueError(f"{name} is empty (shape {array.shape}); pass at least one face")
    if array.ndim not in (2, 3):
        raise ValueError(
            f"{name} has shape {array.shape}; pass a grey image (height, width) "
            "or a stack (n, height, width)"
        )
    if array.ndim == 3 and array.shape[2] <= 4 and array.shape[1] > SMALLEST_PHOTO:
        raise ValueError(
            f"{name} has shape {array.shape}, like a colour image; pass a grey one: "
            "fhlib.read_image reads one, and image[..., :3] @ [0.299, 0.587, 0.114] converts one"
        )
    if array.dtype.kind == "u":
        return in_unit_range(array)
    if array.dtype.kind not in "fib":
        raise ValueError(f"{name} has type {array.dtype}; pass floats in 0..1")
    low, high = float(array.min()), float(array.max())
    if not (math.isfinite(low) and math.isfinite(high)):
        raise ValueError(f"{name} holds NaN or infinity; replace those pixels with finite values")
    if low < LOWEST_PIXEL or high > HIGHEST_PIXEL:
        raise ValueError(
            f"{name} runs from {low:g} to {high:g}, but images are floats in 0..1; "
            "divide by 255, or pass them as uint8"
        )
    return array.astype(np.float64, copy=False)


def as_image(image: ArrayLike, name: str) -> Array:
    """A copy of one grey image, as floats in 0..1."""
    array = as_images(image, name)
    if array.ndim != 2:
        raise ValueError(f"{name} has shape {array.shape}; pass one face, such as {name}[0]")
    return array.copy()


def as_result(values: ArrayLike, shape: tuple[int, ...], function: str) -> Array:
    """What a function that users may replace has returned, as floats of the right shape."""
    array = np.asarray(values, dtype=np.float64, order="C")
    if array.shape != shape:
        got = "None" if values is None else f"shape {array.shape}"
        raise ValueError(f"{function} returned {got}; for this stack it must return shape {shape}")
    if not math.isfinite(array.sum()):
        raise ValueError(f"{function} returned NaN or infinity; check it for a division by 0")
    return array


def require_number(
    name: str, value: object, *, positive: bool = False, least: float = 0, most: float = math.inf
) -> None:
    """Refuse anything but a finite number from `least` to `most` (above 0 if `positive`)."""
    number = float(value) if isinstance(value, Real) else math.nan
    if not (least <= number <= most and number < math.inf) or (positive and number == 0):
        bound = "above 0" if positive else f"of at least {least:g}"
        bound += f", and {most:g} or less" if most < math.inf else ""
        raise ValueError(f"{name} is {value!r}; set it to a finite number {bound}")


def require_count(name: str, value: object, *, least: int = 1) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} is {value!r}; set it to a whole number of at least {least}")


def require_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    """Refuse a value that is not among `choices`."""
    if isinstance(value, np.ndarray) or value not in choices:
        raise ValueError(f"{name} is {value!r}; choose from {', '.join(map(repr, choices))}")


def require_switch(name: str, value: object) -> None:
    """Refuse anything but True or False: the text "no" would count as True."""
    require_choice(name, value, (False, True))
