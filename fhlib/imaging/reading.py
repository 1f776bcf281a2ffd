"""Read a photo, however it was saved."""

import io
import os
import threading
import warnings
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import Image, ImageCms, TiffImagePlugin, UnidentifiedImageError
from PIL.ExifTags import Base as Tag

from fhlib.checks import Array, in_unit_range

pillow_heif.register_heif_opener()

MAX_PIXELS = 160_000_000
# Pillow can open more, but only these hold photos (EPS, for one, would start Ghostscript).
FORMATS = ("JPEG", "PNG", "PPM", "TIFF", "BMP", "GIF", "WEBP", "HEIF", "AVIF", "JPEG2000")
LUMINANCE = np.array([0.299, 0.587, 0.114])  # ITU-R BT.601
#: What sets a photo upright, for each EXIF orientation.
UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
UNSIGNED, SIGNED = 1, 2  # a TIFF's SampleFormat
SAVE_PLAINLY = "save it as a PNG of 8 or 16 bits"

_warning_filters = threading.Lock()  # all threads share them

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
            image = _decoded(file)
            # ImageOps.exif_transpose also writes the other tags back, and fails on an odd one.
            turn = UPRIGHT.get(image.getexif().get(Tag.Orientation, 1))
            if image.mode.startswith(("I", "F")):
                image = _deep_grey(image)
            return _to_pixels(image if turn is None else image.transpose(turn))
    except Image.DecompressionBombError:
        cause = f"it has over {MAX_PIXELS // 10**6} megapixels; crop it around the face"
    except UnidentifiedImageError:
        cause = "it is not an image, or its header is damaged"
    except MemoryError:
        raise
    except Exception as error:  # a decoder fed a damaged file may raise anything
        detail = " ".join(str(error).split())
        cause = getattr(error, "strerror", None) or f"it is truncated or damaged ({detail})"
    raise ValueError(f"cannot read {name or source}: {cause}")


def _decoded(file: BinaryIO) -> Image.Image:
    # Pillow warns from 89 megapixels, which phones exceed; we have our own limit.
    with _warning_filters, warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        try:
            image = Image.open(file, formats=FORMATS)
        except UnidentifiedImageError:
            _explain_tiff(file)
            raise
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        if isinstance(image, TiffImagePlugin.TiffImageFile):
            _check_tiff(image.tag_v2)
            image.load()  # which warns again
    image.load()
    return image


def _check_tiff(tags: TiffImagePlugin.ImageFileDirectory_v2) -> None:
    """Refuse the TIFFs that Pillow decodes to wrong values, or whose white is anyone's guess."""
    bits, kind = tags.get(Tag.BitsPerSample, [1])[0], tags.get(Tag.SampleFormat, [UNSIGNED])[0]
    is_compressed = tags.get(Tag.Compression, 1) != 1
    if kind == SIGNED or (kind == UNSIGNED and bits > 16):
        raise OSError(0, f"it is a TIFF of signed or 32-bit integers; {SAVE_PLAINLY}")
    if bits > 8 and tags.get(Tag.PlanarConfiguration) == 2 and not is_compressed:
        raise OSError(0, f"it is a deep TIFF stored plane by plane; {SAVE_PLAINLY}")
    if bits > 16 and tags.prefix == b"MM" and is_compressed:
        raise OSError(0, f"it is a TIFF of compressed, big-endian floats; {SAVE_PLAINLY}")


def _explain_tiff(file: BinaryIO) -> None:
    """To Pillow, a sound TIFF with samples that it lacks, such as 64-bit floats, is no image."""
    file.seek(0)
    try:
        TiffImagePlugin.TiffImageFile(file)
    except SyntaxError as error:
        if "pixel mode" in str(error):
            cause = (
                f"it is a TIFF with a rare kind of sample, such as 64-bit floats; {SAVE_PLAINLY}"
            )
            raise OSError(0, cause) from None


def _deep_grey(image: Image.Image) -> Image.Image:
    """The photo on the scale 0..65535. Pillow's own conversion would clip it at 255."""
    tags = getattr(image, "tag_v2", {})
    values = np.asarray(image)
    white = 1 if image.mode == "F" else 2 ** tags.get(Tag.BitsPerSample, [16])[0] - 1
    if not (values.min() >= 0 and values.max() <= white):
        raise OSError(0, f"its values leave 0..{white}; {SAVE_PLAINLY}")
    levels = (values if white == 65535 else np.rint(values * (65535 / white))).astype(np.uint16)
    if tags.get(Tag.PhotometricInterpretation) == 0:  # WhiteIsZero
        levels = 65535 - levels
    if "transparency" in image.info:
        levels[values == image.info["transparency"]] = 65535
    deep = Image.fromarray(levels)
    deep.info = {"icc_profile": image.info.get("icc_profile")}
    return deep


def _to_pixels(image: Image.Image) -> Pixels:
    profile = image.info.get("icc_profile")
    is_grey = image.mode in ("1", "L", "LA", "I;16")
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        paper.alpha_composite(image.convert("RGBA"))
        image = paper
    if is_grey:
        grey = np.asarray(image if image.mode in ("L", "I;16") else image.convert("L"))
        return _grey_to_srgb(grey, profile) if profile else grey
    if profile:
        image = _to_srgb(image if image.mode in ("RGB", "CMYK") else image.convert("RGB"), profile)
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _grey_to_srgb(grey: Pixels, profile: bytes) -> Pixels:
    """Apply a grey profile's tone curve. Pillow gives it in 256 steps, which we join up."""
    ramp = np.arange(65536, dtype=np.uint16)
    shown = _to_srgb(Image.fromarray(ramp[None]), profile, ImageCms.Flags.NOOPTIMIZE)
    if shown.mode != "RGB":
        return grey
    steps, step = np.unique(np.asarray(shown)[0, :, 1], return_inverse=True)
    middles = np.bincount(step, ramp) / np.bincount(step)
    middles[[0, -1]] = 0, 65535
    white = np.iinfo(grey.dtype).max
    curve = np.interp(np.linspace(0, 65535, white + 1), middles, steps / 255)
    return np.rint(white * curve).astype(grey.dtype)[grey]


def _to_srgb(
    image: Image.Image, profile: bytes, flags: ImageCms.Flags = ImageCms.Flags.NONE
) -> Image.Image:
    try:
        own, srgb = io.BytesIO(profile), ImageCms.createProfile("sRGB")
        return ImageCms.profileToProfile(image, own, srgb, outputMode="RGB", flags=flags) or image
    except ImageCms.PyCMSError:
        return image  # viewers ignore a broken profile too
