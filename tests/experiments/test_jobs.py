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
table = fhlib.sweep(Stalling(), task, {"tau": [1, 2, 3, 4]})
"""
EDITABLE = """
import os
import numpy as np
def job(index):
    return {{"value": np.array({value}), "process": np.array(os.getpid())}}
"""


def where(index):
    threads = int(os.environ.get("OMP_NUM_THREADS", 0))
    return {
        "index": np.array(index),
        "process": np.array(os.getpid()),
        "threads": np.array(threads),
    }


def column(results, name):
    return [result[name].item() for result in results]


@pytest.fixture
def workers():
    yield
    get_reusable_executor(reuse=True).shutdown(kill_workers=True)


def test_a_short_call_starts_no_process(monkeypatch):
    monkeypatch.setattr(jobs, "thread_count", lambda: 8)
    results = jobs.run_jobs([partial(where, index) for index in range(20)])
    assert set(column(results, "process")) == {os.getpid()}


def test_a_long_call_shares_the_cores_among_workers(monkeypatch, workers):
    monkeypatch.setattr(jobs, "thread_count", lambda: 2)
    monkeypatch.setattr(jobs, "SECONDS_WORTH_WORKERS", 0)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    source = (
        "import os, numpy as np\njob = lambda i: dict(i=np.array(i), t=np.array(os.environ[V]))"
    )
    namespace = {"__name__": "__main__", "V": "OMP_NUM_THREADS"}
    exec(source, namespace)
    results = jobs.run_jobs([partial(namespace["job"], index) for index in range(4)])
    assert column(results, "i") == [0, 1, 2, 3]
    assert set(column(results, "t")) == {"1"}


def test_equal_jobs_run_once(runs):
    results = jobs.run_jobs([partial(where, index) for index in (1, 2, 1)])
    assert column(results, "index") == [1, 2, 1]
    assert len(runs) == 2


@pytest.mark.parametrize("kept", [0, 100])
def test_a_damaged_result_is_computed_again(results, runs, kept):
    jobs.run_jobs([partial(where, 7)])
    (file,) = results.iterdir()
    file.write_bytes(file.read_bytes()[:kept])
    assert column(jobs.run_jobs([partial(where, 7)]), "index") == [7]
    assert len(runs) == 2


def test_a_worker_with_other_code_never_answers(tmp_path, monkeypatch, workers):
    monkeypatch.syspath_prepend(tmp_path)
    file = tmp_path / "edited_by_student.py"
    file.write_text(EDITABLE.format(value=1))
    module = importlib.import_module("edited_by_student")

    def run(cache=True):
        with joblib.parallel_config(n_jobs=2):
            return jobs.run_jobs([partial(module.job, index) for index in range(3)], cache=cache)

    file.write_text(EDITABLE.format(value=22))  # new workers read this; the kernel keeps the old
    assert column(run(), "value") == [1, 1, 1]
    importlib.reload(module)
    agreed = run()
    assert column(agreed, "value") == [22, 22, 22]
    assert os.getpid() not in column(agreed, "process")
    file.write_text(EDITABLE.format(value=333))  # now the reused workers are the ones behind
    importlib.reload(module)
    assert column(run(), "value") == [333, 333, 333]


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
