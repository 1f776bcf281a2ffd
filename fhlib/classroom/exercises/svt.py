"""Singular value thresholding, weighted thresholds and matrix completion."""

import numpy as np
from numpy.random import Generator

from fhlib.checks import Array
from fhlib.classroom.exercises.answers import Answer, as_array, close, diagnose, require
from fhlib.linalg import svt

SHAPES = [(5, 5), (7, 4), (3, 8), (4, 1)]


def shrink(answer: Answer, rng: Generator) -> None:
    for shape in SHAPES:
        M = rng.normal(size=shape)
        sigma = np.linalg.svdvals(M)
        for t in (0.9 * float(np.median(sigma)), 0.0, 2 * float(sigma[0])):
            X = as_array(answer(M, t), shape)
            require(
                t == 0 or not close(X, M - M.clip(-t, t)) or close(X, svt(M, t)),
                "this shrinks the entries of M, not its singular values",
            )
            _require_minimum(X, M, np.full(len(sigma), t))


def weighted_shrink(answer: Answer, rng: Generator) -> None:
    for shape in SHAPES:
        M = rng.normal(size=shape)
        sigma = np.linalg.svdvals(M)
        t = np.sort(rng.uniform(0.1, 0.9, len(sigma))) * sigma[len(sigma) // 2]
        t[-1] = max(t[-1], 1.5 * sigma[-1])
        _require_minimum(as_array(answer(M, t), shape), M, t)


def _require_minimum(X: Array, M: Array, t: Array) -> None:
    """X shares M's singular vectors, and no singular value can move to lower the cost."""
    U, sigma, Vt = np.linalg.svd(M, full_matrices=False)
    kept = np.diag(U.T @ X @ Vt.T)
    require(
        close(np.linalg.norm(kept), np.linalg.norm(X)),
        "the singular vectors have changed: NumPy's svd returns V transposed, not V",
    )
    require(kept.min() > -1e-9, "a singular value was shrunk past 0 and came out negative")
    alive, lost = kept > 1e-9, sigma - kept
    if not (close(lost[alive], t[alive]) and (lost <= t + 1e-9).all()):
        raise diagnose(
            "the singular values are lowered by the wrong amounts",
            {
                "this is a hard threshold: the singular values that survive must shrink too": (
                    alive.any() and close(lost[alive], 0)
                ),
                "the thresholds are in reverse order: NumPy lists the largest singular value "
                "first": alive.any() and close(lost[alive], t[::-1][alive]),
                "one threshold is used for all the singular values": (
                    alive.sum() > 1 and np.ptp(t) > 0 and close(np.ptp(lost[alive]), 0)
                ),
            },
        )


def complete(answer: Answer, rng: Generator) -> None:
    for height, width in [(10, 10), (14, 8), (7, 12)]:
        M = rng.normal(size=(height, 2)) @ rng.normal(size=(2, width))
        known, t = rng.random(M.shape) < 0.8, rng.uniform(0.8, 1.2)
        zero_filled = M * known
        X = as_array(answer(zero_filled, known, t, 400), M.shape)
        # At the minimum the misfit on the known entries is a subgradient of t |X|_*.
        misfit = known * (M - X)
        if not (
            close(np.linalg.norm(misfit, 2), t, 1e-3)
            and close(np.vdot(misfit, X), t * np.linalg.norm(X, "nuc"), 1e-3)
        ):
            raise diagnose(
                "after 400 steps the result is not the minimum",
                {
                    "the missing entries are taken for zeros at every step, not only the first": (
                        close(X, svt(zero_filled, t))
                    ),
                    "the known entries were pasted back at the end: return the shrunk matrix": (
                        close(misfit, 0)
                    ),
                    "everything has shrunk to 0: each step must see the known entries again": (
                        close(X, 0)
                    ),
                },
            )
        first = as_array(answer(M + 50 * ~known, known, t, 1), M.shape)
        require(
            np.abs(first).max() < np.linalg.norm(M),
            "the result depends on entries of M that are not known: they may hold anything",
        )
        require(close(first, svt(zero_filled, t)), "start from X = 0 and take `steps` steps")


EXERCISES = (shrink, weighted_shrink, complete)
