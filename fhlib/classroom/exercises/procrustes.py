"""Procrustes: orthogonal maps, rotations and similarities."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from fhlib.checks import Array
from fhlib.classroom.exercises.hints import Answer, as_array, as_arrays, close, diagnose, require
from fhlib.linalg import procrustes

TRANSPOSED = "Q is transposed: it takes B to X, not X to B"
V_FOR_VT = "V is transposed once too often: NumPy's svd returns V transposed, not V"
REFLECTION = "Q is a reflection (its determinant is -1), not a rotation"


def orthogonal_fit(answer: Answer, rng: Generator) -> None:
    for X, B in _pairs(rng):
        Q, best = _orthogonal(answer(X, B), X), procrustes(X, B)
        if not close(Q, best):
            raise diagnose(
                "Q is orthogonal, but another one brings XQ closer to B",
                {
                    V_FOR_VT: _has_v_for_vt(Q, X, B),
                    TRANSPOSED: close(Q.T, best),
                    "this Q minimises |QX - B|, the left form": len(X) == len(Q)
                    and close(Q, procrustes(X, B, "left")),
                },
            )


def rotation_fit(answer: Answer, rng: Generator) -> None:
    for X, B in _pairs(rng):
        Q = _orthogonal(answer(X, B), X)
        require(np.linalg.det(Q) > 0, REFLECTION)
        if not _is_best_rotation(Q, X, B):
            overlap = (X @ Q).T @ B
            raise diagnose(
                "Q is a rotation, but another one brings XQ closer to B",
                {
                    TRANSPOSED: _is_best_rotation(Q.T, X, B),
                    V_FOR_VT: _has_v_for_vt(Q, X, B),
                    "Q gives up more of the trace than it must: which direction is the "
                    "cheapest to reverse?": close(overlap, overlap.T),
                    "negating a row or a column of the best reflection repairs the determinant "
                    "at too high a price": close(abs(Q), abs(procrustes(X, B))),
                },
            )
    Q = as_array(answer(np.eye(2), np.diag([-1.0, 0])), (2, 2), "Q")
    require(
        close(Q, -np.eye(2)),
        "Q is not the best rotation when X'B is singular",
        {"Q is no rotation when det(X'B) is 0, which has no sign": not close(np.linalg.det(Q), 1)},
    )


def similarity_fit(answer: Answer, rng: Generator) -> None:
    for X, B in _pairs(rng):
        if len(X) <= X.shape[1]:
            continue  # too few points to fix a rotation once they are centred
        q = X.shape[1]
        X, B = X + rng.normal(0, 3, q), rng.uniform(0.3, 3) * B + rng.normal(0, 3, q)
        a, Q, b = as_arrays(answer(X, B), a=(), Q=(q, q), b=(q,))
        require(np.linalg.det(_orthogonal(Q, X)) > 0, REFLECTION)
        X0, B0 = X - X.mean(axis=0), B - B.mean(axis=0)
        if not _is_best_rotation(Q, X0, B0):
            raise diagnose(
                "Q is not the best rotation",
                {
                    TRANSPOSED: _is_best_rotation(Q.T, X0, B0),
                    "Q was fitted before the shift was taken out": _is_best_rotation(Q, X, B),
                },
            )
        if not close(np.vdot(X0 @ Q, a * X0 @ Q - B0), 0):
            raise diagnose(
                "the scale is not the best for this Q: the cost is a parabola in a",
                {
                    "the scale matches the sizes of X and B, which is best only for an exact "
                    "fit": close(a * np.linalg.norm(X0), np.linalg.norm(B0)),
                    "the scale is the one for a reflection, not for your Q": close(
                        np.vdot(X0 @ procrustes(X0, B0), a * X0 @ procrustes(X0, B0) - B0), 0
                    ),
                },
            )
        require(
            close((a * X @ Q + b - B).mean(axis=0), 0),
            "the shift is not the best for this a and Q",
            {
                "the shift is wrong: it is added after X has been scaled and rotated": any(
                    close((moved + b - B).mean(axis=0), 0) for moved in (X, a * X, X @ Q)
                )
            },
        )


def _pairs(rng: Generator) -> Iterator[tuple[Array, Array]]:
    """For each shape, a pair whose best orthogonal map is a rotation, then its mirror image."""
    for shape in [(3, 3), (7, 2), (6, 3), (9, 4), (8, 5)]:
        X, B = rng.normal(size=(2, *shape))
        B[:, 0] *= np.sign(np.linalg.det(X.T @ B))
        yield X, B
        yield X, B * [-1, *[1] * (shape[1] - 1)]


def _orthogonal(result: object, X: Array) -> Array:
    Q = as_array(result, (X.shape[1],) * 2, "Q")
    require(close(Q.T @ Q, np.eye(len(Q))), "Q is not orthogonal: it stretches as well as turns")
    return Q


def _has_v_for_vt(Q: Array, X: Array, B: Array) -> bool:
    factors = np.linalg.svd(X.T @ B)
    return close(factors.U.T @ Q @ factors.Vh, np.eye(len(Q)))


def _is_best_rotation(Q: Array, X: Array, B: Array) -> bool:
    """No further turn in any plane helps: the slope is 0, and the curvature has the right sign."""
    overlap = (X @ Q).T @ B
    return close(overlap, overlap.T) and bool(np.linalg.eigvalsh(overlap)[:2].sum() > -1e-9)


EXERCISES = (orthogonal_fit, rotation_fit, similarity_fit)
