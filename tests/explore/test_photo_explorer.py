import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import fhlib
from fhlib.datasets.faceset import in_pixels
from fhlib.explore import PhotoExplorer


@pytest.fixture
def explorer(tmp_path):
    return PhotoExplorer(method="lcr", out=tmp_path / "out")


def png(picture):
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()


@pytest.fixture(scope="module")
def photo(orl):
    """A colour PNG of a large face, a small one and one upside down, and their landmarks."""
    picture, faces = Image.new("RGB", (1000, 600), "grey"), []
    for number, zoom, corner in [(30, 4, (500, 100)), (40, 0.5, (100, 100)), (60, 0.5, (90, 400))]:
        source, size = orl.photos[number], (round(92 * zoom), round(112 * zoom))
        face = Image.fromarray((source.read()[..., None] * [1, 0.8, 0.6]).astype(np.uint8))
        points = in_pixels(source.landmarks, size[::-1])
        if number == 60:
            face, points = face.rotate(180), np.subtract(size, 1) - points
        picture.paste(face.resize(size), corner)
        faces.append(points + corner)
    return png(picture), np.array(faces)


def upload(explorer, name, content):
    for start in range(0, max(len(content), 1), 50_000):
        piece = {"name": name, "size": len(content), "start": start}
        explorer.controls["upload"].receive(piece, content[start : start + 50_000])


def click(explorer, column, *places):
    """Click places of the photo, in the whole view (column 0) or the closer one (1)."""
    for place in places:
        view = explorer.rows[0][column]
        explorer.click(*view.in_view(place), view)


def drag(explorer, number, place):
    x, y = explorer.rows[0][1].in_view(place)
    event = {"kind": "drag", "row": 0, "column": 1, "number": number, "x": x, "y": y}
    explorer.canvas._handle_custom_msg(event, [])


def status(explorer):
    return explorer.rows[0][-1].text


def test_found_faces_are_boxed_and_a_click_chooses_one(explorer, photo, tmp_path):
    content, (large, small, _) = photo
    upload(explorer, "../Zoë <b>.png", content)
    whole = explorer.rows[0][0]
    assert whole.html().count("<polygon") == 2
    assert "Zoë &lt;b&gt;.png\n1000x600, 2 faces found" in whole.html()
    assert_allclose(explorer.landmarks, large, atol=12)
    click(explorer, 0, small.mean(axis=0))
    assert_allclose(explorer.landmarks, small, atol=1.5)
    explorer.controls["save"].click()
    saved = fhlib.read_pixels(tmp_path / "out" / "Zoë <b>.png")
    assert_allclose(saved / 255, explorer.result, atol=0.5001 / 255)
    assert "<b>" not in explorer.rows[0][-1].html()


def test_a_missed_face_is_marked_by_hand_after_a_click_that_zooms(explorer, photo):
    content, (_, _, missed) = photo
    upload(explorer, "a.png", content)
    before = explorer.result
    click(explorer, 0, missed.mean(axis=0) + 10)
    assert explorer.rows[0][1].image.shape == (96, 96, 3)
    explorer.controls["zoom in"].click()
    assert explorer.rows[0][1].image.shape == (48, 48, 3)
    explorer.controls["zoom out"].click()
    click(explorer, 1, *missed[[1, 0, 2]])
    assert "the mouth is above the eyes" in status(explorer)
    assert explorer.result is before
    explorer.controls["sideways"].value = True
    assert_allclose(explorer.landmarks, missed)
    assert_array_equal(
        explorer.result, fhlib.Studio("lcr").hallucinate(explorer.photo, missed).result
    )


def test_a_point_moves_alone_and_undo_brings_it_back(explorer):
    before, result = explorer.landmarks, explorer.result
    assert [explorer.rows[0][1].html().count(f">{name}<") for name in ("eye", "mouth")] == [2, 1]
    drag(explorer, 2, before[2] + [1, 3])
    assert_allclose(explorer.landmarks - before, [[0, 0], [0, 0], [1, 3]], atol=1e-9)
    assert not np.array_equal(explorer.result, result)
    explorer.controls["undo"].click()
    assert_array_equal(explorer.result, result)
    explorer.controls["undo"].click()
    assert "nothing to undo" in explorer.message


@pytest.mark.parametrize("column", [0, 1])
def test_a_stray_click_keeps_the_result(explorer, tmp_path, column):
    result, points = explorer.result, explorer.rows[0][1].points
    click(explorer, column, np.array([2, 12]))
    assert explorer.result is result
    explorer.controls["save"].click()
    assert (tmp_path / "out" / "orl-sample.png").is_file()
    explorer.controls["undo"].click()
    assert explorer.rows[0][1].points == points


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        ([(27, 51), (45, 88), (63, 50)], "the order is eye, eye, mouth"),
        ([(63, 50), (45, 88), (27, 51)], "the order is eye, eye, mouth"),
        ([(45, 88), (27, 51), (63, 50)], "the order is eye, eye, mouth"),
        ([(27, 51), (63, 50), (45, 20)], "the mouth is above the eyes"),
        ([(27, 51), (63, 50), (45, 60)], "too near the eyes"),
        ([(42, 51), (48, 50), (45, 88)], "too far from the eyes"),
        ([(27, 51), (47, 51), (80, 75)], "too far to one side"),
        ([(27, 51), (27, 51), (45, 88)], "on the same pixel"),
    ],
)
def test_points_that_make_no_face_are_explained(explorer, points, cause):
    result = explorer.result
    click(explorer, 1, *np.array(points))
    assert cause in status(explorer)
    assert "sharp face" not in status(explorer)
    assert explorer.result is result


def test_no_face_is_said_and_nothing_is_made_of_the_background(explorer):
    result = explorer.result
    upload(explorer, "wall.png", png(Image.new("L", (300, 200), 128)))
    assert "No face was found" in status(explorer)
    assert explorer.result is None
    explorer.controls["zoom in"].click()
    assert "click the photo" in explorer.message
    explorer.controls["save"].click()
    assert "no result to save" in explorer.message
    explorer.controls["undo"].click()
    assert_array_equal(explorer.result, result)


def test_naming_a_file_and_choosing_a_method(explorer, photo, tmp_path):
    path = tmp_path / "my photo.png"
    explorer.controls["file"].value = f'"{path}"'
    assert "cannot read" in explorer.message
    path.write_bytes(photo[0])
    explorer.controls["file"]._handle_custom_msg({"path": f'"{path}"'}, [])  # Enter, once more
    assert explorer.result.shape == (80, 80, 3)
    explorer.controls["method"].value = "bicubic"
    assert_allclose(explorer.result, explorer.portrait.bicubic, atol=0.02)
    assert isinstance(explorer.model, fhlib.Bicubic)
    labels = dict(explorer.controls["method"].options)
    assert labels["residual-net (slow to train)"] == "residual-net"


def test_a_bad_upload_gets_a_message_and_leaves_the_result_to_save(explorer, tmp_path):
    result = explorer.result
    upload(explorer, "empty.jpg", b"")
    assert "empty.jpg: the file is empty" in explorer.message
    explorer.controls["upload"].receive({"name": "film.mov", "size": 10**10, "start": 0}, b"")
    assert "over the upload limit of 400 MB" in explorer.message
    assert explorer.result is result
    explorer.controls["save"].click()
    assert_allclose(fhlib.read_image(tmp_path / "out" / "orl-sample.png"), result, atol=0.002)


def test_a_still_never_shows_a_users_photo(explorer, photo):
    sample = explorer.still()
    upload(explorer, "a.png", photo[0])
    first = explorer.still()
    upload(explorer, "orl-sample", sample)
    assert explorer.still() == first != sample


def test_the_sample_is_a_stranger_to_its_model(explorer):
    original = explorer.portrait.original
    assert 25 < fhlib.psnr(explorer.result, original) < 35  # a training face would come back
