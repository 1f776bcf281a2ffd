import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes

from fhlib.explore import ProcrustesPlayground
from fhlib.explore.widgets.procrustes_playground import CHANGES, REGIONS, TURN


@pytest.fixture
def playground(orl):
    photos = orl.by_subject()["s4"]
    return ProcrustesPlayground(*orl.faces((80, 80), [photos[9], photos[0]]))


def misfit(playground, **values):
    for name, value in values.items():
        playground.controls[name].value = value
    assert playground.message == ""
    return np.linalg.norm(playground.result - playground.B)


@pytest.mark.parametrize("change", [TURN, *CHANGES])
def test_every_change_and_region_gives_the_best_fit(playground, change):
    for region, size in zip(REGIONS, (80, 20, 3), strict=True):
        found = misfit(playground, change=change, region=region)
        X, B = playground.X, playground.B
        assert playground.model.shape == (size, size)
        best = np.linalg.norm(X @ orthogonal_procrustes(X, B)[0] - B)
        assert found == pytest.approx(best, abs=1e-5)


def test_each_side_undoes_its_own_shift(playground):
    assert misfit(playground, change="shift sideways") < 1e-5
    assert misfit(playground, side="left") > 1
    assert misfit(playground, change="shift down") < 1e-5
    assert misfit(playground, side="right") > 1


def test_a_patch_cannot_undo_a_shift(playground):
    assert misfit(playground, change="shift sideways", region="3 × 3 patch") > 0.05


@pytest.mark.parametrize("change", ["shift down", "tilt", "darken"])
def test_a_larger_amount_leaves_a_larger_misfit(playground, change):
    none, little, much = (misfit(playground, change=change, amount=a) for a in (0, 2, 15))
    assert none < 1e-5 < little < much


def test_amount_is_disabled_where_it_means_nothing(playground):
    assert playground.controls["amount"].disabled
    misfit(playground, change="tilt")
    assert not playground.controls["amount"].disabled


def test_a_little_noise_moves_q_far_and_the_fit_little(playground):
    misfit(playground, change="none")
    assert np.allclose(playground.model, np.eye(80), atol=1e-2)
    assert 0.1 < misfit(playground, noise=0.01) < 0.01 * 80
    assert np.linalg.norm(playground.model - np.eye(80)) > 3


def test_the_title_tells_a_reflection_from_a_rotation():
    face = np.random.default_rng(0).random((18, 18))  # 9 swaps mirror it: an odd number
    playground = ProcrustesPlayground(face, face)
    assert playground.rows[1][0].title == "Q: a rotation"
    misfit(playground, change="mirror")
    assert playground.rows[1][0].title == "Q: a reflection"
    assert playground.rows[0][1].caption == "exact"


@pytest.mark.parametrize("region", REGIONS)
def test_black_faces_of_an_odd_size_are_drawn(region):
    playground = ProcrustesPlayground(np.zeros((17, 23)), np.zeros((17, 23)))
    assert misfit(playground, region=region) == 0


def test_bad_faces_are_refused():
    with pytest.raises(ValueError, match="one size"):
        ProcrustesPlayground(np.zeros((20, 20)), np.zeros((20, 24)))
    with pytest.raises(ValueError, match="pass one face"):
        ProcrustesPlayground(np.zeros((2, 20, 20)), np.zeros((2, 20, 20)))
