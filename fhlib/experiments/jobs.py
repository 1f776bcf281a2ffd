"""Run independent jobs: with progress, in parallel when that pays, and from the cache if safe."""

import pickle
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor

import joblib
import numpy as np
from joblib.externals.loky import get_reusable_executor
from sklearn.exceptions import ConvergenceWarning

from fhlib.experiments.cache import Cache, Description, Result, code_version, key_of, read, write
from fhlib.methods.base import MissingExtraError
from fhlib.progress import progress
from fhlib.threads import thread_count

#: Its result gains a "note". If an optional extra is missing, that is all there is.
Job = Callable[[], Result]

#: Starting workers takes seconds, so they start only after this long, and with as long to go.
SECONDS_WORTH_WORKERS = 10.0
#: Each worker holds a training set; further cores go to the methods' own threads.
MOST_WORKERS = 4


def run_jobs(
    jobs: Sequence[Job], *, cache: Cache = True, labels: Sequence[str] | None = None
) -> list[Result]:
    """Each job's result. It is stored as soon as it is known, so a killed run resumes.

    In a named run, `labels` help to tell apart jobs that differ only in their user's code.
    Inside `joblib.parallel_config(...)`, jobs go to the backend or the workers that it names.
    """
    if not isinstance(cache, bool | str):
        raise ValueError(f'cache is {cache!r}; pass True, False or a name, such as "thesis-3"')
    version, digests, seen = code_version(), dict[int, tuple](), Counter[tuple]()
    keys: list[str | int] = []  # a number stands for a job that is not to be stored
    own = set()
    for index, job in enumerate(jobs):
        described = Description(job, digests)
        identity: tuple = version, described.text
        if described.holds_users_code:
            identity += cache, labels and labels[index]
            seen[identity] += 1  # an unseeded method that is listed twice is meant to run twice
        may_store = cache and (isinstance(cache, str) or not described.holds_users_code)
        is_stored = may_store and version and not described.reads_files
        keys.append(key_of(identity, seen[identity]) if is_stored else index)
        if version and not described.holds_users_code:
            own.add(keys[-1])
    stored = {key: read(key) for key in set(keys) if isinstance(key, str)}
    results: dict[str | int, Result] = {key: result for key, result in stored.items() if result}
    waiting = {key: job for key, job in zip(keys, jobs, strict=True) if key not in results}
    with progress(description="Jobs", total=len(set(keys)), initial=len(results)) as bar:
        for key, result in _finished(waiting, own, version):
            results[key] = result
            if isinstance(key, str) and result.keys() != {"note"}:
                write(key, result)
            bar.update()
    return [results[key] for key in keys]


def _finished(
    jobs: dict[str | int, Job], own: set[str | int], version: str | None
) -> Iterator[tuple[str | int, Result]]:
    """A user's code stays here, with its globals and seeds, unless they choose workers."""
    waiting, durations = dict(jobs), list[float]()
    backend, n_jobs = joblib.parallel.get_active_backend()
    if n_jobs is not None or not isinstance(backend, joblib.parallel.LokyBackend):
        if not own.issuperset(waiting):
            get_reusable_executor(reuse=True).shutdown()  # they may hold old code of the user's
        yield from _on_workers(waiting, version)
    for key in sorted(waiting, key=own.__contains__):
        workers = min(thread_count(), MOST_WORKERS, len(waiting))
        usual = sorted(durations)[:-1]  # the slowest job may have paid for compiling
        to_go = len(waiting) * sum(usual) / max(len(usual), 1)
        if key in own and workers > 1 and min(sum(durations), to_go) >= SECONDS_WORTH_WORKERS:
            share = {"n_jobs": workers, "inner_max_num_threads": thread_count() // workers}
            with joblib.parallel_config("loky", **share):
                yield from _on_workers(waiting, version)
            break
        start = time.perf_counter()
        yield key, _run(waiting.pop(key))
        durations.append(time.perf_counter() - start)
    for key, job in waiting.items():
        yield key, _run(job)


def _on_workers(
    waiting: dict[str | int, Job], version: str | None
) -> Iterator[tuple[str | int, Result]]:
    """Each job that a worker answers leaves `waiting`."""
    # Without memory maps, a worker gets plain, writable arrays.
    parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1, max_nbytes=None)
    calls = [joblib.delayed(_run_if_same_code)(*item, version) for item in waiting.items()]
    try:
        for key, result in parallel(calls):
            if result is not None:
                del waiting[key]
                yield key, result
    except (BrokenExecutor, pickle.PicklingError) as error:
        warnings.warn(f"the workers failed, so the rest runs here: {error}", stacklevel=1)


def _run_if_same_code(
    key: str | int, job: Job, version: str | None
) -> tuple[str | int, Result | None]:
    """A worker may hold an older or a newer fhlib. Then it declines."""
    return key, _run(job) if version and code_version() == version else None


def _run(job: Job) -> Result:
    """A solver's warning becomes the note, so that it is stored with the scores."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ConvergenceWarning)
            result = job()
    except MissingExtraError as error:
        return {"note": np.array(f"missing: {error}")}
    notes = {str(each.message) for each in caught if each.category is ConvergenceWarning}
    for each in caught:
        if each.category is not ConvergenceWarning:
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)
    return {**result, "note": np.array("; ".join(sorted(notes)))}
