"""The check on an image that is handed to a playground."""

from numpy.typing import ArrayLike

from fhlib.checks import Array, as_images


def as_image(image: ArrayLike, name: str) -> Array:
    """A copy of one grey image, as floats in 0..1."""
    array = as_images(image, name)
    if array.ndim != 2:
        raise ValueError(f"{name} has shape {array.shape}; pass one grey image, such as faces[0]")
    return array.copy()
