"""Share independent pieces of work among the cores, without oversubscribing them."""

import functools
import math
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

SHARE_BYTES = 2_000_000  # a few arrays of this size stay in the processor's cache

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


def shares(count: int, size: int) -> list[slice]:
    """Deal `count` items, `size` bytes in all, into one share a thread; more if they are large."""
    threads = thread_count()
    parts = min(threads * math.ceil(size / threads / SHARE_BYTES), count)
    return [slice(first, None, parts) for first in range(parts)]
