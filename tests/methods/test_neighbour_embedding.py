import numpy as np
import pytest
from skimage.feature import hog as skimage_hog

from fhlib import NE, SVUHOG, Degradation, psnr
from fhlib.methods.features import hog
from tests.oracles import neighbour_embedding as literal


@pytest.fixture
def few(frontal):
    return frontal.train_lr[::30], frontal.train_hr[::30], frontal.degradation


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"features": "svu", "k": 1},
        {"features": "hog", "patch_size": 7, "overlap": 2},
        {"features": "pixels", "k": 20, "remove_mean": True},
        {"features": "gradients", "patch_size": 6, "overlap": 0},
        {"hog_weight": 4.0, "remove_mean": True},
    ],
    ids=str,
)
def test_svu_hog_equals_the_literal_method(options, few, frontal):
    (lr, hr, degradation), face = few, frontal.test_lr[0]
    first = literal.embed(face, lr, hr, **options)
    final = literal.back_project(first, face, degradation)
    plain = SVUHOG(back_projection=False, **options).fit(lr, hr)
    np.testing.assert_allclose(plain.predict(face), first.clip(0, 1), atol=1e-9)
    full = SVUHOG(back_projection=True, **options).fit(*few)
    np.testing.assert_allclose(full.predict(face), final.clip(0, 1), atol=1e-9)


def test_svu_hog_equals_the_literal_method_on_yale_b(yaleb):
    hr, degradation = yaleb.faces(None, yaleb.photos[:60:10]), Degradation.gaussian(4)
    lr = degradation(hr)
    expected = literal.back_project(literal.embed(lr[0], lr[1:], hr[1:]), lr[0], degradation)
    result = SVUHOG(back_projection=True).fit(lr[1:], hr[1:], degradation).predict(lr[0])
    np.testing.assert_allclose(result, expected.clip(0, 1), atol=1e-9)


def test_the_detail_variant_embeds_what_interpolation_misses(few, frontal):
    (lr, hr, degradation), face = few, frontal.test_lr[0]
    detail = literal.embed(face, lr, hr - degradation.enlarge(lr, spline=True))
    result = SVUHOG(detail=True).fit(*few).first_estimate(face)
    np.testing.assert_allclose(result, degradation.enlarge(face, spline=True) + detail, atol=1e-9)


def test_smooth_back_projection_fits_the_input_without_the_dots(few, frontal):
    lr, hr = frontal.test_lr, frontal.test_hr
    smooth, written = (SVUHOG(back_projection=b).fit(*few).predict(lr) for b in ("smooth", True))
    np.testing.assert_allclose(frontal.degradation(smooth), lr, atol=0.01)
    assert (psnr(smooth, hr) > psnr(written, hr) + 1).all()


def test_random_neighbours_ignore_the_input(few, frontal):
    first, second = SVUHOG("random", back_projection=False).fit(*few).predict(frontal.test_lr[:2])
    np.testing.assert_array_equal(first, second)
    assert first.mean() == pytest.approx(few[1].mean(), abs=0.1)


def test_ne_equals_the_literal_method(few, frontal):
    (lr, hr, _), face = few, frontal.test_lr[0]
    expected = literal.embed(face, lr, hr, "gradients", 5, 3, 2, remove_mean=True)
    np.testing.assert_allclose(NE().fit(lr, hr).predict(face), expected.clip(0, 1), atol=1e-9)


@pytest.mark.parametrize("method", [NE(), SVUHOG()], ids=repr)
def test_a_training_face_finds_itself(method, few):
    embedding = method.fit(*few).embed(few[0][3])
    faces, tops, _ = method.locate(embedding.neighbours[..., 0])
    assert (faces == 3).all()
    np.testing.assert_array_equal(tops[:, 0], method.grid_.tops)
    np.testing.assert_allclose(embedding.distances[..., 0], 0, atol=1e-12)


def test_weights_that_extrapolate_wildly_still_give_a_face(frontal):
    model = SVUHOG(patch_size=2, overlap=0)
    model.fit(frontal.train_lr[::20], frontal.train_hr[::20], frontal.degradation)
    assert model.first_estimate(frontal.test_lr[0]).min() < -0.9
    assert psnr(model.predict(frontal.test_lr[0]), frontal.test_hr[0]) > 15


def test_only_the_default_patch_shrinks_to_fit(rng):
    box, hr = Degradation.box(8), rng.random((2, 80, 96))
    assert SVUHOG().fit(box(hr), hr, box).grid_.size == 10
    with pytest.raises(ValueError, match="lower patch_size to 10"):
        SVUHOG(patch_size=14).fit(box(hr), hr, box)


@pytest.mark.parametrize("options", [{"features": "sift"}, {"k": 0}, {"hog_weight": -1}], ids=str)
def test_bad_parameters_are_named(options, few):
    with pytest.raises(ValueError, match=f"{next(iter(options))} is"):
        SVUHOG(**options).fit(*few)


def test_hog_equals_scikit_images(frontal):
    patch = frontal.test_lr[0, 4:20, 3:19]
    expected = skimage_hog(patch, 9, (8, 8), (2, 2), block_norm="L2")
    np.testing.assert_allclose(hog(patch), expected, atol=1e-6)
    assert not hog(np.full((4, 4), 0.3)).any()


def test_the_default_draws_no_dots(frontal):
    model = SVUHOG().fit(frontal.train_lr, frontal.train_hr, frontal.degradation)
    bicubic = psnr(frontal.degradation.enlarge(frontal.test_lr).clip(0, 1), frontal.test_hr)
    assert model.score(frontal.test_lr, frontal.test_hr) > bicubic.mean() - 0.5


@pytest.mark.parametrize(("size", "overlap"), [(1, 0), (2, 1), (4, 3), (8, 6), (16, 13), (20, 16)])
def test_the_overlap_follows_the_patch_size(few, size, overlap):
    assert SVUHOG(patch_size=size).fit(*few).grid_.overlap == overlap


def test_a_users_feature_is_one_function(few, frontal):
    own = SVUHOG(lambda patches: patches.reshape(len(patches), -1)).fit(*few)
    expected = SVUHOG("pixels").fit(*few).predict(frontal.test_lr[0])
    np.testing.assert_array_equal(own.predict(frontal.test_lr[0]), expected)
    with pytest.raises(ValueError, match=r"features returned shape .* a row for each patch"):
        SVUHOG(np.ravel).fit(*few)
    with pytest.raises(ValueError, match="features returned NaN"):
        SVUHOG(lambda patches: np.nan * patches[:, 0]).fit(*few)
