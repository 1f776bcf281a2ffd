from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import fhlib
from fhlib.experiments.evaluation import fit_on
from fhlib.methods.base import MissingExtraError


class Absent(fhlib.MeanFace):
    def _fit(self, lr, hr):
        raise MissingExtraError("run pip install extra")


class PoseMean(fhlib.MeanFace):
    trains_on_pose_pairs = True


class Vandal(fhlib.MeanFace):
    def _predict(self, lr):
        lr[:] = 0
        return super()._predict(lr)


def test_scores_are_those_of_fit_and_predict(tiny):
    method = fhlib.LcR()
    table = fhlib.evaluate({"LcR": method}, tiny)
    faces = fhlib.LcR().fit(tiny.train_lr, tiny.train_hr).predict(tiny.test_lr)
    np.testing.assert_allclose(table.psnr, fhlib.psnr(faces, tiny.test_hr))
    np.testing.assert_allclose(table.ssim, fhlib.ssim(faces, tiny.test_hr))
    assert list(table.subject) == list(tiny.test_subjects)
    assert list(table.yaw) == list(tiny.test_yaw)
    assert (table.seconds > 0).all()
    assert not hasattr(method, "fitted_")


def test_folds_cover_every_subject(orl):
    folds = fhlib.folds(fhlib.pose_task, orl, shape=(24, 24))
    table = fhlib.evaluate([fhlib.MeanFace(), fhlib.Bicubic()], folds)
    assert table.groupby("method").subject.nunique().to_dict() == {"Bicubic": 40, "Mean face": 40}


def test_only_changed_work_runs_again(tiny, runs, results):
    first = fhlib.evaluate(fhlib.LcR(), tiny)
    pd.testing.assert_frame_equal(fhlib.evaluate(fit_on(fhlib.LcR(), tiny), tiny), first)
    assert len(runs) == 1
    fhlib.evaluate(fhlib.LcR(tau=1), tiny)
    fhlib.evaluate(fhlib.LcR(), tiny.with_noise(0.01))
    fhlib.evaluate(fhlib.LcR(), replace(tiny, train=tiny.train[1:]))
    fhlib.evaluate(fhlib.LcR(), tiny, cache=False)
    fhlib.evaluate(fhlib.LSR(), tiny, cache=False)
    assert (len(runs), len(list(results.iterdir()))) == (6, 4)


def test_a_missing_extra_gives_a_row_that_says_so(tiny, results):
    table = fhlib.evaluate({"absent": Absent(), "mean": fhlib.MeanFace()}, tiny)
    summary = fhlib.summarise(table, baseline="mean")
    assert summary.note["absent"] == "missing: run pip install extra"
    assert np.isnan(summary.psnr["absent"])
    assert len(list(results.iterdir())) == 1  # so installing the extra is noticed


def test_pose_pairs_go_only_to_methods_that_ask_and_are_marked(tiny):
    methods = {"asks": PoseMean(), "plain": fhlib.MeanFace()}
    summary = fhlib.summarise(fhlib.evaluate(methods, tiny))
    assert summary.note.to_dict() == {"asks": "trained on pose pairs", "plain": ""}
    mean = np.broadcast_to(tiny.pose_pairs.hr.mean(axis=0), tiny.test_hr.shape)
    assert summary.psnr["asks"] == pytest.approx(fhlib.psnr(mean, tiny.test_hr).mean())
    assert not fhlib.evaluate(methods, replace(tiny, pose_pairs=None)).pose_pairs.any()


def test_a_method_cannot_spoil_the_task(tiny):
    before = tiny.test_lr.copy()
    fhlib.evaluate(Vandal(), tiny)
    np.testing.assert_array_equal(tiny.test_lr, before)


def test_bad_arguments_get_advice(tiny, orl):
    with pytest.raises(TypeError, match="pass an instance"):
        fhlib.evaluate({"LcR": fhlib.LcR}, tiny)
    with pytest.raises(ValueError, match="name of its own"):
        fhlib.evaluate([fhlib.LcR(), fhlib.LcR(tau=1)], tiny)
    with pytest.raises(TypeError, match="pose_task"):
        fhlib.evaluate(fhlib.LcR(), orl)
    with pytest.raises(ValueError, match="same name"):
        fhlib.evaluate(fhlib.LcR(), [tiny, tiny])
