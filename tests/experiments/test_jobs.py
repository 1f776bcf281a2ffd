import importlib
import os
import subprocess
import sys
from functools import partial

import joblib
import numpy as np
import pandas as pd
import pytest
from joblib.externals.loky import get_reusable_executor

import fhlib
from fhlib.experiments import jobs

SWEEP = """
import os, sys, time
import numpy as np
import fhlib

class Stalling(fhlib.LcR):
    def _fit(self, lr, hr):
        print(self.tau, flush=True)
        if self.tau == 3 and "STALL" in os.environ:
            time.sleep(600)
        super()._fit(lr, hr)

hr = np.random.default_rng(0).random((12, 16, 16))
box = fhlib.Degradation.box(4)
pairs = fhlib.Pairs(box(hr), hr, np.arange(12).astype(str), np.zeros(12))
task = fhlib.Task("noise", pairs[:8], pairs[8:], box)
table = fhlib.sweep(Stalling(), task, {"tau": [1, 2, 3, 4]}, cache="thesis-3")
"""
EDITABLE = """
import os
import numpy as np
def job(index):
    return {{"value": np.array({value}), "process": np.array(os.getpid())}}
"""


def column(results, name):
    return [result[name].item() for result in results]


@pytest.fixture
def workers():
    yield
    get_reusable_executor(reuse=True).shutdown(kill_workers=True)


def test_a_short_call_starts_no_process(monkeypatch, runs, tiny):
    monkeypatch.setattr(jobs, "thread_count", lambda: 8)
    fhlib.sweep(fhlib.Blend(), tiny, {"weight": np.linspace(0, 1, 9)})
    assert len(runs) == 9


def test_a_long_call_gives_workers_our_jobs_and_keeps_a_users_here(
    monkeypatch, workers, runs, tiny
):
    class Mine(fhlib.LcR):
        pass

    monkeypatch.setattr(jobs, "thread_count", lambda: 2)
    monkeypatch.setattr(jobs, "SECONDS_WORTH_WORKERS", 0)
    table = fhlib.sweep([fhlib.LcR(), Mine()], tiny, {"tau": [0.1, 1]})
    assert [type(job.args[0]) for job in runs] == [Mine, Mine]
    np.testing.assert_allclose(*(rows.psnr for _, rows in table.groupby("method")))


def test_chosen_workers_run_a_users_code_as_it_is_now(tmp_path, monkeypatch, workers):
    monkeypatch.syspath_prepend(tmp_path)
    for value in (1, 22):
        (tmp_path / "edited_by_student.py").write_text(EDITABLE.format(value=value))
        module = importlib.reload(importlib.import_module("edited_by_student"))
        with joblib.parallel_config(n_jobs=2):
            results = jobs.run_jobs([partial(module.job, index) for index in range(3)])
        assert column(results, "value") == [value] * 3
        assert os.getpid() not in column(results, "process")


def test_a_worker_with_another_fhlib_never_answers(monkeypatch, workers):
    monkeypatch.setattr(jobs, "code_version", lambda: "edited")
    with joblib.parallel_config(n_jobs=2):
        results = jobs.run_jobs([partial(lambda: {"process": np.array(os.getpid())})])
    assert column(results, "process") == [os.getpid()]


def test_a_killed_sweep_resumes_to_the_same_table(tmp_path):
    script, saved = tmp_path / "sweep.py", tmp_path / "table.pkl"
    script.write_text(SWEEP + "table.to_pickle(sys.argv[1])")
    command = [sys.executable, script, saved]
    environment = {**os.environ, "FHLIB_CACHE": str(tmp_path / "cache"), "OMP_NUM_THREADS": "1"}
    stalling = {**environment, "STALL": "1"}
    with subprocess.Popen(command, env=stalling, stdout=subprocess.PIPE, text=True) as process:
        started = [process.stdout.readline().strip() for _ in range(3)]
        process.kill()
    assert started == ["1", "2", "3"]
    assert not saved.exists()
    resumed = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert resumed.stdout.split() == ["3", "4"]
    unbroken = {"__name__": "__main__"}
    exec(SWEEP, unbroken)
    tables = pd.read_pickle(saved), unbroken["table"]
    pd.testing.assert_frame_equal(*(table.drop(columns="seconds") for table in tables))


@pytest.mark.slow
def test_a_sweep_runs_on_a_dask_cluster(tiny, runs):
    distributed = pytest.importorskip("distributed")
    sweep = partial(fhlib.sweep, fhlib.LcR(), tiny, {"tau": [0.04, 1, 10]}, noise=[0, 0.02])
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        remote = sweep()
    assert not runs
    local = sweep(cache=False)
    assert len(runs) == 6
    pd.testing.assert_frame_equal(remote.drop(columns="seconds"), local.drop(columns="seconds"))
