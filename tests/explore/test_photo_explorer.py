import io

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import fhlib
from fhlib.datasets.faceset import in_pixels
from fhlib.explore import PhotoExplorer


@pytest.fixture
def explorer(tmp_path):
    return PhotoExplorer(method="lcr", out=tmp_path / "out")


@pytest.fixture
def photo(orl):
    """A PNG of a face off-centre in a large colour picture, and its landmarks."""
    source, file = orl.photos[20], io.BytesIO()
    face = Image.fromarray((source.read()[..., None] * [1, 0.8, 0.6]).astype(np.uint8))
    picture = Image.new("RGB", (1000, 800), "grey")
    picture.paste(face.resize((368, 448), Image.Resampling.BICUBIC), (500, 100))
    picture.save(file, "PNG")
    return file.getvalue(), in_pixels(source.landmarks, (448, 368)) + np.array([500, 100])


def upload(explorer, name, content):
    for start in range(0, max(len(content), 1), 50_000):
        piece = {"name": name, "size": len(content), "start": start}
        explorer.controls["upload"].receive(piece, content[start : start + 50_000])


def test_upload_three_clicks_and_save(explorer, photo, tmp_path):
    png, points = photo
    upload(explorer, "../Zoë <b>.png", png)
    assert np.abs(explorer.landmarks - points).max() < 50  # the proposal found the face
    for point in points[[1, 0]]:
        explorer.click(*(point / 2))  # the view is half size
        assert explorer.result is None
    explorer.controls["save"].click()
    assert "no result to save" in explorer.message
    explorer.click(*(points[2] / 2))
    assert_allclose(explorer.landmarks, points)
    explorer.controls["save"].click()
    saved = fhlib.read_pixels(tmp_path / "out" / "Zoë <b>.png")
    assert_allclose(saved / 255, explorer.result, atol=0.5001 / 255)
    assert "<b>" not in explorer.rows[0][-1].html()


def test_clicks_on_the_closer_view_land_where_its_marks_are(explorer):
    before, closer = explorer.landmarks, explorer.rows[0][1]
    for x, y in closer.points:
        explorer.click(x + 1, y, closer)
    assert_allclose(explorer.landmarks, before + np.array([1, 0]))


def test_naming_a_file_and_choosing_a_method(explorer, photo, tmp_path):
    (tmp_path / "my photo.png").write_bytes(photo[0])
    explorer.controls["file"].value = f'"{tmp_path / "my photo.png"}"'
    assert explorer.result.shape == (80, 80, 3)
    explorer.controls["method"].value = "bicubic"
    assert_allclose(explorer.result, explorer.portrait.bicubic, atol=0.02)
    assert isinstance(explorer.model, fhlib.Bicubic)
    explorer.controls["file"].value = "nowhere.png"
    assert "cannot read nowhere.png" in explorer.message


def test_bad_uploads_get_a_message(explorer):
    upload(explorer, "empty.jpg", b"")
    assert "empty.jpg: the file is empty" in explorer.message
    explorer.controls["upload"].receive({"name": "film.mov", "size": 10**10, "start": 0}, b"")
    assert "over the upload limit of 400 MB" in explorer.message


def test_a_still_never_shows_a_users_photo(explorer, photo):
    sample = explorer.still()
    upload(explorer, "a.png", photo[0])
    first = explorer.still()
    upload(explorer, "b.png", sample)
    assert explorer.still() == first != sample


def test_the_sample_is_a_stranger_to_its_model(explorer):
    original = explorer.portrait.original
    assert 25 < fhlib.psnr(explorer.result, original) < 35  # a training face would come back
