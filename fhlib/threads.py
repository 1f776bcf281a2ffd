"""Share independent pieces of work among the cores, without oversubscribing them."""

import functools
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import TypeVar

import joblib
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_cores = functools.cache(joblib.cpu_count)
_this_thread = threading.local()
_libraries = functools.cache(ThreadpoolController)


def thread_count() -> int:
    """All the cores, or OMP_NUM_THREADS: joblib and Dask set it to each worker's share."""
    if hasattr(_this_thread, "is_worker"):
        return 1  # the cores are shared out already
    share = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(int(share), _cores())) if share.isdecimal() else _cores()


def one_blas_thread() -> AbstractContextManager:
    """Keep BLAS on the calling thread: its own threads spin after a product, taking our cores."""
    return _libraries().limit(limits=1, user_api="blas")


def map_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`[function(item) for item in items]`, in threads. NumPy and our kernels release the GIL."""
    items = list(items)
    threads = min(thread_count(), len(items))
    if threads <= 1:
        return [function(item) for item in items]
    pool = ThreadPoolExecutor(threads, initializer=lambda: setattr(_this_thread, "is_worker", True))
    with one_blas_thread(), pool:
        return list(pool.map(function, items))
