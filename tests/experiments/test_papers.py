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


def direct(method, task):
    """The mean PSNR, with none of the experiments' machinery."""
    faces = method.fit(task.train_lr, task.train_hr, task.degradation).predict(task.test_lr)
    return fhlib.psnr(faces, task.test_hr).mean()


N2SOPR, SVUHOG = fhlib.N2SOPR, fhlib.SVUHOG
# fmt: off
ROWS = [
    (gao.lambda_sweep, 9, {("N2SOPR", 0.01): N2SOPR(lam=0.01)}),
    (gao.eta_sweep, 9, {("N2SOPR", 10): N2SOPR(eta=10)}),
    (gao.ablation, 5, {"N2SOPR, Q = I": N2SOPR(side="none"), "Q on the left": N2SOPR(side="left"),
                       "No low-rank term": N2SOPR(lam=0), "No locality term": N2SOPR(eta=0)}),
    (tang.readings, 14, {"SVU+HOG": SVUHOG(back_projection="smooth"),
                         "Back-projection as printed": SVUHOG(back_projection=True),
                         "Patches of 16 HR pixels": SVUHOG(patch_size=4, overlap=3),
                         "Random neighbours": SVUHOG("random")}),
    (tang.ablation, 18, {("hog", "none"): SVUHOG("hog", back_projection=False),
                         ("svu", "as written"): SVUHOG("svu", back_projection=True),
                         ("pixels", "smooth"): SVUHOG("pixels")}),
    (tang.patch_sweep, 3, {("SVU+HOG", 8): SVUHOG(patch_size=8, overlap=3)}),
    (tang.overlap_sweep, 5, {("SVU+HOG", 14): SVUHOG(patch_size=15, overlap=14)}),
]
# fmt: on


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("experiment", "count", "rows"), ROWS)
def test_an_experiments_rows_are_the_methods_that_they_name(four, experiment, count, rows):
    task = (fhlib.pose_task if "gao" in experiment.__module__ else fhlib.frontal_task)(four)
    psnr = fhlib.summarise(experiment(four, n_folds=1)).psnr
    assert len(psnr) == count
    assert {row: psnr[row] for row in rows} == {
        row: pytest.approx(direct(method, task), abs=1e-9) for row, method in rows.items()
    }


def test_the_noise_sweep_is_on_noisy_probes_without_back_projection(four):
    psnr = fhlib.summarise(tang.noise_sweep(four, n_folds=1)).psnr
    noisy = fhlib.frontal_task(four).with_noise(0.1)
    assert psnr["hog", 0.1] == pytest.approx(direct(SVUHOG("hog", back_projection=False), noisy))


def test_each_turned_photo_is_in_the_band_of_its_yaw(few):
    table = gao.by_yaw(few, fhlib.Bicubic(), n_folds=1)
    low, high = table.yaw_band.astype(str).str.split(" to ", expand=True).astype(float).to_numpy().T
    assert len(table) == 2 * 9 and table.yaw.abs().between(low, high).all()


def test_each_norm_is_tuned_and_scored_on_its_error(four):
    row = gao.norms(four, [3], n_folds=1).query("method == 'l1, patch 3' and error == 'band'")
    task = fhlib.frontal_task(four, degradation=fhlib.Degradation.box(4), shape=(80, 80))
    task = task.with_damage(fhlib.damage.Band())
    best = fhlib.tune(N2SOPR(error="l1", side="none"), task)
    assert row.setting.item() == f"lam={best.lam}"
    assert row.psnr.item() == pytest.approx(fhlib.evaluate(best, task).psnr.item())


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
