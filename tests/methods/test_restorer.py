import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fhlib
from fhlib.damage import JPEG, Blur, Noise, spoil
from fhlib.methods.beyond import restorer
from fhlib.methods.beyond.restorer import area_mean, resized, shipped_restorer
from fhlib.weight_cache import load_weights
from tools import train_network

BOX = fhlib.Degradation.box(4)


@pytest.fixture(scope="module")
def faces(orl):
    return fhlib.frontal_task(orl, shape=(80, 80)).test_hr


def gain(lr, hr):
    results = [shipped_restorer().predict(face) for face in lr]
    return np.mean(fhlib.psnr(results, hr) - fhlib.psnr(BOX.enlarge(np.array(lr)).clip(0, 1), hr))


@pytest.mark.parametrize(
    ("blur", "damage", "least"),
    [(0, None, 1.2), (2, None, 2), (4, None, 2), (0, Noise(0.02), 1), (0, JPEG(40), 0.4)],
)
def test_it_beats_bicubic_on_unseen_people_through_any_damage(faces, blur, damage, least):
    assert gain([spoil(BOX(Blur(blur)(face)), damage) for face in faces], faces) > least


@pytest.mark.parametrize("margin", [-16, 8])
def test_it_takes_narrower_and_wider_crops(orl, margin):
    hr = fhlib.frontal_task(orl, shape=(80, 80 + 2 * margin)).test_hr
    assert gain(BOX(hr), hr) > 1


@pytest.mark.parametrize("grey", [0, 0.5, 1])
def test_it_draws_no_face_on_a_blank(grey):
    assert_allclose(shipped_restorer().predict(np.full((20, 20), grey, float)), grey, atol=2 / 255)


def test_a_size_that_it_never_saw_is_refused():
    with pytest.raises(ValueError, match="80 pixels high; pass a face of 8 to 56"):
        shipped_restorer().predict(np.zeros((80, 80)))


def test_no_experiment_takes_it(frontal):
    with pytest.raises(TypeError, match="is not a method"):
        fhlib.evaluate(shipped_restorer(), frontal)


def test_its_weights_are_small_and_need_no_pytorch():
    assert restorer.SHIPPED_WEIGHTS.stat().st_size < 1_000_000
    program = (
        "import sys, fhlib, numpy; fhlib.Studio().hallucinate(numpy.eye(20), None);"
        "print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"


def test_the_lessons_people_are_kept_from_training(orl, pose, frontal, tmp_path, monkeypatch):
    given = []
    monkeypatch.setattr(train_network, "SHIPPED_WEIGHTS", tmp_path / "weights.npz")
    monkeypatch.setattr(
        train_network, "train_restorer", lambda faces, _: given.append(faces) or shipped_restorer()
    )
    train_network.main()
    shown = [orl.photos[0].subject, *pose.test_subjects, *frontal.test_subjects]
    assert np.array_equal(given[0], orl.faces((160, 160))[~np.isin(orl.subjects, shown)])
    for name, array in load_weights(tmp_path / "weights.npz").items():
        assert np.array_equal(array, shipped_restorer().weights[name])


def test_the_area_mean_is_a_block_mean_of_repeated_pixels(rng):
    image = rng.random((10, 7))
    expected = np.kron(image, np.ones((4, 3))).reshape(4, 10, 3, 7).mean(axis=(1, 3))
    assert_allclose(area_mean(image, (4, 3)), expected)


def test_damage_covers_every_size_in_8_bits_and_keeps_the_face_in_place(faces, rng):
    copies = [restorer.damaged(faces[0], rng) for _ in range(600)]
    assert {len(copy) for copy in copies} >= {8, 12, 20, 32, 48}
    assert all(np.allclose(255 * copy, np.rint(255 * copy)) for copy in copies)
    mean = np.mean([resized(copy, (80, 80)) for copy in copies], axis=0)
    moves = [(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0)]
    assert np.argmax([fhlib.psnr(np.roll(mean, move, (0, 1)), faces[0]) for move in moves]) == 0


@pytest.mark.slow
def test_brief_training_on_damage_beats_bicubic(pose, faces):
    pytest.importorskip("torch")
    model, lr = restorer.train_restorer(pose.train_hr, steps=120, blocks=1), BOX(pose.test_hr)
    results = [model.predict(face) for face in lr]
    gains = fhlib.psnr(results, pose.test_hr) - fhlib.psnr(BOX.enlarge(lr).clip(0, 1), pose.test_hr)
    assert gains.mean() > 0.3
