"""Read a photo, however it was saved."""

import io
import os
import warnings
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from fhlib.checks import Array, in_unit_range

pillow_heif.register_heif_opener()
# Pillow warns from 89 megapixels, which phones exceed; read_pixels has its own limit.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)

MAX_PIXELS = 160_000_000
# Pillow can open more, but only these hold photos (EPS, for one, would start Ghostscript).
FORMATS = ("JPEG", "PNG", "PPM", "TIFF", "BMP", "GIF", "WEBP", "HEIF", "AVIF", "JPEG2000")
LUMINANCE = np.array([0.299, 0.587, 0.114])  # ITU-R BT.601

Pixels = NDArray[np.uint8] | NDArray[np.uint16]


def read_image(path: str | os.PathLike[str]) -> Array:
    """A photo as an upright grey image in 0..1. A bad file gives a ValueError that names it."""
    return to_grey(read_pixels(path))


def to_grey(pixels: NDArray) -> Array:
    """The luminance, in 0..1, of a grey (height, width) or colour (height, width, 3) photo."""
    grey = np.einsum("ijc,c->ij", pixels, LUMINANCE) if pixels.ndim == 3 else pixels
    return in_unit_range(grey, pixels.dtype).clip(0, 1)


def read_pixels(source: str | os.PathLike[str] | BinaryIO, name: str | None = None) -> Pixels:
    """A photo, upright, as unsigned integers: (height, width), or (height, width, 3) in sRGB.

    Integers keep a phone's photo small in memory. `name` stands for an open file in errors.
    """
    if isinstance(source, str | os.PathLike):
        source = Path(source).expanduser()
    try:
        # Given a name instead of an open file, Pillow scrambles a rotated, uncompressed TIFF.
        file = source.open("rb") if isinstance(source, Path) else source
        with file:
            if not file.read(1):
                raise OSError(0, "the file is empty")
            image = Image.open(file, formats=FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            ImageOps.exif_transpose(image, in_place=True)
            return _to_pixels(image)
    except Image.DecompressionBombError:
        cause = f"it has over {MAX_PIXELS // 10**6} megapixels; crop it around the face"
    except UnidentifiedImageError:
        cause = "it is not an image, or its header is damaged"
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        detail = " ".join(str(error).split())
        cause = getattr(error, "strerror", None) or f"it is truncated or damaged ({detail})"
    raise ValueError(f"cannot read {name or source}: {cause}")


def _to_pixels(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):
        return _deep_grey(image)
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        paper.info = {"icc_profile": image.info.get("icc_profile") if image.mode != "LA" else None}
        paper.alpha_composite(image.convert("RGBA"))
        image = paper.convert("L" if image.mode == "LA" else "RGB")
    if image.mode in ("RGB", "CMYK") and (profile := image.info.get("icc_profile")):
        image = _to_srgb(image, profile)
    mode = "L" if image.mode in ("L", "1") else "RGB"
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _deep_grey(image: Image.Image) -> NDArray[np.uint16]:
    """Pillow's own conversion would clip 16-bit and float values at 255."""
    values = np.asarray(image)
    white = 1 if image.mode == "F" else 65535
    if not (values.min() >= 0 and values.max() <= white):
        raise OSError(0, f"its values leave 0..{white}; save it with 8 or 16 bits")
    return (np.rint(values * 65535) if image.mode == "F" else values).astype(np.uint16)


def _to_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    try:
        srgb = ImageCms.createProfile("sRGB")
        return (
            ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
        )
    except ImageCms.PyCMSError:
        return image  # viewers ignore a broken profile too
