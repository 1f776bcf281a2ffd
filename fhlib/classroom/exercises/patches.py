"""Patches and LcR."""

import numpy as np
from numpy.random import Generator

from fhlib.checks import Array
from fhlib.classroom.exercises.hints import Answer, as_array, close, diagnose, require
from fhlib.imaging.patches import PatchGrid


def patch_starts(answer: Answer, rng: Generator) -> None:
    cases = [(21, 3, 1), (20, 3, 1), (12, 4, 0), (13, 4, 0), (5, 5, 2), (9, 4, 3)]
    cases += [(int(rng.integers(10, 40)), size, int(rng.integers(size))) for size in range(1, 9)]
    for length, size, overlap in cases:
        starts = as_array(answer(length, size, overlap), None)
        case = f"for length {length}, size {size} and overlap {overlap}, "
        require(starts.ndim == 1 and starts[:1].tolist() == [0], case + "the first start is not 0")
        steps = np.diff(starts)
        require(starts.max() + size <= length, case + "a patch hangs over the border")
        require((steps > 0).all(), case + "a start is repeated or out of order")
        require(
            (steps[:-1] == size - overlap).all() and (steps <= size - overlap).all(),
            case + "neighbours do not share `overlap` pixels",
            {
                "the overlap is not the step: neighbours share that many pixels": steps[:1].tolist()
                == [overlap]
            },
        )
        require(starts[-1] + size == length, case + "the last pixels are in no patch")


def merge_weighted(answer: Answer, rng: Generator) -> None:
    for shape, size, overlap in [((7, 7), 3, 1), ((9, 12), 4, 2), ((11, 6), 5, 3)]:
        grid, window = PatchGrid(shape, size, overlap), rng.uniform(0.2, 2, (size, size))
        image, patches = rng.random(shape), rng.random((*grid.shape, size, size))
        rebuilt = as_array(answer(grid.cut(image), grid.tops, grid.lefts, window), shape)
        white = as_array(answer(np.ones(patches.shape), grid.tops, grid.lefts, window), shape)
        require(
            close(rebuilt, image),
            "an image's own patches do not give it back",
            {
                "at each pixel, the weights that you give the patches do not sum to one": (
                    white.all() and close(rebuilt, white * image)
                )
            },
        )
        merged = as_array(answer(patches, grid.tops, grid.lefts, window), shape)
        misfit = patches - grid.cut(merged)
        if not close(grid.merge(window * misfit), 0):
            raise diagnose(
                "the result is not the mean of the patches weighted by the window",
                {
                    "each patch overwrites the last: add them up": close(misfit[-1, -1], 0),
                    "this is the plain mean: the window is not used": close(grid.merge(misfit), 0),
                },
            )


def lcr_weights(answer: Answer, rng: Generator) -> None:
    for n_atoms, shape in [(5, (3, 3)), (30, (3, 3)), (4, (2, 4)), (1, (3, 3))]:
        A, y, tau = rng.random((n_atoms, *shape)), rng.random(shape), rng.uniform(0.05, 0.5)
        x = _weights(answer(A, y, tau), n_atoms)
        fit, d = _fit_slope(A, y, x), np.linalg.norm(A - y, axis=(1, 2))
        if not _level(fit + tau * d**2 * x):
            raise diagnose(
                "the weights sum to one, but others that do have a lower cost",
                {
                    "the penalty uses d where the cost has d squared": _level(fit + tau * d * x),
                    "the distances are squared twice": _level(fit + tau * d**4 * x),
                    "this is a plain ridge: the distances are not used": _level(fit + tau * x),
                    "G is built from the patches, not from their differences from y": _level(
                        _fit_slope(A, 0 * y, x) + tau * d**2 * x
                    ),
                },
            )


def anchored_weights(answer: Answer, rng: Generator) -> None:
    for n_atoms, shape, gamma in [(6, (3, 3), 0.7), (25, (3, 3), 3.0), (8, (2, 4), 0.0)]:
        A, y, tau = rng.random((n_atoms, *shape)), rng.random(shape), rng.uniform(0.05, 0.5)
        anchor = rng.normal(0.1, 0.5, n_atoms)
        x = _weights(answer(A, y, tau, gamma, anchor), n_atoms)
        lcr = _fit_slope(A, y, x) + tau * np.sum((A - y) ** 2, axis=(1, 2)) * x
        if not _level(lcr + gamma * (x - anchor)):
            raise diagnose(
                "the weights sum to one, but others that do have a lower cost",
                {
                    "the anchor is not used": _level(lcr) or _level(lcr + gamma * x),
                    "the weights are pushed away from the anchor: check its sign": _level(
                        lcr + gamma * (x + anchor)
                    ),
                    "the anchor pulls with the wrong strength: dividing by the sum, as in LcR, "
                    "rescales its term too. Find the multiplier from the constraint": close(
                        abs(np.corrcoef(lcr + gamma * x, anchor)[0, 1]), 1
                    ),
                },
            )


def _weights(result: object, n_atoms: int) -> Array:
    x = as_array(result, (n_atoms,))
    require(close(x.sum(), 1), f"the weights do not sum to one: their sum is {x.sum():.4g}")
    return x


def _fit_slope(A: Array, y: Array, x: Array) -> Array:
    return np.tensordot(A, np.tensordot(x, A, 1) - y)


def _level(slope: Array) -> bool:
    """At the minimum, moving weight from one patch to another gains nothing: all slopes agree."""
    return close(slope, slope.mean(), 1e-4)


EXERCISES = (patch_starts, merge_weighted, lcr_weights, anchored_weights)
