"""N2SOPR against the literal algorithm and the first release, its variants, and other sizes."""

import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import fhlib
from benchmarks.timing import print_table, seconds, training_and_test
from fhlib.datasets.load import data_folder
from fhlib.penalties import nuclear_norm
from fhlib.threads import thread_count
from tests.first_release import first_release
from tests.oracles.n2sopr import algorithm_2
from tests.oracles.n2sopr_convex import optimum

FIRST_CALL = """
import time, numpy as np, fhlib
lr = np.ones((1, 3, 3))
model = fhlib.N2SOPR().fit(lr, lr)
start = time.perf_counter()
model.predict(lr)
print(time.perf_counter() - start)
"""
# Runs on whichever fhlib is in its working folder. It reads faces, and writes times and results.
TIMING = """
import sys, timeit, numpy as np, fhlib
train_lr, train_hr, faces = np.load(sys.argv[1]).values()
model = fhlib.N2SOPR().fit(train_lr, train_hr)
results = model.predict(faces)
runs = lambda: [model.predict(face) for face in faces], lambda: model.predict(faces)
times = [timeit.timeit(run, number=1) / len(faces) for run in runs]
np.savez(sys.argv[2], times, results)
"""


def against_literal(name: str, task: fhlib.Task) -> tuple[str, ...]:
    face, model = task.test_lr[0], fhlib.N2SOPR().fit(task.train_lr, task.train_hr)
    result, literal, times = model.predict(face), [], []
    for threads in sorted({1, thread_count()}):  # the literal version gets whichever suits it
        with threadpool_limits(threads, "blas"):
            run = partial(algorithm_2, face, task.train_lr, task.train_hr)
            times.append(seconds(lambda run=run: literal.append(run())))
    ours, apart = seconds(partial(model.predict, face), 2), 255 * np.abs(result - literal[0]).max()
    figures = f"{1e3 * min(times):.0f} {1e3 * ours:.1f} {min(times) / ours:.0f}x {apart:.0e}"
    return f"{name}, {len(task.train)}", *figures.split()


def against_release(tasks: dict[str, fhlib.Task], scratch: Path) -> Iterator[tuple[str, ...]]:
    """Ten faces, in three alternating processes for each version. Medians."""
    folders = first_release(scratch / "release"), Path(fhlib.__file__).parents[1]
    files = scratch / "faces.npz", scratch / "timed.npz"

    def timed(folder: Path, threads: int) -> list[np.ndarray]:
        env = {**os.environ, "OMP_NUM_THREADS": str(threads)}
        subprocess.run([sys.executable, "-c", TIMING, *files], cwd=folder, env=env, check=True)
        return list(np.load(files[1]).values())

    for (name, task), threads in itertools.product(tasks.items(), sorted({1, thread_count()})):
        np.savez(files[0], task.train_lr, task.train_hr, task.test_lr[:10])
        runs = [[timed(folder, threads) for folder in folders] for _ in range(3)]
        old, new = 1e3 * np.median([[times for times, _ in pair] for pair in runs], axis=0)
        apart = f"{255 * np.abs(runs[0][0][1] - runs[0][1][1]).max():.0e}"
        for how, before, now in zip(("one face a call", "ten a call"), old, new, strict=True):
            figures = f"{before:.1f}", f"{now:.1f}", f"{now / before:.2f}", apart
            yield f"{name}, {threads} thread(s), {how}", *figures


def variants(task: fhlib.Task) -> Iterator[tuple[str, ...]]:
    soft = fhlib.Penalty(
        norm=lambda M: abs(M).sum(axis=(1, 2)),
        prox=lambda M, t: np.sign(M) * np.maximum(abs(M) - t, 0),
    )
    errors = {name: name for name in ("nuclear", "frobenius", "l1")}
    errors["a user's l1, in NumPy"] = soft
    errors["a user's nuclear, by NumPy's SVD"] = fhlib.Penalty(nuclear_norm, fhlib.svt)
    times = {}
    for name, error in errors.items():
        model = fhlib.N2SOPR(error=error).fit(task.train_lr, task.train_hr)
        times[name] = seconds(partial(model.predict, task.test_lr[0]), 1)
        yield name, f"{1e3 * times[name]:.1f}", f"{times[name] / times['nuclear']:.2f}"


def sizes() -> Iterator[tuple[object, ...]]:
    degrade = fhlib.Degradation.box(4)
    for count, patch_size in [(n, 3) for n in (180, 450, 900, 1800)] + [
        (180, size) for size in (2, 4, 6, 10)
    ]:
        train, test = training_and_test(count, 1, (80, 80))
        model = fhlib.N2SOPR(patch_size=patch_size).fit(degrade(train), train)
        face = degrade(test[0])
        model.predict(face)  # the first call loads the compiled code
        calls = partial(model.predict, face), partial(model.trace, face, 1, 1)
        yield count, patch_size, *(f"{1000 * seconds(call, 0.2):.1f}" for call in calls)


def first_calls() -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as cache:
        for name in ("compiling", "from the disk cache"):
            output = subprocess.check_output(
                [sys.executable, "-c", FIRST_CALL], env={**os.environ, "FHLIB_CACHE": cache}
            )
            yield name, f"{float(output):.1f}"


def convex_gaps(task: fhlib.Task) -> Iterator[tuple[object, ...]]:
    """On every third training face: cvxpy's time grows steeply with their number."""
    model = fhlib.N2SOPR(side="none", max_iter=5000).fit(task.train_lr[::3], task.train_hr[::3])
    face, places = task.test_lr[0], [(1, 1), (2, 6), (4, 5), (7, 4), (9, 0)]
    best = [optimum(face[model.grid_.window(*at)], model.training_patches(*at)[0]) for at in places]
    for rho in (1.3, 1.1, 1.005):
        traces = [model.set_params(rho=rho).trace(face, *at) for at in places]
        gaps = np.array([trace.objective[-1] for trace in traces]) / best - 1
        yield rho, f"{np.median(gaps):.0e}", f"{gaps.max():.0e}"


def main() -> None:
    names = ["orl", "london"] if (data_folder() / "london").is_dir() else ["orl"]
    tasks = {name: fhlib.pose_task(fhlib.load_faces(name)) for name in names}
    task, apart = tasks["orl"], "grey levels apart"
    header = ["set, training faces", "literal, ms", "fhlib, ms", "speed-up", apart]
    print_table(header, map(against_literal, tasks, tasks.values()))
    with tempfile.TemporaryDirectory() as scratch:
        header = ["ms a face", "0.1.0", "now", "ratio", apart]
        print_table(header, against_release(tasks, Path(scratch)))
    print_table(["norm of E", "ms a face", "ratio"], variants(task))
    print_table(["training faces", "patch size", "ms a face", "ms a trace"], sizes())
    print_table(["first call in a process", "s"], first_calls())
    print_table(["rho (Q = I)", "median gap to cvxpy", "largest"], convex_gaps(task))


if __name__ == "__main__":
    main()
