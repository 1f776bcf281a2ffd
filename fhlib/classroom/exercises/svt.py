"""Singular value thresholding, weighted thresholds and matrix completion."""

import numpy as np
from numpy.random import Generator

from fhlib.checks import Array
from fhlib.classroom.exercises.hints import Answer, Mistake, as_array, close, diagnose, require
from fhlib.linalg import svt

SHAPES = [(5, 5), (7, 4), (3, 8), (4, 1)]


def shrink(answer: Answer, rng: Generator) -> None:
    for shape in SHAPES:
        M = rng.normal(size=shape)
        sigma = np.linalg.svdvals(M)
        for t in (0.9 * float(np.median(sigma)), 0.0, 2 * float(sigma[0])):
            X = as_array(answer(M, t), shape)
            if t > 0 and close(X, M - M.clip(-t, t)) and not close(X, svt(M, t)):
                raise Mistake("this shrinks the entries of M, not its singular values")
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
    if not close(np.linalg.norm(kept), np.linalg.norm(X)):
        raise diagnose(
            "the result does not have the singular vectors of M",
            {
                "V is transposed once too often: NumPy's svd returns V transposed, not V": (
                    Vt.shape[0] == Vt.shape[1]
                    and close(core := U.T @ X @ Vt, np.diag(np.diag(core)))
                )
            },
        )
    require(
        kept.min() > -1e-9,
        "a pair of singular vectors has changed its sign",
        {"a singular value was shrunk past 0 and came out negative": close(kept + t, sigma)},
    )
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
        first = as_array(answer(zero_filled, known, t, 1), M.shape)
        starts_well = close(first, svt(zero_filled, t))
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
                        starts_well and close(X, first)
                    ),
                    "the known entries were pasted back at the end: return the shrunk matrix": (
                        close(misfit, 0) and not close(X, zero_filled)
                    ),
                    "everything has shrunk to 0: each step must see the known entries again": (
                        starts_well and close(X, 0)
                    ),
                },
            )
        if not close(as_array(answer(M + 50 * ~known, known, t, 1), M.shape), first):
            raise Mistake(
                "the result depends on entries of M that are not known: they may hold anything"
            )
        require(starts_well, "with steps = 1, the result is not one step from X = 0")


EXERCISES = (shrink, weighted_shrink, complete)
