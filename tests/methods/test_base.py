"""What every method promises, and the errors that they all share."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold

import fhlib

BOX = fhlib.Degradation.box(4)
NO_EXTRAS = [name for name in fhlib.METHODS if name not in ("srcnn", "residual-net")]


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


@pytest.fixture(scope="module")
def small(orl):
    """Twelve training faces of 8x8 LR pixels, and one to test."""
    hr = orl.faces((32, 32), orl.photos[:130:10])
    return BOX(hr[1:]), hr[1:], BOX(hr[0])


def another(name, value):
    """A second sound value for a parameter."""
    choices = {"side": "left", "error": "l1", "structure": "frobenius", "variant": "ar"}
    choices |= {"features": "svu", "noise": 0.05, "overlap": 0, "patch_size": 5, "rho": 1.2}
    if name in choices or name == "back_projection":
        return choices.get(name, False)
    return not value if isinstance(value, bool) else type(value)(value / 2)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", NO_EXTRAS)
def test_a_fitted_model_follows_a_change_or_asks_for_a_new_fit(name, small):
    *training, face = small
    quick = {"asds": {"iterations": 20}, "slps": {"sweeps": 4}}.get(name, {})
    model = fhlib.METHODS[name](**quick).fit(*training, BOX)
    for parameter, value in model.get_params().items():
        model.set_params(**{parameter: another(parameter, value)})
        if parameter in model.live_parameters:
            fresh = clone(model).fit(*training, BOX)
            assert_allclose(model.predict(face), fresh.predict(face), atol=1e-9, err_msg=parameter)
        else:
            with pytest.raises(NotFittedError, match=f"{parameter} was .* call fit again"):
                model.predict(face)
        model.set_params(**{parameter: value})
    assert np.isfinite(model.predict(face)).all()


@pytest.mark.parametrize("name", fhlib.METHODS)
def test_a_bad_parameter_is_named_before_and_after_fitting(name, small):
    *training, face = small
    kind = fhlib.METHODS[name]
    model = kind().fit(*training, BOX) if name in NO_EXTRAS else None
    for parameter, value in kind().get_params().items():
        for bad in (np.nan, np.inf, -1, "no", [1]):
            with pytest.raises(ValueError, match=f"{parameter} is"):
                kind(**{parameter: bad}).fit(*training, BOX)
            if model:
                with pytest.raises(ValueError, match=f"{parameter} (is|was)"):
                    model.set_params(**{parameter: bad}).predict(face)
                model.set_params(**{parameter: value})


def test_a_change_inside_a_wrapper_or_to_a_users_fit_asks_for_a_new_fit(small):
    class Scaled(fhlib.LcR):
        def _fit(self, lr, hr):
            super()._fit(lr, self.tau * hr)

    *training, face = small
    unprojected = fhlib.SVUHOG(back_projection=False)
    changes = {"method__tau": fhlib.BackProjected(fhlib.LcR()), "tau": Scaled()}
    for parameter, method in (changes | {"back_projection": unprojected}).items():
        with pytest.raises(NotFittedError, match="call fit again"):
            method.fit(*training, BOX).set_params(**{parameter: 1}).predict(face)


@pytest.mark.parametrize("name", [n for n in NO_EXTRAS if fhlib.METHODS[n]().trusts_degradation])
def test_pairs_that_contradict_the_degradation_are_refused(name, small, rng):
    lr, hr, _ = small
    blurred = fhlib.Degradation.gaussian(4, size=13, sigma=3)(hr)
    with pytest.raises(ValueError, match=r"contradict .*Degradation.estimate"):
        fhlib.METHODS[name]().fit(blurred, hr, BOX)
    for unrelated in (0 * lr, lr[::-1]):
        with pytest.raises(ValueError, match="not reduced copies"):
            fhlib.METHODS[name]().fit(unrelated, hr, BOX)
    assert fhlib.METHODS[name]().fit(lr + rng.normal(0, 0.03, lr.shape), hr, BOX).fitted_


@pytest.mark.parametrize("kind", [fhlib.DetailRegression, fhlib.Frontalizer])
def test_an_estimated_degradation_serves_as_well_as_the_true_one(kind, frontal):
    lr, hr = frontal.train_lr[::6], frontal.train_hr[::6]
    guess = None if kind is fhlib.Frontalizer else fhlib.Degradation.estimate(lr, hr)
    told, untold = (
        kind().fit(lr, hr, degradation).score(frontal.test_lr[:3], frontal.test_hr[:3])
        for degradation in (frontal.degradation, guess)
    )
    assert untold == pytest.approx(told, abs=0.1)


def test_grid_search_maximises_the_mean_psnr(pose):
    search = GridSearchCV(fhlib.Blend(), {"weight": [1.0, 0.0, 0.5]}, cv=GroupKFold(3))
    search.fit(pose.train_lr, pose.train_hr, groups=pose.train_subjects, degradation=BOX)
    assert search.best_params_ == {"weight": 0.0}
    expected = fhlib.psnr(search.predict(pose.test_lr), pose.test_hr).mean()
    assert search.score(pose.test_lr, pose.test_hr) == pytest.approx(expected)
