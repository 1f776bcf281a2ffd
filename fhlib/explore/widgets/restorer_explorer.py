"""Damage a face, and see what the shipped network makes of it."""

import numpy as np
from numpy.typing import ArrayLike

from fhlib.checks import as_images
from fhlib.damage import JPEG, Band, Blur, Impulses, Noise, spoil
from fhlib.explore.widgets import inputs
from fhlib.explore.widgets.explorer import Explorer, Rows
from fhlib.explore.widgets.faces import scores
from fhlib.explore.widgets.panels import Picture, SignedMap
from fhlib.methods.beyond.restorer import HEIGHT, area_mean, resized, shipped_restorer

#: What the network never met in training.
SURPRISES = {"none": None, "impulses": Impulses(0.03), "a band": Band()}


class RestorerExplorer(Explorer):
    """Blur one of `faces`, reduce it, add noise and compress it. `lr` is what is left.

    The faces are aligned and 80x80, and should show people whom the network did not train on.
    """

    def __init__(self, faces: ArrayLike) -> None:
        self.faces = as_images(faces, "faces")
        if self.faces.shape[1:] != (HEIGHT, HEIGHT):
            raise ValueError(f"faces has shape {self.faces.shape}; pass a stack of 80x80 faces")
        super().__init__(
            {
                "face": inputs.slider("face", 0, 0, len(self.faces) - 1),
                "size": inputs.choice("LR size", 20, (8, 10, 16, 20, 40)),
                "blur": inputs.slider("blur", 2.0, 0.0, 8.0, 0.5),
                "noise": inputs.slider("noise", 0.0, 0.0, 0.15, 0.01),
                "quality": inputs.slider("JPEG quality", 100, 5, 100, 5),
                "surprise": inputs.choice("surprise", "none", list(SURPRISES)),
                "upside_down": inputs.toggle("upside down", False),
            }
        )

    def draw(self) -> Rows:
        values, side = self.values, self.values["size"]
        truth = self.faces[values["face"]]
        truth = np.flipud(truth) if values["upside_down"] else truth
        small = spoil(area_mean(Blur(values["blur"])(truth), (side, side)), Noise(values["noise"]))
        self.lr = JPEG(values["quality"])(spoil(small, SURPRISES[values["surprise"]]))
        self.model = shipped_restorer()
        self.result = self.model.predict(self.lr, HEIGHT // side)
        bicubic = resized(self.lr, truth.shape).clip(0, 1)
        return [
            [
                Picture(self.lr, "input"),
                Picture(bicubic, "bicubic", scores(bicubic, truth)),
                Picture(self.result, "network", scores(self.result, truth)),
                Picture(truth, "the truth"),
                SignedMap(self.result - bicubic, "what it added", limit=0.3),
            ]
        ]
