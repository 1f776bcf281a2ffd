from dataclasses import replace

import numpy as np
import pytest

import fhlib
from fhlib.experiments.sweeps import BUDGET, _task_under, evaluate_tuned, settings


def test_each_point_of_a_sweep_is_an_evaluation(tiny):
    table = fhlib.sweep(fhlib.LcR(), tiny, {"tau": [0.04, 10]}, noise=[0, 0.05])
    summary = fhlib.summarise(table).psnr["LcR"]
    assert summary.index.names == ["tau", "noise"]
    direct = fhlib.evaluate(fhlib.LcR(tau=10), tiny.with_noise(0.05), cache=False)
    assert summary[10, 0.05] == pytest.approx(direct.psnr.mean())
    assert summary.nunique() == 4


def test_a_nested_parameter_can_be_swept(tiny):
    method = fhlib.BackProjected(fhlib.LcR())
    table = fhlib.sweep(method, tiny, [{"method__tau": [1]}, {"method__tau": [100]}])
    assert fhlib.summarise(table).psnr.nunique() == 2
    assert method.method.tau == 0.04


def test_training_sets_have_the_size_asked_for_and_are_nested(tiny):
    small, large = (_task_under(tiny, {}, training_size=size) for size in (7, 50))
    assert (len(small.train), len(large.train)) == (7, 50)
    assert {face.tobytes() for face in small.train_hr} < {face.tobytes() for face in large.train_hr}
    assert set(small.pose_pairs.subjects) == set(small.train_subjects)
    table = fhlib.sweep(fhlib.MeanFace(), tiny, training_size=[1, 180])
    assert fhlib.summarise(table).psnr.is_monotonic_increasing


def test_yaw_bands_cost_one_run(tiny, runs):
    table = fhlib.sweep(fhlib.Bicubic(), tiny, yaw=[0, 15, 90])
    gentle = int((abs(tiny.test_yaw) <= 15).sum())
    faces = fhlib.summarise(table).faces["Bicubic"]
    assert faces.to_dict() == {"0 to 15": gentle, "15 to 90": 20 - gentle}
    assert len(runs) == 1


def test_tuning_picks_the_best_on_validation_and_ignores_the_test(tiny):
    weights = fhlib.Blend.tuning_grid["weight"]
    validation = tiny.validation()
    psnr = [fhlib.evaluate(fhlib.Blend(w), validation, cache=False).psnr.mean() for w in weights]
    best = weights[np.argmax(psnr)]
    assert best not in (weights[0], weights[-1])
    # On this test, weight 0 would be perfect.
    rigged = replace(tiny.test, hr=tiny.degradation.enlarge(tiny.test_lr).clip(0, 1))
    assert fhlib.tune(fhlib.Blend(), replace(tiny, test=rigged)).weight == best


def test_each_fold_is_tuned_on_its_own(orl):
    folds = fhlib.folds(fhlib.pose_task, orl, shape=(24, 24))[:2]
    table = evaluate_tuned([fhlib.Blend(), fhlib.MeanFace()], folds)
    for fold in folds:
        rows, tuned = table[table.task == fold.name], fhlib.tune(fhlib.Blend(), fold)
        assert set(rows.setting) == {f"weight={tuned.weight}", ""}
        expected = fhlib.evaluate(tuned, fold).psnr
        np.testing.assert_allclose(rows.psnr[rows.method == "Blend"], expected)


@pytest.mark.parametrize("name", fhlib.METHODS)
def test_every_grid_is_within_the_budget(name):
    method = fhlib.METHODS[name]()
    assert len(settings(method.tuning_grid)) <= BUDGET
    assert set(method.tuning_grid) <= set(method.get_params())


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"grid": {"tau": 1}}, "give a list"),
        ({"grid": {"tau": []}}, "give a list"),
        ({"grid": {"lam": [1]}}, "Valid parameters"),
        ({"training_size": [181]}, "only 180"),
        ({"noise": [-1]}, "at least 0"),
        ({"yaw": [20, 10]}, "rising edges"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_work(tiny, runs, options, advice):
    with pytest.raises(ValueError, match=advice):
        fhlib.sweep(fhlib.LcR(), tiny, **options)
    assert not runs


def test_tuning_refuses_an_unfair_budget_and_a_list_of_folds(tiny):
    with pytest.raises(ValueError, match="budget is 6"):
        fhlib.tune(fhlib.LcR(), tiny, {"tau": range(7)})
    with pytest.raises(TypeError, match="evaluate_tuned"):
        fhlib.tune(fhlib.LcR(), [tiny])


def test_tuning_leaves_out_patches_that_are_larger_than_the_face():
    task = fhlib.frontal_task(fhlib.load_faces("orl"), shape=(32, 32))
    assert fhlib.tune(fhlib.SVUHOG(), task).patch_size in (4, 8)
