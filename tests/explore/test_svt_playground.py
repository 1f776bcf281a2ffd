import numpy as np
import pytest

from fhlib import psnr
from fhlib.explore import SVTPlayground
from fhlib.explore.widgets.svt_playground import THRESHOLDS


@pytest.fixture
def playground(orl):
    return SVTPlayground(orl.photos[0].face((40, 32)))


def move(playground, **values):
    for name, value in values.items():
        playground.controls[name].value = value
    assert playground.message == ""
    return playground.result


def test_it_opens_on_a_result_that_beats_the_noisy_image(playground):
    image = playground.image
    assert psnr(playground.result, image) > psnr(playground.M, image) + 2


def test_each_threshold_gives_the_minimiser_and_its_rank(playground):
    ranks = []
    for t in THRESHOLDS:
        X = move(playground, threshold=t)
        removed, nuclear = playground.M - X, np.linalg.norm(X, "nuc")
        # These two conditions characterise the minimiser.
        assert np.linalg.norm(removed, 2) <= t + 1e-9
        assert np.sum(removed * X) == pytest.approx(t * nuclear, abs=1e-9)
        assert playground.cost == pytest.approx(t * nuclear + np.sum(removed**2) / 2)
        ranks.append(np.linalg.matrix_rank(X))
        assert f"rank {ranks[-1]} " in playground.rows[0][-1].caption
    assert ranks == sorted(ranks, reverse=True) and (ranks[0], ranks[-1]) == (32, 0)


def test_noise_has_the_chosen_size(playground):
    for noise in (0, 0.2):
        move(playground, noise=noise)
        assert np.std(playground.M - playground.image) == pytest.approx(noise, rel=0.1)


def test_the_misprint_keeps_the_singular_values_and_loses_the_image(playground):
    right, best = playground.result, playground.cost
    wrong = move(playground, rule="V as printed")
    assert np.allclose(np.linalg.svdvals(wrong), np.linalg.svdvals(right))
    assert playground.cost > 2 * best
    assert not np.allclose(move(playground, threshold=0), playground.M, atol=0.1)


def test_shrinking_each_pixel_costs_more(playground):
    move(playground, threshold=0.2)
    best, M = playground.cost, playground.M
    result = move(playground, rule="each pixel")
    assert np.allclose(result, np.sign(M) * np.maximum(abs(M) - 0.2, 0))
    assert playground.cost > best


def test_a_black_image_is_drawn():
    playground = SVTPlayground(np.zeros((5, 7)))
    assert not move(playground, noise=0).any()
    assert playground.still().startswith(b"\x89PNG")
