import numpy as np
import pytest
from numpy.testing import assert_allclose

import fhlib
from fhlib.datasets.faceset import FaceSet
from fhlib.imaging.reading import to_grey

POINTS = np.array([[20.5, 20], [58.5, 20], [39.5, 61]])
SKIN = np.array([0.9, 0.7, 0.6])


@pytest.fixture(scope="module")
def others(orl, pose):
    """ORL without the subjects that these tests hallucinate."""
    return FaceSet("orl", [photo for photo in orl.photos if photo.subject in pose.train_subjects])


@pytest.fixture(scope="module")
def studio(others):
    return fhlib.Studio(faces=others)


def test_a_tiny_face_is_used_as_it_is_and_beats_interpolation(studio, pose):
    for sharp in pose.test_hr[:6:2]:
        tiny = pose.degradation(sharp)
        portrait = studio.hallucinate(tiny, (POINTS + 0.5) / 4 - 0.5)
        assert portrait.original is None
        assert_allclose(portrait.lr, tiny, atol=1e-9)
        assert fhlib.psnr(portrait.result, sharp) > fhlib.psnr(portrait.bicubic, sharp) + 0.5
        assert_allclose(studio.hallucinate(tiny, None).result, portrait.result, atol=1e-4)
        assert_allclose(studio.hallucinate(sharp, POINTS).result, portrait.result, atol=1e-4)


def test_colour_keeps_the_hallucinated_luminance_and_the_photos_hue(studio, pose):
    photo = pose.test_hr[0][..., None] * SKIN
    colour, grey = (studio.hallucinate(image, POINTS).result for image in (photo, to_grey(photo)))
    assert_allclose(to_grey(colour), grey, atol=0.01)
    assert_allclose(colour.mean(axis=(0, 1)), photo.mean(axis=(0, 1)), atol=0.005)


def test_a_turned_head_keeps_its_skin_tone(others, pose):
    result = (
        fhlib.Studio("frontalizer", others)
        .hallucinate(pose.test_lr[0][..., None] * SKIN, None)
        .result
    )
    assert_allclose(result, result[..., :1] * SKIN / SKIN[0], atol=0.02)


def test_a_head_that_needs_no_turning_keeps_its_colours(others, pose):
    photo = pose.degradation(pose.train_hr.mean(axis=0))[..., None] * SKIN
    photo[:3, :, 2] += 0.3  # a blue hat
    result = fhlib.Studio("frontalizer", others).hallucinate(photo, None).result
    assert (result[:8, :, 2] > result[:8, :, 0]).all()


@pytest.mark.parametrize(("lr", "hr"), [((10, 10), (80, 80)), ((30, 25), (90, 75))])
def test_the_model_is_trained_at_the_faces_own_size(others, lr, hr):
    assert fhlib.Studio("lcr", others).hallucinate(np.zeros(lr), None).result.shape == hr


def test_a_face_too_small_is_refused(studio):
    with pytest.raises(ValueError, match="spans 5 pixels"):
        studio.hallucinate(np.zeros((20, 20)), POINTS / 16)


def test_a_tiny_face_between_pixels_is_cut_out_not_resampled(studio, pose):
    photo = np.pad(pose.test_lr[0], 5, mode="edge")
    points = (POINTS + 0.5) / 4 + np.array([[4.8, 4.0], [4.8, 4.8], [4.4, 4.4]])
    assert_allclose(studio.hallucinate(photo, points).lr, pose.test_lr[0], atol=1e-9)
