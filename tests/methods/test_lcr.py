import numpy as np
import pytest
from numpy.testing import assert_allclose

import fhlib
from tests.oracles.position_patch import literal_lcr


@pytest.mark.parametrize(("method", "tau"), [(fhlib.LcR, 0.04), (fhlib.LSR, 0)])
@pytest.mark.parametrize(("size", "overlap"), [(3, 1), (5, 2), (16, 13)])
def test_equals_the_literal_formulas(method, tau, size, overlap, frontal):
    lr, hr, face = frontal.train_lr[::2], frontal.train_hr[::2], frontal.test_lr[0]
    result = method(patch_size=size, overlap=overlap).fit(lr, hr).predict(face)
    assert_allclose(result, literal_lcr(lr, hr, face, tau, 1e-6, size, overlap), atol=0.01 / 255)


def test_a_training_face_comes_back(pose):
    model = fhlib.LcR().fit(pose.train_lr, pose.train_hr)
    assert fhlib.psnr(model.predict(pose.train_lr[7]), pose.train_hr[7]) > 35


def test_training_patches_are_the_ones_that_the_weights_mix(pose):
    model = fhlib.LcR().fit(pose.train_lr, pose.train_hr)
    lr, hr = model.training_patches(9, 4)
    assert_allclose(lr, pose.train_lr[:, 17:20, 8:11])
    assert_allclose(hr, pose.train_hr[:, 68:80, 32:44])
    weights = model.weights(pose.test_lr[0])
    assert_allclose(
        weights[9, 4],
        fhlib.sum_to_one_weights(lr.reshape(-1, 9), pose.test_lr[0, 17:20, 8:11].ravel(), 0.04),
        atol=1e-9,
    )
    assert_allclose(np.sum(weights, axis=-1), 1)
