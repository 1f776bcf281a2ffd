import numpy as np
import pytest

from fhlib import Degradation, TLcR, TLcRRL
from tests.oracles.tlcr import tlcr

TOLERANCE = 1e-5 / 255


@pytest.fixture
def eyes(frontal):
    return frontal.train_hr[::7, 40:64, 16:40], frontal.test_hr[0, 40:64, 16:40]


@pytest.mark.parametrize(
    ("degradation", "k", "tau"),
    [
        (Degradation.matlab(4), 500, 0.04),
        (Degradation.gaussian(4), 40, 0.0),
        (Degradation.box(2), 60, 1.0),
        (Degradation.gaussian(3), 100, 0.04),
        (Degradation.box(6), 30, 0.04),
        (Degradation.box(8), 500, 0.04),
    ],
    ids=str,
)
def test_equals_the_literal_method(degradation, k, tau, eyes):
    hr, target = eyes
    lr, face = degradation(hr), degradation(target)
    result = TLcR(tau, k).fit(lr, hr).predict(face)
    np.testing.assert_allclose(result, tlcr(face, lr, hr, k, tau), rtol=0, atol=TOLERANCE)


@pytest.mark.parametrize(("n_faces", "k"), [(35, 500), (35, 10), (1, 500)])
def test_reproducing_learning_equals_the_literal_method(n_faces, k, eyes):
    degradation, hr = Degradation.matlab(4), eyes[0][:n_faces]
    lr, face = degradation(hr), degradation(eyes[1])
    expected = tlcr(face, lr, hr, k, rounds=5, degrade=degradation.apply)
    result = TLcRRL(k=k).fit(lr, hr, degradation).predict(face)
    np.testing.assert_allclose(result, expected, rtol=0, atol=TOLERANCE)
    assert np.abs(result - TLcR(k=k).fit(lr, hr).predict(face)).max() > 1 / 255


@pytest.mark.parametrize("k", [10, 17, 46])
def test_ties_go_to_the_first_shift_then_the_first_face(k, rng):
    # Flat LR faces tie at each length of shift, and their HR faces tell which were chosen.
    lr, hr = np.full((6, 7, 7), 0.5) + rng.random((6, 1, 1)) / 9, rng.random((6, 28, 28))
    face = np.full((7, 7), 0.5)
    np.testing.assert_allclose(
        TLcR(k=k).fit(lr, hr).predict(face), tlcr(face, lr, hr, k), rtol=0, atol=TOLERANCE
    )


def test_neighbours_that_all_equal_the_input_are_averaged(eyes, rng):
    lr, hr = Degradation.box(4)(eyes[0][[0, 0, 0]]), rng.random((3, 24, 24))
    result = TLcR(shifts=0).fit(lr, hr).predict(lr[0])
    np.testing.assert_allclose(result, hr.mean(axis=0), atol=1e-6)


@pytest.mark.parametrize("options", [{"tau": -1}, {"k": 0}, {"shifts": 0.5}, {"rounds": -1}])
def test_bad_parameters_are_named(options, eyes):
    box = Degradation.box(4)
    with pytest.raises(ValueError, match=f"{next(iter(options))} is"):
        TLcRRL(**options).fit(box(eyes[0]), eyes[0], box).predict(box(eyes[1]))
