"""NeighbourExplorer: every control, against the method run directly."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fhlib import SVUHOG, LcR, back_project
from fhlib.experiments.evaluation import fit_on
from fhlib.explore import NeighbourExplorer
from fhlib.explore.widgets.explorer import GAP, WIDTH
from fhlib.methods.back_projection import back_project_smoothly
from fhlib.methods.svu_hog_variants import FEATURES


@pytest.fixture(scope="module")
def task(frontal):
    return replace(frontal, train=frontal.train[::20])


@pytest.mark.parametrize(
    ("control", "value", "options"),
    [
        *(("features", name, {"features": name}) for name in FEATURES[1:]),
        ("k", 1, {"k": 1}),
        ("k", 20, {"k": 20}),
        ("patch_size", 8, {"patch_size": 8, "overlap": 5}),
        ("spacing", 16, {"overlap": 0}),
        ("remove_mean", True, {"remove_mean": True}),
        ("detail", True, {"detail": True}),
        ("face", 3, {}),
    ],
)
def test_each_control_gives_the_methods_answer(control, value, options, task):
    explorer = NeighbourExplorer(task)
    before = explorer.result
    explorer.controls[control].value = value
    assert explorer.message == ""
    expected = fit_on(SVUHOG(**options), task).predict(task.test_lr[explorer.values["face"]])
    assert_allclose(explorer.result, expected, atol=1e-3)
    assert np.abs(explorer.result - before).max() > 0.01


@pytest.mark.parametrize("steps", [0, 1, 3])
def test_steps_of_either_back_projection(steps, task):
    explorer, lr = NeighbourExplorer(task), task.test_lr[0]
    first = explorer.model.first_estimate(lr)
    explorer.controls["steps"].value = steps
    for smooth, correct in ((False, back_project), (True, back_project_smoothly)):
        explorer.controls["smooth"].value = smooth
        expected = correct(first, lr, task.degradation, steps=steps).clip(0, 1)
        assert_allclose(explorer.result, expected)
    assert explorer.model.back_projection == "smooth"


def test_a_click_shows_that_patchs_nearest_neighbours(task):
    explorer = NeighbourExplorer(task, SVUHOG("pixels"))
    explorer.click(22, 27)
    assert explorer.patch == (4, 3)
    patch, atoms = task.test_lr[0, -16:, -16:], explorer.model.grid_.cut(task.train_lr)
    atoms = atoms.reshape(-1, 16, 16)
    nearest = atoms[np.argsort(np.linalg.norm(atoms - patch, axis=(1, 2)))[:5]]
    assert_array_equal([panel.image for panel in explorer.rows[1][:6]], [patch, *nearest])


def test_gaps_between_patches_get_a_message_and_recover(task):
    explorer = NeighbourExplorer(task)
    explorer.controls["patch_size"].value = 2
    assert "lower the spacing" in explorer.message
    assert explorer.result is None
    explorer.controls["spacing"].value = 2
    assert explorer.message == ""


def test_fits_the_window_on_tall_and_square_faces(task, pose):
    for faces in (task, replace(pose, train=pose.train[:1])):
        explorer = NeighbourExplorer(faces, SVUHOG(k=9, detail=True))
        assert all(sum(p.extent[0] + GAP for p in row) <= WIDTH + GAP for row in explorer.rows)
    assert explorer.still().startswith(b"\x89PNG")


def test_bad_arguments_say_what_to_pass(task, orl):
    with pytest.raises(TypeError, match="pass a task"):
        NeighbourExplorer(orl)
    with pytest.raises(TypeError, match="SVUHOG"):
        NeighbourExplorer(task, LcR())
