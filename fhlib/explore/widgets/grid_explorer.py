"""Interpolate a tiny face on a sampling grid of your choice."""

from numpy.typing import ArrayLike

from fhlib.checks import as_image
from fhlib.explore.widgets import inputs
from fhlib.explore.widgets.explorer import Explorer, Rows
from fhlib.explore.widgets.faces import scores
from fhlib.explore.widgets.panels import Picture, SignedMap
from fhlib.imaging.degradation import Degradation, interpolate

SCALE = 4


class GridExplorer(Explorer):
    """Degrade `face`, then enlarge it as if LR pixel i sat at HR coordinate 4 i + offset.

    `model` is the degradation, and `result` the enlarged face.
    """

    def __init__(self, face: ArrayLike) -> None:
        self.face = as_image(face, "face")
        super().__init__(
            {
                "kind": inputs.choice("degradation", "gaussian", ("box", "gaussian", "matlab")),
                "offset": inputs.slider("offset", 3.0, 0.0, 3.0, 0.25),
            }
        )

    def draw(self) -> Rows:
        self.model = Degradation(self.values["kind"], SCALE)
        lr = self.model(self.face)
        self.result = interpolate(lr, SCALE, self.values["offset"]).clip(0, 1)
        return [
            [
                Picture(self.face, "the truth"),
                Picture(lr, "degraded"),
                Picture(self.result, "interpolated", scores(self.result, self.face)),
                SignedMap(self.result - self.face, "error", limit=0.3),
            ]
        ]
