import pickle
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import NotFittedError

import fhlib
from fhlib.methods.base import MissingExtraError
from fhlib.methods.beyond.residual_net import ResidualNet

BOX = fhlib.Degradation.box(4)


@pytest.fixture(scope="module")
def torch(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FHLIB_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield pytest.importorskip("torch")


@pytest.fixture(scope="module")
def task(orl):
    return fhlib.frontal_task(orl, shape=(48, 40)).validation()


def fitted(lr, hr, degradation, steps=100, **parameters):
    return ResidualNet(steps, channels=24, blocks=1, **parameters).fit(lr, hr, degradation)


def on(task, **parameters):
    return fitted(task.train_lr, task.train_hr, task.degradation, **parameters)


def test_without_torch_fit_says_how_to_get_it(task, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MissingExtraError, match=r"ResidualNet needs PyTorch.* pip install .?torch"):
        on(task)


@pytest.mark.parametrize(
    "bad", [{"steps": 0}, {"channels": 2.5}, {"partner": 2}, {"mirror": "no"}, {"seed": -1}]
)
def test_bad_parameters_are_refused(task, bad):
    with pytest.raises(ValueError, match=f"{next(iter(bad))} is"):
        ResidualNet(**bad).fit(task.train_lr, task.train_hr, task.degradation)


def test_pairs_that_contradict_the_degradation_are_refused(task):
    with pytest.raises(ValueError, match="contradict"):
        fitted(task.train_lr, task.train_hr, BOX)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["gaussian", "box", "matlab"])
@pytest.mark.parametrize("scale", [2, 4])
def test_the_network_beats_back_projection_and_its_mirror_image_agrees(torch, task, kind, scale):
    degradation, hr = fhlib.Degradation(kind, scale), task.test_hr
    model, lr = fitted(degradation(task.train_hr), task.train_hr, degradation), degradation(hr)
    both = model.set_params(partner=0).score(lr, hr)
    plain = fhlib.back_project(degradation.enlarge(lr), lr, degradation).clip(0, 1)
    assert both > fhlib.psnr(plain, hr).mean() + 0.3
    assert both > model.set_params(mirror=False).score(lr, hr) - 0.1


@pytest.mark.slow
def test_the_partner_is_detail_regression_and_takes_over_in_noise(torch, task):
    model, clean, noisy = on(task), task.test_lr[0], task.with_noise(0.15).test_lr[0]
    partner = fhlib.DetailRegression().fit(task.train_lr, task.train_hr, task.degradation)

    def share(face):
        alone = model.set_params(partner=0).predict(face)
        towards = partner.predict(face) - alone
        return np.sum((model.set_params(partner=0.25).predict(face) - alone) * towards) / np.sum(
            towards**2
        )

    assert share(clean) == pytest.approx(0.25, abs=0.01)
    assert share(noisy) > 0.8


@pytest.mark.slow
def test_it_learns_the_noise_of_its_pairs(torch, task, rng):
    noisy, lr = task.with_noise(0.05), task.train_lr + rng.normal(0, 0.05, task.train_lr.shape)
    models = on(task, partner=0), fitted(lr, task.train_hr, task.degradation, partner=0)
    on_clean, on_noisy = (model.score(noisy.test_lr, noisy.test_hr) for model in models)
    assert on_noisy > on_clean + 0.2


@pytest.mark.slow
def test_one_training_face_or_black_ones_do_the_network_no_harm(torch, task):
    # Alone: from one face, its partner is below bicubic, and can pull the blend below it too.
    model = fitted(task.train_lr[:1], task.train_hr[:1], task.degradation, partner=0)
    bicubic = task.degradation.enlarge(task.test_lr).clip(0, 1)
    assert model.score(task.test_lr, task.test_hr) > fhlib.psnr(bicubic, task.test_hr).mean()
    model = fitted(np.zeros((3, 20, 20)), np.zeros((3, 80, 80)), BOX, steps=3)
    assert_allclose(model.predict(np.zeros((20, 20))), 0, atol=0.5 / 255)


@pytest.mark.slow
def test_a_seed_repeats_and_a_pickle_predicts_without_torch(torch, task, tmp_path, monkeypatch):
    state, face = torch.get_rng_state(), task.test_lr[0]
    saved = pickle.dumps(on(task, steps=3))
    monkeypatch.setenv("FHLIB_CACHE", str(tmp_path))
    again, other = (on(task, steps=3, seed=seed).predict(face) for seed in (0, 1))
    assert torch.equal(torch.get_rng_state(), state)
    monkeypatch.setitem(sys.modules, "torch", None)
    model = pickle.loads(saved)
    assert np.array_equal(model.predict(face), again) and not np.array_equal(again, other)
    with pytest.raises(NotFittedError, match="steps was 3"):
        model.set_params(steps=4).predict(face)
