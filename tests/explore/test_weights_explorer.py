import numpy as np
import pytest

import fhlib
from fhlib.explore.widgets.weights_explorer import WeightsExplorer


@pytest.fixture
def explorer(pose):
    return WeightsExplorer(pose)


def test_tau_runs_from_lsr_to_positive_weights(explorer, pose):
    explorer.controls["tau"].value = 0
    lsr = fhlib.LSR().fit(pose.train_lr, pose.train_hr)
    assert np.allclose(explorer.result, lsr.predict(pose.test_lr[0]))
    assert explorer.weights.min() < 0
    explorer.controls["tau"].value = 1000
    assert explorer.model.tau == 1000
    assert explorer.weights.min() > 0


def test_face_and_noise_choose_the_input(explorer, pose):
    lcr = fhlib.LcR().fit(pose.train_lr, pose.train_hr)
    explorer.controls["face"].value = 3
    assert np.allclose(explorer.result, lcr.predict(pose.test_lr[3]))
    explorer.controls["noise"].value = 0.05
    assert np.allclose(explorer.result, lcr.predict(pose.with_noise(0.05).test_lr[3]))


@pytest.mark.parametrize(("x", "y", "row", "col"), [(13, 3, 1, 6), (-0.5, 19.4, 9, 0)])
def test_a_click_chooses_the_patch_under_it(explorer, pose, x, y, row, col):
    explorer.click(x, y)
    assert np.allclose(explorer.weights, explorer.model.weights(pose.test_lr[0])[row, col])
    assert explorer.rows[0][0].box == explorer.model.grid_.window(row, col)


def test_a_face_that_is_not_there_is_refused(pose):
    with pytest.raises(ValueError, match="from 0 to 19"):
        WeightsExplorer(pose, face=20)
