"""Change a face, and see how much of the change an orthogonal matrix can undo."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from fhlib.checks import Array, as_image
from fhlib.explore.plots import decibels
from fhlib.explore.widgets import inputs
from fhlib.explore.widgets.charts import Curves
from fhlib.explore.widgets.explorer import Explorer, Rows
from fhlib.explore.widgets.panels import Picture, SignedMap
from fhlib.imaging.degradation import Degradation
from fhlib.linalg import procrustes

#: Each takes a face and an amount: pixels, degrees, or steps of 3% in brightness.
CHANGES: dict[str, Callable[[Array, int], Array]] = {
    "none": lambda face, _: face,
    "shift sideways": lambda face, amount: np.roll(face, amount, axis=1),
    "shift down": lambda face, amount: np.roll(face, amount, axis=0),
    "tilt": lambda face, amount: ndimage.rotate(face, amount, reshape=False, mode="nearest"),
    "darken": lambda face, amount: (1 - 0.03 * amount) * face,
    "mirror": lambda face, _: face[:, ::-1],
}
TURN = "turn the head"
WITHOUT_AMOUNT = (TURN, "none", "mirror")
REGIONS = ("HR face", "LR face", "3 × 3 patch")


class ProcrustesPlayground(Explorer):
    """Fit X to the frontal face B, where X is the turned face or a changed copy of B.

    `X` and `B` are the current matrices, `model` is the best Q, and `result` is XQ or QX.
    """

    def __init__(self, turned: ArrayLike, frontal: ArrayLike) -> None:
        self.turned, self.frontal = as_image(turned, "turned"), as_image(frontal, "frontal")
        if self.turned.shape != self.frontal.shape or min(self.frontal.shape) < 16:
            raise ValueError(
                f"turned has shape {self.turned.shape} and frontal {self.frontal.shape}; "
                "align both to one size of at least 16x16"
            )
        self._noise = np.random.default_rng(0).normal(size=self.frontal.shape)
        super().__init__(
            {
                "change": inputs.choice("change", TURN, (TURN, *CHANGES)),
                "amount": inputs.slider("amount", 8, 0, 20),
                "noise": inputs.Ladder("noise", 0, (0.001, 0.003, 0.01, 0.03, 0.1)),
                "side": inputs.choice("side", "right", {"right: XQ": "right", "left: QX": "left"}),
                "region": inputs.choice("work on", REGIONS[0], REGIONS),
            }
        )

    def draw(self) -> Rows:
        values = self.values
        change, right = values["change"], values["side"] == "right"
        self.controls["amount"].disabled = change in WITHOUT_AMOUNT
        face = self.turned if change == TURN else CHANGES[change](self.frontal, values["amount"])
        X = self.X = _region(face + values["noise"] * self._noise, values["region"])
        B = self.B = _region(self.frontal, values["region"])
        Q = self.model = procrustes(X, B, values["side"])
        self.result = X @ Q if right else Q @ X

        fit, product = ("XQ", "XᵀB") if right else ("QX", "BXᵀ")
        sigma = np.linalg.svdvals(X.T @ B if right else B @ X.T)
        kind = "a rotation" if np.linalg.det(Q) > 0 else "a reflection"
        return [
            [
                Picture(X, "X", decibels(X, B)),
                Picture(self.result, fit, decibels(self.result, B)),
                Picture(B, "the target B"),
                SignedMap(self.result - B, f"{fit} − B", limit=0.3),
            ],
            [
                SignedMap(Q, f"Q: {kind}", limit=1, numbers=len(Q) <= 4),
                Curves(
                    {"": sigma},
                    f"singular values of {product}",
                    "the smallest mark the directions in which Q is barely determined",
                    xlabel="index",
                    ylabel="singular value",
                    width=504,
                    height=160,
                    logy=True,
                    dots=[""],
                ),
            ],
        ]


def _region(face: Array, region: str) -> Array:
    """The face, its 4x4 block means, or the 3x3 of those at an aligned face's eye."""
    if region == "HR face":
        return face
    height, width = (length // 4 for length in face.shape)
    lr = Degradation.box(4).apply(face[: 4 * height, : 4 * width])
    return lr if region == "LR face" else lr[height // 5 :, width // 5 :][:3, :3]
