import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import fhlib
from fhlib.damage import JPEG, Blur, Noise, spoil
from fhlib.datasets.faceset import FaceSet, in_pixels
from fhlib.imaging.reading import to_grey
from fhlib.methods.beyond.restorer import UNSEEN, resized, shipped_restorer
from fhlib.portraits import DEFAULT_METHOD

POINTS = np.array([[20.5, 20], [58.5, 20], [39.5, 61]])
SKIN = np.array([0.9, 0.7, 0.6])


@pytest.fixture(scope="module")
def others(orl, pose):
    """ORL without the subjects that these tests hallucinate."""
    return FaceSet("orl", [photo for photo in orl.photos if photo.subject in pose.train_subjects])


@pytest.fixture(scope="module", params=["the network", "detail regression"])
def studio(request, others):
    return fhlib.Studio(faces=None if request.param == "the network" else others)


@pytest.fixture(scope="module")
def default():
    return fhlib.Studio()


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


def test_the_default_is_the_network_unless_other_faces_or_a_method_are_given(orl, others, pose):
    def model(*arguments, **options):
        return fhlib.Studio(*arguments, **options).hallucinate(pose.test_lr[0], None).model

    assert model() is model(DEFAULT_METHOD, orl) is shipped_restorer()
    assert isinstance(model(faces=others), fhlib.DetailRegression)
    assert isinstance(model("detail-regression"), fhlib.DetailRegression)
    with pytest.raises(ValueError, match="choose from 'auto', 'bicubic'"):
        model("best")


def test_the_default_enlarges_every_size_with_no_fit(default, pose, monkeypatch):
    monkeypatch.delattr(fhlib.Hallucinator, "fit")
    for height in range(8, 49, 5):
        gains = []
        for face in pose.test_hr[::4]:
            portrait = default.hallucinate(resized(face, (height, height)).clip(0, 1), None)
            truth = resized(face, portrait.result.shape).clip(0, 1)
            gains.append(fhlib.psnr(portrait.result, truth) - fhlib.psnr(portrait.bicubic, truth))
        assert np.mean(gains) > 0.5, height


@pytest.mark.parametrize("height", [49, 56])
def test_a_face_a_little_past_the_trained_sizes_is_enlarged_and_not_reduced(default, orl, height):
    hr = orl.faces((2 * height, 2 * height), photos=orl.photos[:3])
    portraits = [default.hallucinate(face, None) for face in fhlib.Degradation.box(2)(hr)]
    assert all(portrait.original is None for portrait in portraits)
    for portrait, truth in zip(portraits, hr, strict=True):
        assert fhlib.psnr(portrait.result, truth) > fhlib.psnr(portrait.bicubic, truth)


@pytest.mark.parametrize("damage", [Blur(5), [Blur(8), Noise(0.02)], [Blur(5), JPEG(40)]], ids=repr)
def test_a_large_blurred_face_is_restored(default, pose, damage):
    gains = []
    for face in pose.test_hr[::4]:
        photo = spoil(resized(face, (160, 160)), damage)
        portrait = default.hallucinate(photo, 2 * POINTS + 0.5)
        assert portrait.original is None and portrait.describe().startswith("a blurred face")
        gains.append(fhlib.psnr(portrait.result, face) - fhlib.psnr(resized(photo, (80, 80)), face))
    assert np.mean(gains) > 1


@pytest.mark.parametrize("gain", [1.0, 0.2])
def test_a_large_sharp_face_is_a_test_however_dim(default, pose, gain):
    for face in gain * pose.test_hr[::4]:
        portrait = default.hallucinate(face, None)
        assert_allclose(portrait.original, face, atol=1e-9)
        assert_allclose(portrait.lr, pose.degradation(face), atol=1e-9)


@pytest.mark.parametrize("form", ["as it is", "enlarged and saved again", "aligned"])
def test_a_sharp_face_is_not_tested_on_a_model_that_trained_on_its_person(orl, form):
    few = FaceSet("orl", orl.photos[:60])
    sample = few.photos[40]
    photo = {
        "as it is": (sample.read(), sample.landmarks),
        "enlarged and saved again": (
            JPEG(90)(resized(sample.face(), (168, 138))),
            sample.landmarks,
        ),
        "aligned": (sample.face((80, 80)), None),
    }[form]
    portrait = fhlib.Studio("lcr", few).hallucinate(*photo)
    strangers = FaceSet("orl", [other for other in few.photos if other.subject != sample.subject])
    assert_allclose(portrait.result, fhlib.Studio("lcr", strangers).hallucinate(*photo).result)
    assert portrait.describe().endswith(f"trained without {sample.subject}")


def test_the_network_is_not_tested_on_people_whom_it_saw(default, orl):
    unseen, seen = orl.photos[0], orl.by_subject()["s5"][0]
    assert unseen.subject in UNSEEN and seen.subject not in UNSEEN
    assert default.hallucinate(unseen.read(), unseen.landmarks).model is shipped_restorer()
    portrait = default.hallucinate(seen.read(), seen.landmarks)
    assert isinstance(portrait.model, fhlib.DetailRegression) and portrait.left_out == ("s5",)
    assert fhlib.psnr(portrait.result, portrait.original) < 35  # it scored 59 dB on its own photo


def test_a_set_of_one_person_cannot_test_that_person(orl):
    sample = orl.photos[0]
    with pytest.raises(ValueError, match="only this photo's person"):
        fhlib.Studio(faces=FaceSet("me", orl.photos[:3])).hallucinate(
            sample.read(), sample.landmarks
        )


def test_a_path_and_fractions_give_what_pixels_do(default, orl, tmp_path):
    sample, path = orl.photos[0], tmp_path / "face.png"
    Image.fromarray(sample.read()).save(path)
    expected = default.hallucinate(sample.read(), in_pixels(sample.landmarks, (112, 92))).result
    for given in (path, str(path)):
        assert_allclose(default.hallucinate(given, sample.landmarks.tolist()).result, expected)


@pytest.mark.parametrize(
    ("photo", "landmarks", "advice"),
    [
        ("no such photo.png", None, "cannot read no such photo.png"),
        (np.zeros(20), None, "pass .height, width."),
        (np.zeros((20, 20, 4)), None, "pass .height, width."),
        (np.full((20, 20), 200.0), None, "divide by 255"),
        (np.full((20, 20), np.nan), None, "NaN"),
        (np.zeros((20, 60)), None, "not the shape of a face"),
        (np.zeros((80, 80)), np.zeros((0, 3, 2)), "three .x, y. landmarks"),
    ],
)
def test_bad_input_gets_advice(default, photo, landmarks, advice):
    with pytest.raises(ValueError, match=advice):
        default.hallucinate(photo, landmarks)
