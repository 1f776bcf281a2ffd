import pickle
import sys

import numpy as np
import pytest
from scipy.signal import correlate

import fhlib
from fhlib.methods.base import MissingExtraError
from fhlib.methods.rivals.srcnn import SRCNN


@pytest.fixture
def torch(tmp_path, monkeypatch):
    monkeypatch.setenv("FHLIB_CACHE", str(tmp_path))
    return pytest.importorskip("torch")


def fitted(task, faces=10, **parameters):
    return SRCNN(**parameters).fit(task.train_lr[:faces], task.train_hr[:faces], task.degradation)


def test_without_torch_fit_says_how_to_get_it(frontal, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MissingExtraError, match=r"SRCNN needs PyTorch.* pip install .?torch"):
        fitted(frontal)


@pytest.mark.slow
def test_brief_training_beats_bicubic_on_unseen_people(torch, frontal):
    result = fitted(frontal, faces=240, steps=400).predict(frontal.test_lr)
    bicubic = frontal.degradation.enlarge(frontal.test_lr).clip(0, 1)
    gains = fhlib.psnr(result, frontal.test_hr) - fhlib.psnr(bicubic, frontal.test_hr)
    assert gains.mean() > 0.3


@pytest.mark.slow
def test_the_network_is_the_papers_three_convolutions(torch, frontal):
    model = fitted(frontal, steps=20)
    w1, b1, w2, b2, w3, b3 = model.layers_
    image = np.pad(frontal.degradation.enlarge(frontal.test_lr[0]), 6, mode="edge")
    first = np.dstack([correlate(image, taps, "valid") for taps in w1.reshape(64, 9, 9)]) + b1
    second = np.maximum(np.maximum(first, 0) @ w2.T + b2, 0)
    third = correlate(second, w3[::-1].reshape(5, 5, 32), "valid")[..., 0] + b3
    np.testing.assert_allclose(model.predict(frontal.test_lr[0]), third.clip(0, 1), atol=1e-4)


@pytest.mark.slow
def test_a_seed_repeats_and_leaves_torchs_state_alone(torch, frontal, tmp_path, monkeypatch):
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    model = pickle.loads(pickle.dumps(fitted(frontal, steps=5)))
    monkeypatch.setenv("FHLIB_CACHE", str(tmp_path / "empty"))
    face = frontal.test_lr[0]
    assert np.array_equal(fitted(frontal, steps=5).predict(face), model.predict(face))
    assert not np.array_equal(fitted(frontal, steps=5, seed=1).predict(face), model.predict(face))
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads


@pytest.mark.slow
def test_it_trains_again_only_when_data_or_parameters_change(torch, frontal, tmp_path):
    counts = []
    for options in ({"steps": 2}, {"steps": 2}, {"steps": 3}, {"steps": 2, "faces": 9}):
        fitted(frontal, **options)
        counts.append(len(list((tmp_path / "weights").iterdir())))
    assert counts == [1, 1, 2, 3]
