"""Cut images into overlapping square patches, and merge patches back."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from fhlib.checks import Array, require_count


@dataclass(frozen=True)
class PatchGrid:
    """Patches of `size` pixels that share `overlap` with the next, on images of one shape.

    The last patch of each row and column lies flush with the border: nothing is padded or lost.

    >>> grid, face = PatchGrid((20, 20), size=3, overlap=1), np.eye(20)
    >>> grid.cut(face).shape
    (10, 10, 3, 3)
    >>> np.array_equal(grid.merge(grid.cut(face)), face)
    True
    """

    image_shape: tuple[int, ...]
    size: int = 3
    overlap: int = 1

    def __post_init__(self) -> None:
        require_count("patch_size", self.size)
        require_count("overlap", self.overlap, least=0)
        if self.overlap >= self.size:
            raise ValueError(
                f"overlap {self.overlap} is not below the patch size {self.size}; "
                f"lower overlap to {self.size - 1} or less, or raise patch_size"
            )
        if self.size > min(self.image_shape):
            raise ValueError(
                f"patch size {self.size} does not fit in a {self.image_shape} image; "
                f"lower patch_size to {min(self.image_shape)} or less"
            )

    @property
    def tops(self) -> NDArray[np.intp]:
        """The first pixel row of each row of patches."""
        return self._starts(self.image_shape[0])

    @property
    def lefts(self) -> NDArray[np.intp]:
        """The first pixel column of each column of patches."""
        return self._starts(self.image_shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        """How many rows and columns of patches there are."""
        return len(self.tops), len(self.lefts)

    def scaled(self, scale: int) -> "PatchGrid":
        """The same patches on an image `scale` times larger."""
        shape = tuple(scale * length for length in self.image_shape)
        return PatchGrid(shape, scale * self.size, scale * self.overlap)

    def window(self, row: int, col: int) -> tuple[slice, slice]:
        """The pixels of one patch: `image[grid.window(row, col)]`."""
        for name, index, count in zip(("row", "col"), (row, col), self.shape, strict=True):
            if not isinstance(index, int | np.integer) or not 0 <= index < count:
                raise ValueError(f"{name} is {index!r}; choose a patch from 0 to {count - 1}")
        top, left = int(self.tops[row]), int(self.lefts[col])
        return slice(top, top + self.size), slice(left, left + self.size)

    def cut(self, images: Array) -> Array:
        """(..., height, width) to (..., rows, cols, size, size)."""
        if images.shape[-2:] != tuple(self.image_shape):
            raise ValueError(f"images have shape {images.shape}; pass {self.image_shape} images")
        windows = sliding_window_view(images, (self.size, self.size), axis=(-2, -1))
        return windows[..., self.tops[:, None], self.lefts, :, :]

    def merge(self, patches: Array) -> Array:
        """(..., rows, cols, size, size) to (..., height, width), averaging the overlaps."""
        expected = (*self.shape, self.size, self.size)
        if patches.shape[-4:] != expected:
            raise ValueError(f"patches have shape {patches.shape}; it must end in {expected}")
        height, width = self.image_shape
        strips = np.zeros((*patches.shape[:-3], self.size, width))
        for col, left in enumerate(self.lefts):
            strips[..., left : left + self.size] += patches[..., col, :, :]
        total = np.zeros((*patches.shape[:-4], height, width))
        for row, top in enumerate(self.tops):
            total[..., top : top + self.size, :] += strips[..., row, :, :]
        return total / self.coverage()

    def membership(self, axis: int) -> Array:
        """1 where pixel i (a row of the result) lies in patch j (a column), along one axis."""
        length = self.image_shape[axis]
        inside = np.arange(length)[:, None] - self._starts(length)
        return ((inside >= 0) & (inside < self.size)).astype(np.float64)

    def coverage(self) -> Array:
        """How many patches cover each pixel."""
        return np.outer(self.membership(0).sum(axis=1), self.membership(1).sum(axis=1))

    def _starts(self, length: int) -> NDArray[np.intp]:
        starts = np.arange(0, length - self.overlap, self.size - self.overlap)
        return np.minimum(starts, length - self.size)
