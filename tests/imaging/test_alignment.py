import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage

from fhlib import align
from fhlib.imaging.alignment import resize

POINTS = np.array([[20.5, 20], [58.5, 20], [39.5, 61]])


@pytest.mark.parametrize(("zoom", "degrees"), [(1, 0), (0.6, 10), (3, -25), (9.5, 15)])
def test_landmarks_land_on_their_pixels(zoom, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    points = zoom * ((POINTS - 40) @ [[cos, sin], [-sin, cos]] + 60)
    y, x = np.mgrid[: int(120 * zoom), : int(120 * zoom)]
    dots = [np.exp(-((x - px) ** 2 + (y - py) ** 2) / (8 * zoom**2)) for px, py in points]
    crop = align(np.dstack(dots), points)
    found = [ndimage.center_of_mass(crop[..., channel])[::-1] for channel in range(3)]
    assert_allclose(found, POINTS, atol=0.05)


@pytest.mark.parametrize("zoom", [3.3, 10])
def test_fine_stripes_turn_grey_instead_of_aliasing(zoom):
    stripes = np.tile(np.array([0, 255], np.uint8), (1000, 500))
    assert_allclose(align(stripes, POINTS * zoom + 30), 0.5, atol=0.02)


def test_an_aligned_face_is_unchanged_and_edges_repeat(pose):
    face = pose.test_hr[0]
    assert_allclose(align(face, POINTS), face, atol=1e-9)
    assert_allclose(resize(face, (80, 60)), face[:, 10:70], atol=1e-9)
    padded = np.pad(face[:, 10:], ((0, 0), (10, 0)), mode="edge")
    assert_allclose(align(face[:, 10:], POINTS - [10, 0]), padded, atol=1e-9)


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        (POINTS[[1, 0, 2]], "swapped"),
        (POINTS * 2, "outside the photo"),
        (POINTS[[0, 0, 2]], "same pixel"),
        (POINTS[[0, 1, 1]], "in line"),
        (POINTS[:2], "three"),
    ],
)
def test_impossible_landmarks_name_the_cause(points, cause):
    with pytest.raises(ValueError, match=cause):
        align(np.zeros((80, 80)), points)
