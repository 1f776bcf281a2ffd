"""A stored score is returned only if nothing that it depends on can have changed."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import fhlib
from fhlib.experiments import cache


class Grey(fhlib.MeanFace):
    def _predict(self, lr):
        return 0 * super()._predict(lr) + float(os.environ["GREY"])


class Unseeded(fhlib.MeanFace):
    def _predict(self, lr):
        return super()._predict(lr) + np.random.default_rng().normal(0, 0.1)


def brighten(M, t):
    return M / (1 + t * float(os.environ["GREY"]))


def mean_psnr(*arguments, **options):
    return fhlib.evaluate(*arguments, **options).psnr.mean()


def test_our_methods_are_cached_by_data_and_parameters(tiny, runs, monkeypatch):
    first = mean_psnr(fhlib.LcR(), tiny)
    assert mean_psnr({"renamed": fhlib.LcR(), "twice": fhlib.LcR()}, tiny) == pytest.approx(first)
    assert len(runs) == 1
    mean_psnr(fhlib.LcR(tau=1), tiny)
    mean_psnr(fhlib.LcR(), tiny.with_noise(1e-9))
    mean_psnr(fhlib.LcR(), replace(tiny, degradation=fhlib.Degradation.gaussian(4)))
    monkeypatch.setattr(cache, "_version", lambda library: "newer")
    mean_psnr(fhlib.LcR(), tiny)
    assert len(runs) == 5


@pytest.mark.parametrize(
    "method",
    [
        Grey(),
        fhlib.BackProjected(Grey()),
        fhlib.N2SOPR(lam=0.1, error=fhlib.Penalty(lambda M: M[:, 0, 0], brighten)),
        fhlib.SVUHOG(lambda patches: patches[:, 0] ** float(os.environ["GREY"])),
    ],
    ids=["subclass", "wrapped", "penalty", "feature"],
)
def test_anything_that_holds_a_users_code_runs_afresh(method, tiny, monkeypatch, results):
    scores = []
    for grey in ("0.2", "0.9"):
        monkeypatch.setenv("GREY", grey)
        scores.append(mean_psnr(method, tiny))
    assert scores[0] != scores[1]
    assert not list(results.iterdir())


def test_a_method_patched_into_one_of_our_classes_runs_afresh(tiny, monkeypatch):
    before = mean_psnr(fhlib.LcR(), tiny)
    monkeypatch.setattr(fhlib.PositionPatchMethod, "synthesise", lambda *_: np.zeros((24, 24)))
    assert mean_psnr(fhlib.LcR(), tiny) < before - 3


def test_a_named_run_resumes_and_keeps_its_jobs_apart(tiny, runs):
    methods = {"a": Unseeded(), "b": Unseeded()}
    first, again, other = (fhlib.evaluate(methods, tiny, cache=name) for name in ("x", "x", "../y"))
    assert len(runs) == 4 and first.equals(again) and not first.psnr.equals(other.psnr)
    assert first.groupby("method").psnr.mean().nunique() == 2


@pytest.mark.parametrize("setting", [False, True])
def test_equal_jobs_of_an_unseeded_method_are_not_merged(tiny, setting):
    table = fhlib.evaluate(dict.fromkeys("abc", Unseeded()), tiny, cache=setting)
    assert table.groupby("method").psnr.mean().nunique() == 3


def test_without_the_cache_even_our_equal_jobs_all_run(tiny, runs, results):
    fhlib.evaluate(dict.fromkeys("abc", fhlib.LcR()), tiny, cache=False)
    assert len(runs) == 3 and not list(results.iterdir())


def test_a_stall_is_in_the_note_on_a_hit_too(tiny, runs):
    for _ in range(2):
        table = fhlib.evaluate({"stalled": fhlib.N2SOPR(mu=100), "sound": fhlib.N2SOPR()}, tiny)
        assert list(fhlib.summarise(table).note.str[:12]) == ["ADMM stalled", ""]
    assert len(runs) == 2


@pytest.mark.parametrize("kept", [0, 100])
def test_a_damaged_result_is_computed_again(results, runs, tiny, kept):
    first = mean_psnr(fhlib.LcR(), tiny)
    (file,) = results.iterdir()
    file.write_bytes(file.read_bytes()[:kept])
    assert mean_psnr(fhlib.LcR(), tiny) == first and len(runs) == 2


def test_an_edit_to_fhlib_counts_even_while_it_is_running(tmp_path):
    shutil.copytree(Path(fhlib.__file__).parent, tmp_path / "fhlib")
    script = """
import pathlib, sys, numpy as np, fhlib
hr = np.random.default_rng(0).random((4, 16, 16))
pairs = fhlib.Pairs(hr[:, ::4, ::4], hr, np.array(list("abcd")), np.zeros(4))
method, file = fhlib.MeanFace(), pathlib.Path("fhlib/methods/controls.py")
file.write_text(file.read_text().replace("hr.mean(", "hr.max("))
print(fhlib.evaluate(method, fhlib.Task("", pairs[:3], pairs[3:], None)).psnr[0])
"""
    options = {"cwd": tmp_path, "env": {**os.environ, "FHLIB_CACHE": str(tmp_path / "cache")}}
    old, new = (subprocess.check_output([sys.executable, "-Bc", script], **options) for _ in "12")
    assert float(new) < float(old)
