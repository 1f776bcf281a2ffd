import cvxpy as cp
import numpy as np
import pytest

import fhlib
from fhlib.methods.rivals.slps import SLPS, TINY, local_structure


@pytest.mark.parametrize(("row", "col"), [(0, 1), (5, 6)])
def test_each_pixels_weights_are_cvxpys_lasso_rescaled(frontal, rng, row, col):
    examples = frontal.train_hr[:72:8, 45:57, 25:37]
    trust = rng.random(examples.shape)
    rows, columns = np.indices((12, 12))
    steps_away = np.maximum(abs(rows - row), abs(columns - col))
    around = (steps_away > 0) & (steps_away <= 3)
    D, psi, b = examples[:, around], examples[:, row, col], trust[:, row, col]
    w = cp.Variable(D.shape[1])
    lasso = cp.Problem(cp.Minimize(cp.sum_squares(psi - D @ w) + 1e-3 * cp.norm1(w)))
    lasso.solve(solver=cp.CLARABEL, tol_gap_abs=1e-12, tol_gap_rel=1e-12)
    fit, expected = D @ w.value, np.zeros((12, 12))
    expected[around] = w.value * (fit @ (b * psi) + TINY) / (fit @ (b * fit) + TINY)
    weights = local_structure(examples, trust, 1e-3).toarray()[12 * row + col]
    np.testing.assert_allclose(weights, expected.ravel(), atol=1e-4)


def test_a_shifted_training_face_is_found_warped_back_and_lends_its_detail(frontal):
    degradation, face = frontal.degradation, frontal.test_hr[0]
    hr = np.concatenate([frontal.train_hr[::40], np.roll(face, 2, axis=1)[None]])
    model, lr = SLPS(k=1).fit(degradation(hr), hr, degradation), degradation(face)
    (example,), _ = model._examples(lr)
    assert fhlib.psnr(example, face) > fhlib.psnr(hr[-1], face) + 5


def test_good_examples_beat_bicubic_and_the_result_explains_its_input(frontal, rng):
    degradation, face = frontal.degradation, frontal.test_hr[0]
    hr = (face + rng.normal(0, 0.005, (9, *face.shape))) * rng.uniform(0.9, 1, (9, 1, 1))
    lr = degradation(face)
    result = SLPS().fit(degradation(hr), hr, degradation).predict(lr)
    assert fhlib.psnr(result, face) > fhlib.psnr(degradation.enlarge(lr), face) + 1
    assert np.abs(degradation(result) - lr).mean() < 0.1 / 255
