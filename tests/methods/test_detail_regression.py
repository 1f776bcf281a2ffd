import numpy as np
import pytest

import fhlib
from fhlib import Degradation, DetailRegression, psnr
from fhlib.methods.beyond.detail_regression import draw_copies
from fhlib.methods.beyond.noise_level import ROUNDING, roughness
from tests.oracles.detail_regression import one_pass


@pytest.fixture(scope="module")
def task(frontal):
    return frontal.validation()


@pytest.fixture(scope="module")
def model(task):
    return fitted(task)


def fitted(task, **settings):
    return DetailRegression(**settings).fit(task.train_lr, task.train_hr, task.degradation)


def score(model, task, faces=4):
    return psnr(model.predict(task.test_lr[:faces]), task.test_hr[:faces]).mean()


@pytest.mark.parametrize(
    ("degradation", "noise"),
    [(Degradation.gaussian(4), 0.0), (Degradation.matlab(4), 0.02), (Degradation.box(3), 0.0)],
)
def test_one_pass_equals_the_literal_algorithm(task, degradation, noise):
    hr = task.train_hr[:, 30:66, 20:68]
    lr, face = degradation(hr), degradation(task.test_hr[0, 30:66, 20:68])
    settings = {"k": 100, "ridge": 0.01, "locality": 2.0, "noise": noise}
    model = DetailRegression(mirror=False, shift=0, passes=1, back_projection=False, **settings)
    result = model.fit(lr, hr, degradation).predict(face)
    np.testing.assert_allclose(result, one_pass(face, lr, hr, **settings), atol=0.5 / 255)


def test_each_candidate_is_its_hr_copy_degraded(model, task):
    hr = np.concatenate([task.train_hr, task.train_hr[:, :, ::-1]])
    for m in (0, 1, 777, len(model.copies_) - 1):
        face, down, across = model.copies_[m]
        copy = np.pad(hr[face], 20, "edge")[20 + down :, 20 + across :][:112, :92]
        np.testing.assert_allclose(model.bank_[4:-4, 4:-4, m], task.degradation(copy), atol=1e-5)


@pytest.mark.parametrize(("faces", "each"), [(1, 121), (50, 20), (3000, 1)])
def test_copies_are_distinct_within_budget_and_include_every_original(faces, each):
    copies = draw_copies(faces, 1000, sigma=2.0)
    assert len(np.unique(copies, axis=0)) == len(copies) == faces * each
    assert np.sum(~copies[:, 1:].any(axis=1)) == faces


def test_beats_tlcr_and_explains_its_input(model, task):
    rival = fhlib.TLcR().fit(task.train_lr, task.train_hr, task.degradation)
    assert score(model, task, 2) > score(rival, task, 2) + 0.3
    exact = fitted(task, noise=0).predict(task.test_lr[0])
    np.testing.assert_allclose(task.degradation(exact), task.test_lr[0], atol=1e-3)


@pytest.mark.parametrize(
    "setting",
    [{"shift": 0}, {"passes": 1}, {"locality": 0}, {"k": 30}, {"candidates": 1000}, {"ridge": 1}],
)
def test_each_idea_helps(model, task, setting):
    assert score(fitted(task, **setting), task) < score(model, task)


@pytest.mark.parametrize("switch", ["mirror", "match_contrast", "guided", "back_projection"])
def test_each_switch_changes_the_face(model, task, switch):
    face = task.test_lr[0]
    assert np.abs(fitted(task, **{switch: False}).predict(face) - model.predict(face)).max() > 0.004


@pytest.mark.parametrize("sigma", [0.03, 0.08])
def test_noise_is_estimated_and_not_back_projected(model, task, sigma):
    noisy = task.with_noise(sigma)
    levels = [model.noise_level(face) for face in noisy.test_lr]
    assert np.mean(levels) == pytest.approx(sigma, rel=0.2)
    assert score(model, noisy) > score(fitted(task, noise=0), noisy) + 0.3


def test_noise_level_of_white_noise_and_of_rounding(model, rng):
    assert roughness(rng.normal(0.5, 0.05, (200, 200))) == pytest.approx(0.05, rel=0.03)
    assert model.noise_level(np.full((28, 23), 100, np.uint8)) == ROUNDING
    assert model.noise_level(np.full((28, 23), 0.5)) == 0


def test_a_misaligned_face_loses_little(model, task):
    moved = np.pad(task.test_hr[:4], [(0, 0), (3, 0), (3, 0)], "edge")[:, :112, :92]
    assert psnr(model.predict(task.degradation(moved)), moved).mean() > score(model, task) - 0.3


@pytest.mark.parametrize("scale", [2, 3, 8])
@pytest.mark.parametrize("lr_shape", [(1, 4), (2, 5), (7, 6)])
def test_any_size_with_one_training_face(rng, scale, lr_shape):
    degradation, hr = Degradation.box(scale), rng.random((2, *np.multiply(lr_shape, scale)))
    model = DetailRegression(noise=0).fit(degradation(hr[:1]), hr[:1], degradation)
    assert psnr(model.predict(degradation(hr[0])), hr[0]) > 40
    assert np.isfinite(model.predict(degradation(hr[1]))).all()


@pytest.mark.parametrize("level", [0.0, 0.4, 1.0])
def test_flat_faces_stay_flat(level):
    lr, hr = np.zeros((3, 6, 6)), np.zeros((3, 24, 24))
    model = DetailRegression().fit(lr, hr, Degradation.box(4))
    np.testing.assert_allclose(model.predict(lr[0] + level), level, atol=1e-5)


@pytest.mark.parametrize(
    "setting",
    [{"k": 0}, {"ridge": 0}, {"shift": 3}, {"locality": 50}, {"noise": -1}, {"passes": 0}],
)
def test_bad_settings_are_named(task, setting):
    with pytest.raises(ValueError, match=f"{next(iter(setting))} is"):
        fitted(task, **setting)
