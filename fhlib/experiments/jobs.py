"""Run independent jobs: with progress, in parallel when that pays, and never twice."""

import pickle
import time
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import nullcontext
from pathlib import Path

import joblib
import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from fhlib.experiments.keys import Keys
from fhlib.methods.base import MissingExtraError
from fhlib.storage import cache_folder, written_whole
from fhlib.threads import thread_count

#: Columns of a table. A job whose optional extra is missing has only a "note".
Result = dict[str, NDArray]
Job = Callable[[], Result]

#: Starting workers takes seconds, so they start only after this long, and with as long to go.
SECONDS_WORTH_WORKERS = 10.0
#: Each worker holds a training set; further cores go to the methods' own threads.
MOST_WORKERS = 4


def run_jobs(jobs: Sequence[Job], *, cache: bool = True) -> list[Result]:
    """Each job's result, from the cache if the same code has already run on the same data.

    A result is stored as soon as it is known, so a run that is killed resumes where it was.
    Inside `joblib.parallel_config(...)`, jobs go to the backend or the workers that it names.
    """
    keys = list(map(Keys(), jobs))
    folder = cache_folder("results") if cache else None
    stored = {key: _read(folder / f"{key}.npz") for key in set(keys)} if folder else {}
    results = {key: result for key, result in stored.items() if result}
    waiting = {key: job for key, job in zip(keys, jobs, strict=True) if key not in results}
    total, done = len(waiting) + len(results), len(results)
    with tqdm(total=total, initial=done, unit="job", delay=3, leave=False) as progress:
        for key, result in _finished(waiting):
            results[key] = result
            if folder and "note" not in result:
                with written_whole(folder / f"{key}.npz") as scratch:
                    np.savez(scratch, **result)  # type: ignore[arg-type]
            progress.update()
    return [results[key] for key in keys]


def _finished(jobs: dict[str, Job]) -> Iterator[tuple[str, Result]]:
    waiting = dict(jobs)
    durations: list[float] = []
    backend, n_jobs = joblib.parallel.get_active_backend()
    configured = n_jobs is not None or not isinstance(backend, joblib.parallel.LokyBackend)
    workers = min(thread_count(), MOST_WORKERS)
    while waiting and not configured:
        usual = sorted(durations)[:-1]  # the slowest job may have paid for compiling
        to_go = len(waiting) * sum(usual) / max(len(usual), 1)
        if min(workers, len(waiting)) > 1 and min(sum(durations), to_go) >= SECONDS_WORTH_WORKERS:
            break
        key, start = next(iter(waiting)), time.perf_counter()
        yield key, _run(waiting.pop(key))
        durations.append(time.perf_counter() - start)
    if not waiting:
        return
    workers = min(workers, len(waiting))
    share = {"n_jobs": workers, "inner_max_num_threads": thread_count() // workers}
    with nullcontext() if configured else joblib.parallel_config("loky", **share):
        # Without memory maps, a worker gets the plain, writable arrays that the key describes.
        parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1, max_nbytes=None)
        calls = [joblib.delayed(_run_if_same_code)(key, job) for key, job in waiting.items()]
        try:
            for key, result in parallel(calls):
                if result is not None:
                    del waiting[key]
                    yield key, result
        except (BrokenExecutor, pickle.PicklingError) as error:
            warnings.warn(f"the workers failed, so the rest runs here: {error}", stacklevel=1)
    for key, job in waiting.items():
        yield key, _run(job)


def _run_if_same_code(key: str, job: Job) -> tuple[str, Result | None]:
    """A worker may hold an older or a newer version of an edited file. Then it declines."""
    return key, _run(job) if Keys()(job) == key else None


def _run(job: Job) -> Result:
    try:
        return job()
    except MissingExtraError as error:
        return {"note": np.array(f"missing: {error}")}


def _read(path: Path) -> Result | None:
    try:
        with path.open("rb") as file, np.load(file) as columns:
            return dict(columns)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return None
