import numpy as np
import pytest

import fhlib
from fhlib import BackProjected, Degradation, back_project
from fhlib.methods.back_projection import back_project_smoothly, objective

DEGRADATIONS = [Degradation.box(2), Degradation.gaussian(4), Degradation.matlab(3)]


@pytest.mark.parametrize("c", [0.0, 1e-3, 1.0])
@pytest.mark.parametrize("degradation", DEGRADATIONS, ids=repr)
def test_closed_form_and_descent_reach_the_dense_least_squares_answer(degradation, c, rng):
    estimate, lr = rng.random((12, 24)), degradation(rng.random((12, 24)))
    D = degradation(np.eye(288).reshape(-1, 12, 24)).reshape(288, -1).T
    system = np.vstack([D, np.sqrt(c) * np.eye(288)])
    misfit = np.append(lr.ravel() - D @ estimate.ravel(), np.zeros(288))
    expected = estimate + np.linalg.lstsq(system, misfit)[0].reshape(12, 24)
    np.testing.assert_allclose(back_project(estimate, lr, degradation, c), expected, atol=1e-10)
    descended = back_project(estimate, lr, degradation, c, steps=1000)
    np.testing.assert_allclose(descended, expected, atol=1e-7)


@pytest.mark.parametrize("c", [0.0, 1e-3, 0.05])
@pytest.mark.parametrize("degradation", [Degradation.gaussian(4), Degradation.matlab(4)], ids=repr)
def test_every_step_lowers_the_objective(degradation, c, frontal):
    estimate, lr = frontal.train_hr[0], degradation(frontal.test_hr[0])
    faces = np.stack([back_project(estimate, lr, degradation, c, steps=n) for n in range(5)])
    values = objective(faces, estimate, lr, degradation, c)
    best = objective(back_project(estimate, lr, degradation, c), estimate, lr, degradation, c)
    assert values[0] == pytest.approx(np.sum((degradation(estimate) - lr) ** 2))
    assert (np.diff([*values, best]) < 0).all()


@pytest.mark.parametrize("degradation", DEGRADATIONS, ids=repr)
def test_smooth_steps_reach_the_interpolated_correction_that_fits(degradation, rng):
    estimate, lr = rng.random((12, 24)), degradation(rng.random((12, 24)))
    bumps = degradation.enlarge(np.eye(lr.size).reshape(-1, *lr.shape))
    seen = degradation.apply(bumps).reshape(lr.size, -1).T
    heights = np.linalg.solve(seen, (lr - degradation(estimate)).ravel())
    result = back_project_smoothly(estimate, lr, degradation, steps=300)
    np.testing.assert_allclose(result, estimate + np.tensordot(heights, bumps, 1), atol=1e-8)


def test_wraps_any_method_and_leaves_it_unfitted(frontal):
    inner = fhlib.MeanFace()
    model = BackProjected(inner).fit(frontal.train_lr, frontal.train_hr, frontal.degradation)
    mean, lr = frontal.train_hr.mean(axis=0), frontal.test_lr
    expected = [back_project(mean, face, frontal.degradation).clip(0, 1) for face in lr]
    np.testing.assert_allclose(model.predict(lr), expected, atol=1e-12)
    assert not hasattr(inner, "mean_")


def test_trains_on_the_pairs_that_the_inner_method_wants():
    class Turner(fhlib.MeanFace):
        trains_on_pose_pairs = True

    assert BackProjected(Turner()).trains_on_pose_pairs
    assert not BackProjected(fhlib.MeanFace()).trains_on_pose_pairs


def test_bad_input_says_what_to_change():
    hr, lr, box = np.zeros((8, 8)), np.zeros((2, 2)), Degradation.box(4)
    with pytest.raises(ValueError, match="estimate of shape"):
        back_project(lr, hr, box)
    with pytest.raises(ValueError, match="divide by 255"):
        back_project(hr + 200, lr, box)
    with pytest.raises(ValueError, match="steps is -1"):
        back_project(hr, lr, box, steps=-1)
    with pytest.raises(ValueError, match="c is -1"):
        back_project(hr, lr, box, c=-1)
    with pytest.raises(TypeError, match="pass a method"):
        BackProjected(fhlib.LcR).fit(lr[None], hr[None], box)
