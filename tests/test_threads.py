import threading

import joblib
from threadpoolctl import threadpool_info

from fhlib.threads import map_threads, thread_count


def test_results_keep_their_order():
    assert map_threads(lambda n: n * n, range(50)) == [n * n for n in range(50)]


def test_worker_processes_share_the_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    shares = joblib.Parallel(n_jobs=2)(joblib.delayed(thread_count)() for _ in range(2))
    assert sum(shares) <= max(joblib.cpu_count(), 2)


def test_threads_start_no_threads_of_their_own(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)

    def threads_used_inside(_):
        blas = {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}
        return blas, set(map_threads(lambda _: threading.get_ident(), range(4)))

    for blas, threads in map_threads(threads_used_inside, range(2)):
        assert blas <= {1}
        assert len(threads) == 1
