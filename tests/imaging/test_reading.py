import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

from fhlib import read_image

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
# How a camera stored the pixels, for each EXIF orientation.
STORED = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM", 5: "TRANSPOSE"}
STORED |= {6: "ROTATE_90", 7: "TRANSVERSE", 8: "ROTATE_270"}


@pytest.fixture
def photo(orl):
    return Image.fromarray(orl.photos[0].read())


def grey_levels_apart(path, photo):
    return np.abs(255 * read_image(path) - np.asarray(photo.convert("F"))).mean()


@pytest.mark.parametrize(
    ("name", "mode", "options", "loss"),
    [
        ("a.png", "L", {}, 0),
        ("a.pgm", "L", {}, 0),
        ("a.png", "RGBA", {}, 0),
        ("a.png", "LA", {}, 0),
        ("a.png", "P", {}, 0),
        ("a.gif", "P", {}, 0),
        ("a.png", "RGB", {"icc_profile": SRGB}, 0),
        ("a.png", "RGB", {"icc_profile": b"broken"}, 0),
        ("a.bmp", "RGB", {}, 0),
        ("a.tif", "CMYK", {"compression": "tiff_lzw"}, 0),
        ("a.webp", "RGB", {"lossless": True}, 0),
        ("a.jpg", "CMYK", {"quality": 98}, 1),
        ("a.jpg", "RGB", {"quality": 98, "progressive": True}, 1),
        ("IMG_0001.HEIC", "RGB", {"quality": 95}, 1),
        ("really a png.JPG", "L", {"format": "PNG"}, 0),
        ("Zoë à l'école.PNG", "L", {}, 0),
    ],
)
def test_the_same_photo_however_it_was_saved(photo, tmp_path, name, mode, options, loss):
    photo.convert(mode).save(tmp_path / name, **options)
    assert grey_levels_apart(tmp_path / name, photo) <= loss + 1e-9


@pytest.mark.parametrize(
    ("name", "dtype"), [("a.png", "<u2"), ("a.tif", "<u2"), ("a.tif", ">u2"), ("a.pgm", "<u2")]
)
def test_sixteen_bits(photo, tmp_path, name, dtype):
    Image.fromarray((np.asarray(photo, int) * 257).astype(dtype)).save(tmp_path / name)
    assert grey_levels_apart(tmp_path / name, photo) < 1e-9


def test_colour_becomes_luminance(photo, tmp_path):
    colour = Image.merge("RGB", [photo, photo.rotate(180), photo.point(lambda v: v // 2)])
    colour.save(tmp_path / "a.png")
    assert grey_levels_apart(tmp_path / "a.png", colour) < 1e-3


def test_transparent_pixels_are_white(tmp_path):
    Image.new("RGBA", (4, 4), (10, 200, 30, 0)).save(tmp_path / "a.png")
    assert read_image(tmp_path / "a.png") == pytest.approx(1)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "heic"])
@pytest.mark.parametrize("orientation", STORED)
def test_exif_rotation(photo, tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = photo.transpose(Image.Transpose[STORED[orientation]])
    options = {} if suffix == "tif" else {"quality": 95}
    stored.save(tmp_path / f"a.{suffix}", exif=exif.tobytes(), **options)
    assert grey_levels_apart(tmp_path / f"a.{suffix}", photo) < 2


@pytest.mark.parametrize("suffix", ["jpg", "png", "pgm", "tif", "bmp", "webp", "heic"])
@pytest.mark.parametrize(("kept", "cause"), [(0, "empty"), (0.6, "truncated|damaged")])
def test_a_broken_file_gets_one_line(photo, tmp_path, suffix, kept, cause):
    path = tmp_path / f"face.{suffix}"
    photo.save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ValueError, match=rf"^cannot read .*face\.{suffix}: .*({cause}).*$"):
        read_image(path)


def test_other_things_than_photos(tmp_path):
    (tmp_path / "notes.png").write_text("hello")
    with pytest.raises(ValueError, match=r"notes\.png: it is not an image"):
        read_image(tmp_path / "notes.png")
    with pytest.raises(ValueError, match=r"gone\.png: No such file"):
        read_image(tmp_path / "gone.png")


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.parametrize("side", [13_000, 60_000])
def test_too_many_pixels_are_refused_before_decoding(tmp_path, side):
    path = tmp_path / "huge.png"
    Image.new("RGB", (1, 1)).save(path)
    png = bytearray(path.read_bytes())
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    path.write_bytes(png)
    program = (
        "import resource, sys, psutil; from fhlib import read_image;"
        "cap = psutil.Process().memory_info().vms + 100_000_000;"
        "resource.setrlimit(resource.RLIMIT_AS, (cap, cap)); read_image(sys.argv[1])"
    )
    done = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True)
    assert "huge.png: it has over 160 megapixels" in done.stderr
