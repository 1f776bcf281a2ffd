import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import fhlib
from fhlib.datasets import framing
from fhlib.datasets.faceset import in_pixels
from fhlib.datasets.landmarks import FACE, POINTS, read_landmarks
from fhlib.imaging.alignment import crop_height

# The width, height, eye row and mouth row of well-known crops.
STYLES = {
    "CelebA": (178, 218, 111.5, 152),
    "FFHQ": (256, 256, 121, 187),
    "FEI": (260, 360, 170, 262),
    "Yale B": (168, 192, 50, 152),
}


def write(folder, photos, picture):
    for photo in photos:
        path = (folder / photo.name).with_suffix(".png")
        path.parent.mkdir(parents=True, exist_ok=True)
        picture(photo).save(path)
    return folder


def placed(photo, size, eyes, drop):
    """The photo on a wall, with its eyes' midpoint at `eyes` and its mouth `drop` below."""
    pixels = photo.read()
    points = in_pixels(photo.landmarks, pixels.shape)
    step = crop_height(points) * 41 / 80 / drop
    left, top = points[:2].mean(axis=0) + 0.5 - step * np.array(eyes)
    mapping = step, 0, left, 0, step, top
    image = Image.fromarray(pixels)
    return image.transform(size, Image.AFFINE, mapping, Image.BICUBIC, fillcolor=60)


@pytest.fixture
def few(orl):
    return orl.photos[::30]


@pytest.mark.parametrize("wander", [0, 50])
def test_uncropped_photos_are_aligned(few, tmp_path, rng, wander):
    eyes = {p.name[:-4]: rng.uniform(-wander, wander, 2) + np.array([160, 110]) for p in few}
    write(tmp_path, few, lambda photo: placed(photo, (320, 240), eyes[photo.name[:-4]], 30))
    faces = fhlib.load_faces(tmp_path)
    assert len(faces) == len(few) and faces.frontal_shape == (192, 168)
    for photo in faces.photos:
        assert_allclose(photo.landmarks[:2].mean(axis=0) + 0.5, eyes[photo.name[:-4]], atol=2)
        assert_allclose(crop_height(photo.landmarks), 30 * 80 / 41, rtol=0.1)


def test_close_ups_that_are_framed_anyhow_are_aligned(few, tmp_path, rng):
    def picture(photo):
        return placed(photo, (200, 200), rng.uniform([65, 50], [135, 120]), rng.uniform(42, 58))

    assert fhlib.load_faces(write(tmp_path, few, picture)).has_landmarks


@pytest.mark.parametrize("style", STYLES)
def test_crops_load_as_they_are(few, tmp_path, style):
    width, height, eyes, mouth = STYLES[style]
    write(tmp_path, few, lambda p: placed(p, (width, height), (width / 2, eyes), mouth - eyes))
    faces = fhlib.load_faces(tmp_path)
    assert len(faces) == len(few)
    assert all(photo.landmarks is None for photo in faces.photos)


def test_many_crops_cost_a_few_searches(orl, tmp_path, monkeypatch):
    searched, search = [], framing.search
    monkeypatch.setattr(framing, "search", lambda pixels: searched.append(1) or search(pixels))
    faces = fhlib.load_faces(write(tmp_path, orl.photos[::3], lambda p: Image.fromarray(p.read())))
    assert len(searched) == framing.SAMPLE < len(faces) / 5
    assert faces.frontal_shape == (112, 92) and not faces.has_landmarks
    assert_array_equal(faces.photos[0].face(), orl.photos[0].face())


def test_a_photo_of_nobody_or_of_two_is_skipped_and_a_bystander_is_ignored(few, orl, tmp_path):
    write(tmp_path, few, lambda photo: placed(photo, (320, 240), (160, 110), 30))
    Image.linear_gradient("L").save(tmp_path / "s1" / "wall.png")
    for name, drop, (one, other) in [("two", 28, orl.photos[1:3]), ("crowd", 12, orl.photos[3:5])]:
        halves = placed(one, (150, 200), (75, 90), 30), placed(other, (150, 200), (75, 90), drop)
        Image.fromarray(np.hstack(halves)).save(tmp_path / "s1" / f"{name}.png")
    with pytest.warns(UserWarning, match="skipped 2"):
        faces = fhlib.load_faces(tmp_path)
    assert [line[:20] for line in faces.skipped] == ["s1/two.png: 2 faces,", "s1/wall.png: no face"]
    (crowd,) = (photo for photo in faces.photos if "crowd" in photo.name)
    assert crowd.landmarks[:, 0].max() < 150


def test_photos_in_which_no_face_is_found_are_said_not_to_be_aligned(few, tmp_path, rng):
    write(tmp_path, few, lambda _: Image.fromarray(rng.integers(256, size=(90, 90), dtype="u1")))
    with pytest.warns(UserWarning, match="not aligned"):
        assert len(fhlib.load_faces(tmp_path)) == len(few)


def test_a_table_may_number_a_photos_faces_but_a_face_set_takes_one(people):
    table, row = people / "landmarks.csv", "27,51,63,50,45"
    header = f"file,{FACE},{','.join(POINTS)}"
    table.write_text(f"{header}\nann/0.png,1,{row},88\nann/0.png,3.0,{row},80\nbob/0.png,,{row},88")
    assert [mark.face for mark in read_landmarks(table)] == [1, 3, None]
    with pytest.raises(ValueError, match="2 faces; keep its person's row"):
        fhlib.load_faces(people)
    for number, advice in [("1", "its own face_number"), ("1.5", "a whole number")]:
        table.write_text(f"{header}\nann/0.png,1,{row},88\nann/0.png,{number},{row},80")
        with pytest.raises(ValueError, match=advice):
            read_landmarks(table)
