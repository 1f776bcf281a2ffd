import numpy as np
import pytest
from scipy import ndimage
from sklearn.linear_model import Ridge

import fhlib
from fhlib import Degradation, Frontalizer, psnr
from fhlib.experiments.evaluation import fit_on
from fhlib.methods.beyond import morphing
from fhlib.methods.beyond.regional_ridge import RegionalRidge, RowMap, blend, nearness


@pytest.fixture(scope="module")
def task(pose):
    return pose.validation()


@pytest.fixture(scope="module")
def model(task):
    return fit_on(Frontalizer(), task)


def score(model, task):
    return psnr(model.predict(task.test_lr), task.test_hr).mean()


def test_warp_equals_scipy(rng):
    images, moves = rng.random((1, 9, 7)), rng.normal(0, 3, (1, 2, 9, 7))
    where = np.indices((9, 7)) + moves[0]
    expected = ndimage.map_coordinates(images[0], where, order=1, mode="nearest")
    np.testing.assert_allclose(morphing.warp(images, moves)[0], expected, atol=1e-12)


def test_a_template_finds_a_planted_shape_and_applying_it_undoes_removing_it(task, rng):
    planted = rng.normal(0, 0.008, (30, 2, 8, 8))
    mean = np.repeat(task.train_hr.mean(axis=0)[None], 30, axis=0)
    faces = morphing.apply_shape(mean, planted - planted.mean(axis=0))
    shapes = morphing.Template(faces, 1000.0).shapes(faces)
    textures = morphing.remove_shape(faces, shapes)
    assert textures.var(axis=0).mean() < 0.15 * faces.var(axis=0).mean()
    assert psnr(morphing.apply_shape(textures, shapes), faces).min() > 40


def test_a_region_equals_scikit_learns_weighted_ridge(rng):
    maps, w, targets = rng.normal(size=(41, 10, 10)), rng.random(40), rng.normal(size=40)
    weights = RegionalRidge([maps[1:]], [1.0], w, 0.7, local=True).weights([maps[:1]])
    prior = nearness((10, 10), 0.3, 0.25)
    X = maps.reshape(41, -1) * np.sqrt(prior / prior.sum() / maps[1:].var(axis=0).mean())
    expected = Ridge(alpha=0.7).fit(X[1:], targets, w / w.mean()).predict(X[:1])
    np.testing.assert_allclose(weights[3, 1] @ targets, expected, atol=1e-6)
    np.testing.assert_allclose(blend(weights, np.ones((40, 12, 9))), 1)


def test_a_row_map_learns_a_sideways_move(rng):
    maps = rng.normal(size=(300, 2, 8, 8))
    rows = RowMap(maps, np.roll(maps, 2, axis=-1))
    unseen = rng.normal(size=(1, 2, 8, 8))
    assert np.abs(rows(unseen) - np.roll(unseen, 2, axis=-1)).mean() < 0.15


def test_beats_the_controls_on_turned_faces(model, task):
    for rival in (fhlib.Blend(), fhlib.LcR(tau=10), fhlib.MeanFace()):
        assert score(model, task) > score(fit_on(rival, task), task) + 0.2


def test_turn_follows_the_yaw_and_a_mirror_reverses_it(model, task):
    turn = model.turn(task.test_lr)
    assert abs(np.corrcoef(turn, task.test_yaw)[0, 1]) > 0.8
    np.testing.assert_allclose(model.turn(task.test_lr[..., ::-1]), -turn, atol=1e-9)


def test_a_frontal_face_stays_itself(model, task):
    hr = task.test_hr[::2]
    lr = task.degradation(hr)
    always_turning = fit_on(Frontalizer(keep_frontal=False), task)
    assert np.median(psnr(model.predict(lr), hr)) > 27 > psnr(always_turning.predict(lr), hr).max()


@pytest.mark.parametrize("switch", ["mirror", "shape", "rows", "local", "robust"])
def test_each_switch_changes_the_face(model, task, switch):
    face = task.test_lr[np.abs(task.test_yaw).argmax()]
    ablated = fit_on(Frontalizer(**{switch: False}, keep_frontal=False), task)
    assert np.abs(ablated.predict(face) - model.predict(face)).max() > 0.01


def test_without_turned_pairs_it_is_detail_regression(frontal):
    lr, hr, face = frontal.train_lr[:20], frontal.train_hr[:20], frontal.train_lr[-1]
    ours = Frontalizer(keep_frontal=False).fit(lr, hr, frontal.degradation)
    expected = fhlib.DetailRegression().fit(lr, hr, frontal.degradation).predict(face)
    np.testing.assert_array_equal(ours.predict(face), expected)
    assert ours.turn(face) == 0


@pytest.mark.parametrize(("pairs", "scale"), [(1, 2), (2, 3), (5, 8)])
def test_tiny_training_sets_at_any_scale_without_a_degradation(task, pairs, scale):
    hr = task.train_hr[:pairs, :72, :48]
    lr = Degradation.box(scale)(task.train_hr[:pairs, :72, 8:56])
    before = lr.copy(), hr.copy()
    model = Frontalizer(keep_frontal=False).fit(lr, hr)
    assert psnr(model.predict(lr), hr).min() > 20
    assert np.isfinite(model.predict(0 * lr[0])).all()
    assert np.array_equal(lr, before[0]) and np.array_equal(hr, before[1])


def test_a_bad_ridge_is_named(task):
    with pytest.raises(ValueError, match="ridge is 0"):
        fit_on(Frontalizer(ridge=0), task)


def test_turns_forty_degrees_on_london(london):
    task = fhlib.pose_task(london).validation()
    mean_face = score(fit_on(fhlib.MeanFace(), task), task)
    assert score(fit_on(Frontalizer(), task), task) > mean_face + 2.5
