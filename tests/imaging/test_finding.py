"""The finder learned from ORL alone, so these faces, from other packages, are strangers to it."""

import numpy as np
import pytest
from matplotlib import cbook
from numpy.testing import assert_allclose
from PIL import Image
from skimage import data, transform
from sklearn.datasets import load_sample_image

from fhlib.imaging import finding
from fhlib.imaging.finding import find_faces

# The eyes and mouth in scikit-image's public-domain portrait, whose crop is 85 pixels high.
POINTS = np.array([[203, 101], [247, 104], [224, 146]])


def portrait(zoom=1.0, degrees=0.0):
    """The head at another size and tilt, and its landmarks."""
    side = round(200 * zoom)
    head = np.asarray(Image.fromarray(data.astronaut()[20:220, 125:325]).resize((side, side)))
    points = (POINTS - [125, 20] + 0.5) * side / 200 - 0.5
    centre, turn = (side - 1) / 2, np.exp(-1j * np.radians(degrees))
    turned = ((points - centre) @ [1, 1j]) * turn
    return transform.rotate(head, degrees, mode="edge"), np.c_[turned.real, turned.imag] + centre


def assert_found(faces, *expected, within=0.15):
    assert len(faces) == len(expected)
    for face, points in zip(faces, expected, strict=True):
        errors = np.linalg.norm(face - points, axis=1) / np.linalg.norm(points[1] - points[0])
        assert errors.max() < within


@pytest.mark.parametrize("crop", [16, 23, 40, 85, 400])
@pytest.mark.parametrize("degrees", [-30, 0, 30])
def test_any_size_and_tilt(crop, degrees):
    photo, points = portrait(crop / 85, degrees)
    assert_found(find_faces(photo), points)


@pytest.mark.parametrize("crop", [16, 85])
def test_a_face_that_fills_the_frame(crop):
    photo = Image.fromarray(data.astronaut()[80:165, 183:268]).resize((crop, crop))
    assert_found(find_faces(np.asarray(photo)), (POINTS - [183, 80] + 0.5) * crop / 85 - 0.5)


def test_every_way_of_storing_a_photo_gives_the_same_face(tmp_path):
    photo = data.astronaut()
    Image.fromarray(photo).save(tmp_path / "a.png")
    faces = find_faces(photo)
    assert_found(faces, POINTS)
    twelve_bits = photo.astype(np.uint16) * 16
    grey = np.asarray(Image.fromarray(photo).convert("L"))
    for same in (tmp_path / "a.png", str(tmp_path / "a.png"), photo / 255, twelve_bits, grey):
        assert_allclose(find_faces(same), faces, atol=0.5)


def test_a_group_comes_largest_first():
    scene, expected = load_sample_image("china.jpg") / 255, []
    for zoom, left, top in [(0.9, 400, 200), (0.5, 20, 240), (0.35, 225, 225), (0.25, 590, 0)]:
        head, points = portrait(zoom)
        scene[top : top + len(head), left : left + len(head)] = head
        expected.append(points + np.array([left, top]))
    assert_found(find_faces(scene), *expected)


def test_a_huge_photo_is_reduced_and_its_landmarks_are_not(monkeypatch):
    monkeypatch.setattr(finding, "REDUCED_ABOVE", 40_000)
    assert_found(find_faces(data.astronaut()[:500, :509]), POINTS)


def test_glasses_and_a_hat():
    with cbook.get_sample_data("grace_hopper.jpg") as file:
        photo = np.asarray(Image.open(file))
    assert_found(find_faces(photo), np.array([[222, 192], [306, 188], [266, 279]]))


def test_faces_from_the_news_and_their_backgrounds():
    found = np.array([len(finding.search(picture)) for picture in data.lfw_subset()])
    assert np.count_nonzero(found[:100] == 1) >= 95
    assert found[100:].sum() <= 1


@pytest.mark.parametrize(
    "photo",
    [
        load_sample_image("china.jpg"),
        load_sample_image("flower.jpg"),
        np.random.default_rng(0).random((200, 300)),
        *(np.zeros(shape) for shape in [(1, 1), (1, 900), (900, 5, 3), (64, 64)]),
    ],
)
def test_no_face_gives_an_empty_array_and_a_warning(photo):
    with pytest.warns(UserWarning, match="no face found"):
        assert find_faces(photo).shape == (0, 3, 2)


@pytest.mark.parametrize(
    ("photo", "cause"),
    [
        (np.zeros((0, 0), np.uint8), "has shape"),
        (np.zeros((5, 30, 30)), "has shape"),
        (np.full((30, 30), np.nan), "NaN"),
        (np.full((30, 30), 255.0), "divide by 255"),
        ("gone.jpg", "cannot read gone.jpg"),
    ],
)
def test_what_is_no_photo_is_refused(photo, cause):
    with pytest.raises(ValueError, match=cause):
        find_faces(photo)
