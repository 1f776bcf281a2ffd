from dataclasses import replace

import numpy as np
import pytest

import fhlib
from fhlib.experiments import gao, tang
from fhlib.experiments.papers import methods_named, published


@pytest.fixture(scope="module")
def four(orl):
    """Four people, three photos each, with frontal faces too low for Tang's patches."""
    groups = list(orl.by_subject().values())[:4]
    photos = [photo for group in groups for photo in group[:3]]
    return fhlib.FaceSet("four", photos, frontal_shape=(60, 80))


@pytest.mark.parametrize(
    "experiment",
    [
        *(gao.lambda_sweep, gao.eta_sweep, gao.ablation, gao.by_yaw, gao.frontal_inputs),
        *(tang.readings, tang.ablation, tang.patch_sweep, tang.overlap_sweep, tang.noise_sweep),
    ],
)
def test_an_experiment_runs_on_a_tiny_set_of_ones_own(four, experiment):
    summary = fhlib.summarise(experiment(four, n_folds=1))
    assert summary.psnr.between(0, 60).all()
    assert summary.psnr.nunique() > 1


@pytest.mark.parametrize("paper", [gao, tang])
def test_a_comparison_covers_every_person_and_can_tune(four, paper):
    table = paper.comparison(four, fhlib.Blend(), tuned=True)
    assert table.subject.nunique() == 4
    assert table.setting.str.startswith("weight=").all()


def test_the_papers_rows_are_among_ours():
    assert set(published("gao-2018").index) <= set(gao.line_up(*gao.RIVALS))
    assert set(published("tang-2015").index) <= set(tang.line_up(*tang.RIVALS))
    assert published("gao-2018").psnr.idxmax() == "N2SOPR"
    with pytest.raises(ValueError, match="choose from"):
        methods_named("LCR")


def test_interpolation_leaves_the_head_turned(orl):
    psnr = fhlib.summarise(gao.head_turn(orl, fhlib.Bicubic(), n_folds=1)).psnr["Bicubic"]
    plain = gao.comparison(orl, fhlib.Bicubic(), n_folds=1).psnr.mean()
    assert psnr["frontal"] == pytest.approx(plain)
    assert psnr["turned"] > psnr["frontal"] + 5


def test_frontal_inputs_are_the_targets_reduced(orl, pose):
    table = gao.frontal_inputs(orl, fhlib.Bicubic(), n_folds=1)
    faces = pose.degradation.enlarge(pose.degradation(pose.test_hr)).clip(0, 1)
    assert table.psnr.mean() == pytest.approx(fhlib.psnr(faces, pose.test_hr).mean())


def test_slow_methods_are_recognised_in_folds_and_say_so(few, runs, monkeypatch):
    monkeypatch.setattr(fhlib.Blend, "slow_to_train", True)
    table = gao.recognition(few, [fhlib.Blend(), fhlib.MeanFace()], sizes=(20,))
    notes = fhlib.summarise(table).note
    assert notes.to_dict() == {("Blend", 20): "trained in 4 folds", ("Mean face", 20): ""}
    assert len(runs) == 4 + 8


def test_neighbour_error_equals_a_direct_search_for_pixels(four):
    four = replace(four, frontal_shape=(48, 48))
    task = fhlib.frontal_task(four)  # a 12x12 LR face is one patch
    nearest = np.argsort(np.linalg.norm(task.train_lr - task.test_lr[0], axis=(1, 2)))[:5]
    rmse = np.sqrt(np.mean((task.train_hr[nearest] - task.test_hr[0]) ** 2, axis=(1, 2)))
    summary = fhlib.summarise(tang.neighbour_error(four, n_folds=1))
    assert summary.rmse["pixels"] == pytest.approx(255 * rmse.mean())


def test_cost_is_never_cached(few, results):
    table = gao.cost(few, fhlib.LcR())
    assert list(table.training_size.unique()) == [4, 8, 17, 35]
    assert not list(results.iterdir())
