"""Threshold the singular values of a noisy image, and compare two rules that look alike."""

import numpy as np
from numpy.typing import ArrayLike

from fhlib.checks import Array, as_image
from fhlib.explore.plots import decibels
from fhlib.explore.widgets import inputs
from fhlib.explore.widgets.charts import Curves
from fhlib.explore.widgets.explorer import Explorer, Rows
from fhlib.explore.widgets.panels import Picture, SignedMap
from fhlib.linalg import svt

THRESHOLDS = (0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1, 1.2, 1.5, 2, 3, 5, 10, 20, 50)


def _as_printed(M: Array, t: float) -> Array:
    """Gao's eq. 16 to the letter: it ends in V where V' is meant."""
    U, sigma, Vt = np.linalg.svd(M)
    shrunk = np.zeros(M.shape)
    np.fill_diagonal(shrunk, np.maximum(sigma - t, 0))
    return U @ shrunk @ Vt.T


def _each_pixel(M: Array, t: float) -> Array:
    return M - M.clip(-t, t)


RULES = {"SVT": svt, "V as printed": _as_printed, "each pixel": _each_pixel}


class SVTPlayground(Explorer):
    """`M` is the image plus noise, `result` is X, and `cost` is t |X|_* + |X - M|_F^2 / 2."""

    def __init__(self, image: ArrayLike) -> None:
        self.image = as_image(image, "image")
        self._noise = np.random.default_rng(0).normal(size=self.image.shape)
        super().__init__(
            {
                "threshold": inputs.Ladder("threshold t", 0.3, THRESHOLDS),
                "noise": inputs.slider("noise", 0.05, 0.0, 0.2, 0.01),
                "rule": inputs.choice("rule", "SVT", list(RULES)),
            }
        )

    def draw(self) -> Rows:
        t = self.values["threshold"]
        M = self.M = self.image + self.values["noise"] * self._noise
        X = self.result = RULES[self.values["rule"]](M, t)
        before, after = np.linalg.svdvals(M), np.linalg.svdvals(X)
        self.cost = t * after.sum() + np.sum((X - M) ** 2) / 2

        kept = after[after > 1e-9]
        scores = [decibels(image, self.image) for image in (M, X)]
        return [
            [
                Picture(M, "M: image + noise", scores[0]),
                Picture(X, "the result X", scores[1]),
                SignedMap(M - X, "removed: M − X", limit=0.3),
                Curves(
                    {"M": before, "X": kept},
                    "singular values (dashed: t)",
                    f"X has rank {len(kept)} and cost F = {self.cost:.2f}",
                    xlabel="index",
                    ylabel="singular value",
                    width=320,
                    height=200,
                    logy=True,
                    ylim=(1e-3, max(2 * before[0], 100)),
                    level=t or None,
                    dots=["M", "X"],
                ),
            ]
        ]
