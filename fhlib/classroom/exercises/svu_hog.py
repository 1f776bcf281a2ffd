"""The SVU and HOG features, and back-projection."""

from types import SimpleNamespace

import numpy as np
from numpy.random import Generator

from fhlib.checks import Array
from fhlib.classroom.exercises.hints import Answer, Mistake, as_array, close, diagnose, require


def contrast_free_svu(answer: Answer, rng: Generator) -> None:
    for size in (3, 6, 16):
        patch = rng.random((size, size))
        f = as_array(answer(patch), (size,))
        require(close(np.linalg.norm(f), 1), "the feature does not have Euclidean length 1")
        require((np.diff(f) <= 1e-9).all(), "list the singular values from the largest down")
        require(
            close(as_array(answer(0.4 * patch + 0.3), f.shape), f),
            "a brighter copy of the patch has another feature",
            {"the patch's mean is still there": _has_spectrum(patch, f)},
        )
        require(
            close(as_array(answer(patch.T), f.shape), f),
            "the transposed patch has another feature",
            {
                "subtract one mean, not one for each row or column": any(
                    _has_spectrum(P - P.mean(axis=0), f) for P in (patch, patch.T)
                )
            },
        )
        require(_has_spectrum(patch - patch.mean(), f), "these are not the singular values")
    for grey in (0.0, 0.1, 0.7):
        require(
            close(as_array(answer(np.full((6, 6), grey)), (6,)), 0),
            "a flat patch must give zeros: rounding leaves it a tiny length, so allow for that",
        )


def _has_spectrum(P: Array, f: Array) -> bool:
    """Whether f is P's singular values at length 1: their fourth powers add up to |P'P|^2."""
    return close(np.sum(f**4), np.sum((P.T @ P) ** 2) / np.sum(P**2) ** 2)


def soft_histogram(answer: Answer, rng: Generator) -> None:
    for bins in (9, 4):

        def vote(position: float, length: float = 1.0, bins: int = bins) -> Array:
            """The histogram of one gradient, whose angle is `position` bin widths."""
            angle = np.full((1, 1), position * np.pi / bins)
            return as_array(answer(length * np.cos(angle), length * np.sin(angle), bins), (bins,))

        part, centre = rng.uniform(0.1, 0.4), np.eye(bins)
        require(
            close(vote(1 + part, 3.0).sum(), 3),
            "a gradient of length 3 must cast 3 votes in all",
            {
                "a gradient's vote is its length: do not count pixels or normalise": close(
                    vote(1 + part, 3.0).sum(), 1
                )
            },
        )
        require(
            close(vote(1 + part), vote(1 + part + bins)),
            "opposite gradients must vote alike: orientations are unsigned, modulo 180 degrees",
        )
        require(vote(1 + part).max() < 0.99, "the whole vote goes to one bin: share it between two")
        if close(vote(1 + part)[1:3], [part, 1 - part]):
            raise Mistake("the two shares are swapped: the nearer bin must get the larger one")
        require(
            close(vote(0), centre[0]) and close(vote(1), centre[1]),
            "bin k is centred on k * 180 / bins degrees, and the angle is arctan2(gy, gx)",
        )
        require(
            close(vote(1 + part)[1:3], [1 - part, part]),
            "the nearer bin must get the larger share, falling linearly with the distance",
        )
        require(
            close(vote(bins - part)[[0, -1]], [1 - part, part]),
            "angles past the last centre must share their vote with bin 0",
        )
        twins = as_array(answer(np.ones((1, 2)), np.zeros((1, 2)), bins), (bins,))
        require(
            close(twins, 2 * centre[0]),
            "two equal gradients do not cast twice the votes of one",
            {
                "votes for the same bin are lost: h[k] += v counts a repeated index once": close(
                    twins, centre[0]
                )
            },
        )
        positions, lengths = rng.uniform(-bins, bins, (2, 3, 4))
        positions[0, 0], lengths[0, 1] = -1e-17, 0  # an angle that rounds to 180; no gradient
        gx, gy = (lengths * part(positions * np.pi / bins) for part in (np.cos, np.sin))
        require(
            close(
                as_array(answer(gx, gy, bins), (bins,)),
                sum(map(vote, positions.flat, lengths.flat)),
            ),
            "the histogram of many gradients is not the sum of their own histograms",
        )


def back_project_weighted(answer: Answer, rng: Generator) -> None:
    for lr_shape, hr_shape in [((3, 3), (6, 6)), ((2, 3), (6, 9))]:
        R, C = (rng.random(shape) / 3 for shape in zip(lr_shape, hr_shape, strict=True))
        lr, W, start = rng.random(lr_shape), rng.uniform(0, 2, lr_shape), rng.random(hr_shape)
        c, alpha = rng.uniform(0.2, 0.6, 2).tolist()
        problem = SimpleNamespace(start=start, lr=lr, R=R, C=C, W=W, c=c)
        image = start
        for steps in (1, 2, 3):
            after = as_array(answer(start, lr, R, C, W, c, alpha, steps), hr_shape)
            slope = (image - after) / alpha
            if not close(slope, _slope(problem, image)):
                raise diagnose(
                    f"step {steps} is not alpha / 2 times the gradient of J, downhill",
                    {
                        "the step goes uphill": close(-slope, _slope(problem, image)),
                        "the step is twice too long": close(slope / 2, _slope(problem, image)),
                        "W is not used": close(slope, _slope(problem, image, W=1)),
                        "W is applied twice": close(slope, _slope(problem, image, W=W**2)),
                        "the c term has the wrong sign, as in the paper: it must pull towards "
                        "the first estimate": close(slope, _slope(problem, image, c=-c)),
                        "the c term is missing: has the first estimate been overwritten?": close(
                            slope, _slope(problem, image, c=0)
                        ),
                        "do not clip the image to 0..1": close(
                            after, np.clip(image - alpha * _slope(problem, image), 0, 1)
                        ),
                    },
                )
            image = after


def _slope(problem: SimpleNamespace, image: Array, **changes: object) -> Array:
    """Half of J's gradient by central differences, which are exact for a quadratic."""
    p = SimpleNamespace(**vars(problem) | changes)

    def cost(I: Array) -> float:
        return np.sum(p.W * (p.R @ I @ p.C.T - p.lr) ** 2) + p.c * np.sum((I - p.start) ** 2)

    steps = np.eye(image.size).reshape(-1, *image.shape)
    return np.reshape([cost(image + step) - cost(image - step) for step in steps], image.shape) / 4


EXERCISES = (contrast_free_svu, soft_histogram, back_project_weighted)
