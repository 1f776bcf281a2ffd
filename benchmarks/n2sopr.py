"""N2SOPR against the literal algorithm, at other sizes, and against the convex optimum."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import fhlib
from benchmarks.timing import print_table, seconds, training_and_test
from fhlib.threads import thread_count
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


def against_literal(task: fhlib.Task) -> Iterator[tuple[str, ...]]:
    face, model = task.test_lr[0], fhlib.N2SOPR().fit(task.train_lr, task.train_hr)
    result, literal, times = model.predict(face), [], []
    for threads in sorted({1, thread_count()}):
        with threadpool_limits(threads, "blas"):
            run = partial(algorithm_2, face, task.train_lr, task.train_hr)
            times.append(seconds(lambda run=run: literal.append(run())))
        yield f"literal NumPy, {threads} BLAS thread(s)", f"{1000 * times[-1]:.0f}", "", ""
    ours, difference = seconds(partial(model.predict, face)), np.abs(result - literal[0]).max()
    ratio = f"{min(times) / ours:.0f}x"
    yield (
        f"fhlib, {thread_count()} thread(s)",
        f"{1000 * ours:.1f}",
        ratio,
        f"{255 * difference:.0e}",
    )


def sizes() -> Iterator[tuple[object, ...]]:
    degrade = fhlib.Degradation.box(4)
    for count, patch_size in [(n, 3) for n in (180, 450, 900, 1800)] + [
        (180, size) for size in (2, 4, 5, 6, 8)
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
    task = fhlib.pose_task(fhlib.load_faces("orl"))
    header = ["one 20x20 face, 180 training faces", "ms", "speed-up", "grey levels apart"]
    print_table(header, against_literal(task))
    print_table(["training faces", "patch size", "ms a face", "ms a trace"], sizes())
    print_table(["first call in a process", "s"], first_calls())
    print_table(["rho (Q = I)", "median gap to cvxpy", "largest"], convex_gaps(task))


if __name__ == "__main__":
    main()
