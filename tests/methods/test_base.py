"""What every method promises, and the errors that they all share."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import fhlib

BOX = fhlib.Degradation.box(4)
NO_EXTRAS = [name for name in fhlib.METHODS if name != "srcnn"]


@pytest.mark.parametrize("name", NO_EXTRAS)
def test_every_method_is_an_estimator_that_leaves_its_inputs_alone(name, pose):
    lr, hr, probes = pose.train_lr[::9].copy(), pose.train_hr[::9].copy(), pose.test_lr[:2].copy()
    model = clone(fhlib.METHODS[name]()).fit(lr, hr, degradation=BOX)
    faces = model.predict(probes)
    assert faces.shape == (2, 80, 80)
    assert 0 <= faces.min() < faces.max() <= 1
    assert_allclose(lr, pose.train_lr[::9])
    assert_allclose(probes, pose.test_lr[:2])
    lr[:], hr[:] = 0, 0
    assert_allclose(pickle.loads(pickle.dumps(model)).predict(probes[1]), faces[1], atol=1e-4)


@pytest.mark.parametrize("name", NO_EXTRAS)
def test_every_method_survives_black_faces(name):
    model = fhlib.METHODS[name]().fit(np.zeros((3, 20, 20)), np.zeros((3, 80, 80)), BOX)
    assert_allclose(model.predict(np.zeros((20, 20))), 0, atol=1e-6)


@pytest.mark.parametrize(
    ("spoil", "advice"),
    [
        (lambda lr, hr: (lr * 255, hr * 255), "divide by 255"),
        (lambda lr, hr: (lr, hr * np.nan), "NaN"),
        (lambda lr, hr: (lr[:0], hr[:0]), "at least one face"),
        (lambda lr, hr: (lr[:5], hr), "same number of faces"),
        (lambda lr, hr: (hr, lr), "pass lr first"),
        (lambda lr, hr: (lr[..., None], hr), "grey image"),
        (lambda lr, hr: ([lr[0], hr[0]], hr), "one size"),
    ],
)
def test_a_bad_training_set_gets_advice(pose, spoil, advice):
    with pytest.raises(ValueError, match=advice):
        fhlib.LcR().fit(*spoil(pose.train_lr, pose.train_hr))


def test_bad_calls_get_advice(pose):
    training = pose.train_lr, pose.train_hr
    with pytest.raises(NotFittedError, match="call fit"):
        fhlib.LcR().predict(pose.test_lr)
    with pytest.raises(ValueError, match=r"fitted on faces of shape \(20, 20\)"):
        fhlib.LcR().fit(*training).predict(pose.test_hr)
    with pytest.raises(ValueError, match="lower overlap"):
        fhlib.LcR(overlap=3).fit(*training)
    with pytest.raises(ValueError, match="degradation="):
        fhlib.Bicubic().fit(*training)
    with pytest.raises(ValueError, match="scale 4"):
        fhlib.Bicubic().fit(*training, degradation=fhlib.Degradation.box(2))


def test_the_blend_is_half_bicubic_and_half_mean_face(pose):
    model = fhlib.Blend().fit(pose.train_lr, pose.train_hr, BOX)
    expected = (BOX.enlarge(pose.test_lr) + pose.train_hr.mean(axis=0)) / 2
    assert_allclose(model.predict(pose.test_lr), expected.clip(0, 1))
