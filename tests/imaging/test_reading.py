import re
import struct
import subprocess
import sys
import warnings
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms

from fhlib import read_image, read_pixels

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


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
def test_an_odd_exif_tag_does_not_stop_the_rotation(photo, tmp_path, suffix):
    orientation = struct.pack("<HHIHH", 0x0112, 3, 1, 6, 0)
    resolution_as_text = struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + orientation + resolution_as_text + bytes(4)
    stored = photo.transpose(Image.Transpose.ROTATE_90)
    stored.save(tmp_path / f"a.{suffix}", exif=exif, quality=95)
    assert grey_levels_apart(tmp_path / f"a.{suffix}", photo) < 2


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("photometric", ["minisblack", "miniswhite", "rgb", "planar rgb"])
@pytest.mark.parametrize("kind", ["u1", "u2", "u4", "i1", "i2", "i4", "f2", "f4", "f8"])
def test_a_tiff_is_read_rightly_or_refused_for_its_samples(
    photo, tmp_path, kind, photometric, order, compression
):
    values = np.asarray(photo) / 255
    values = 1 - values if photometric == "miniswhite" else values
    if "rgb" in photometric:
        values = np.stack([values] * 3, axis=0 if "planar" in photometric else -1)
    if kind[0] != "f":
        values = np.rint(values * np.iinfo(kind).max)
    options = {"photometric": photometric.split()[-1], "compression": compression}
    options["planarconfig"] = "separate" if "planar" in photometric else None
    tifffile.imwrite(tmp_path / "a.tif", values.astype(kind), byteorder=order, **options)
    try:
        assert grey_levels_apart(tmp_path / "a.tif", photo) < 0.01
    except ValueError as error:
        assert re.search("it is a (deep )?TIFF .*; save it as a PNG", str(error))
        is_common = (kind, order) in [("u2", "<"), ("f4", "<")] and photometric.startswith("minis")
        assert kind != "u1" and not is_common


def test_a_tiff_of_twelve_bits_is_white_at_4095(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.array([[0xFF, 0xF4, 0x00]], np.uint8))
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as tiff:
        tiff.pages[0].tags["ImageWidth"].overwrite(2)
        tiff.pages[0].tags["BitsPerSample"].overwrite(12)
    assert read_image(tmp_path / "a.tif")[0] == pytest.approx([1, 0x400 / 4095], abs=1e-5)


def grey_profile(gamma):
    """The least that the ICC specification asks of a grey profile: a white point and a curve."""
    white = struct.pack(">3i", 63190, 65536, 54061)
    curve = b"curv" + struct.pack(">IIHH", 0, 1, round(256 * gamma), 0)
    table = struct.pack(">I4sII4sII", 2, b"wtpt", 156, 20, b"kTRC", 176, 16)
    header = struct.pack(">III", 192, 0, 0x02100000) + b"mntrGRAYXYZ " + bytes(12) + b"acsp"
    header = (header.ljust(68, b"\0") + white).ljust(128, b"\0")
    return header + table + b"XYZ " + bytes(4) + white + curve


@pytest.mark.parametrize("gamma", [1.0, 1.8])
@pytest.mark.parametrize(
    ("name", "mode"), [("a.png", "L"), ("a.png", "LA"), ("a.png", "I;16"), ("a.tif", "I;16")]
)
def test_a_grey_profile_is_applied(tmp_path, name, mode, gamma):
    dtype = np.uint16 if mode == "I;16" else np.uint8
    stored = np.arange(np.iinfo(dtype).max + 1, dtype=dtype).reshape(16, -1)
    Image.fromarray(stored).convert(mode).save(tmp_path / name, icc_profile=grey_profile(gamma))
    light = (stored / stored.max()) ** gamma
    srgb = np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)
    grey = read_image(tmp_path / name)
    assert np.abs(grey - srgb).max() < 0.7 / 255
    assert len(np.unique(grey)) > stored.size / 2  # the depth is kept


@pytest.mark.parametrize("profile", [SRGB, b"broken"], ids=["for colour", "broken"])
def test_a_profile_that_does_not_fit_a_grey_photo_is_ignored(photo, tmp_path, profile):
    photo.save(tmp_path / "a.png", icc_profile=profile)
    assert grey_levels_apart(tmp_path / "a.png", photo) < 1e-9


def test_a_palette_follows_its_profile(tmp_path):
    swapped = SRGB.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    Image.new("RGB", (4, 4), "red").quantize().save(tmp_path / "a.png", icc_profile=swapped)
    assert read_pixels(tmp_path / "a.png")[0, 0].tolist() == pytest.approx([0, 0, 255], abs=2)


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_a_photo_that_pillow_calls_large_is_read_quietly(photo, tmp_path, monkeypatch, suffix):
    photo.save(tmp_path / f"a.{suffix}", compression="tiff_lzw")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10_000)
    with warnings.catch_warnings(action="error"):
        before = list(warnings.filters)
        assert grey_levels_apart(tmp_path / f"a.{suffix}", photo) < 1e-9
        assert warnings.filters == before


IMPORT_TWICE = """
import importlib, pathlib, sys, warnings, fhlib

package = pathlib.Path(fhlib.__file__).parent
files = [path.relative_to(package.parent).with_suffix("") for path in package.rglob("*.py")]
names = [".".join(file.parts) for file in files if not file.name.startswith("__")]
for first_time in (True, False):  # other packages set their own filters the first time
    for name in [name for name in sys.modules if name.split(".")[0] == "fhlib"]:
        del sys.modules[name]
    for name in names:
        warnings.resetwarnings()
        try:
            importlib.import_module(name)
        except ImportError:  # it needs an extra
            continue
        if not first_time:
            print(name, warnings.filters)
"""


def test_importing_any_module_changes_no_warning_filter():
    lines = subprocess.check_output([sys.executable, "-c", IMPORT_TWICE], text=True).splitlines()
    assert "fhlib.imaging.reading []" in lines
    assert [line for line in lines if not line.endswith(" []")] == []
