import numpy as np
import pytest

import fhlib
from fhlib.methods.rivals.asds import ASDS
from fhlib.methods.rivals.asds_dictionary import Dictionary
from tests.oracles.asds import restore


def fitted(task, degradation=None, **parameters):
    degradation, hr = degradation or task.degradation, task.train_hr[::60]
    return ASDS(clusters=12, **parameters).fit(degradation(hr), hr, degradation)


@pytest.mark.parametrize(
    ("noisy", "constants"),
    [(False, (5.5, 0.008, 0.04, 0.08, 0.7)), (True, (0.8, 0.06, 0.25, 0.66, 3.4))],
)
def test_it_equals_the_literal_loop(frontal, noisy, constants):
    degradation, cheek = frontal.degradation, np.s_[..., 44:76, 20:44]
    hr, lr = frontal.train_hr[::6][cheek], degradation(frontal.test_hr[0][cheek])
    model = ASDS(noisy=noisy, iterations=19, clusters=8).fit(degradation(hr), hr, degradation)
    expected = restore(lr, degradation, model.dictionary_, 19, *constants)
    np.testing.assert_allclose(model.predict(lr), expected.clip(0, 1), atol=0.01 / 255)


@pytest.mark.parametrize("variant", ["plain", "ar", "ar-nl"])
def test_it_beats_bicubic_and_explains_its_input(frontal, variant):
    lr, hr, degradation = frontal.test_lr[0], frontal.test_hr[0], frontal.degradation
    result = fitted(frontal, variant=variant, iterations=60).predict(lr)
    assert fhlib.psnr(result, hr) > fhlib.psnr(degradation.enlarge(lr), hr) + 0.1
    assert np.abs(degradation(result) - lr).mean() < 0.5 / 255


def test_a_narrow_blur_does_not_make_the_data_steps_diverge(frontal):
    degradation, hr = fhlib.Degradation.gaussian(2, sigma=0.3), frontal.test_hr[0]
    result = fitted(frontal, degradation, iterations=20).predict(degradation(hr))
    assert fhlib.psnr(result, hr) > 25


def test_training_on_stripes_finds_their_basis_and_their_predictor(rng):
    stripes = np.broadcast_to(rng.random((6, 40, 1)), (6, 40, 40))
    dictionary = Dictionary(stripes, clusters=1)
    patch = stripes[0, :7, :7]
    codes = dictionary.bases[0] @ patch.ravel()
    assert np.count_nonzero(np.abs(codes) > 1e-5) == 7  # one number for each stripe
    np.testing.assert_allclose(dictionary.predictors[0], [0, 0, 0, 0.5, 0.5, 0, 0, 0], atol=1e-9)
