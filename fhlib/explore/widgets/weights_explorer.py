"""A position-patch method's weights on one patch, and the face that they give."""

from numbers import Real

import numpy as np

from fhlib.experiments.task import Task
from fhlib.explore.widgets import faces, inputs
from fhlib.explore.widgets.charts import Curves
from fhlib.explore.widgets.explorer import Explorer, Rows
from fhlib.explore.widgets.panels import Picture
from fhlib.methods.position_patch import PositionPatchMethod
from fhlib.methods.rivals.lcr import LcR

TAUS = (0, 0.001, 0.004, 0.01, 0.04, 0.1, 0.4, 1, 2, 4, 10, 40, 100, 1000)
LABELS = {"tau": "locality τ", "lam": "low rank λ"}


class WeightsExplorer(Explorer):
    """Click a patch of a test face to see its weights under any position-patch method.

    The method is LcR unless you give one; at tau = 0 that is LSR. Each numeric parameter in its
    `tuning_grid` gets a slider. `model` is the fitted method, `result` the HR face, and `weights`
    those of the chosen patch.
    """

    def __init__(
        self,
        task: Task,
        face: int | PositionPatchMethod = 0,
        method: PositionPatchMethod | None = None,
    ) -> None:
        if isinstance(face, PositionPatchMethod):  # the place that the other explorers give it
            method = face
            face = 0
        face_control, method = faces.face_choice(task, face), LcR() if method is None else method
        if not isinstance(method, PositionPatchMethod):
            raise TypeError(
                f"method is {method!r}; pass a position-patch method, such as fhlib.SR()"
            )
        self.task, self._point = task, faces.EYE
        self._fitted = faces.refitter(method, task)
        given = method.get_params()
        sliders = {
            name: inputs.Ladder(LABELS.get(name, name), given[name], values)
            for name, values in (
                {"tau": TAUS} if type(method) is LcR else method.tuning_grid
            ).items()
            if all(isinstance(value, Real) for value in (*values, given[name]))
        }
        noise = inputs.slider("noise", 0.0, 0.0, 0.1, 0.01)
        super().__init__({**sliders, "noise": noise, "face": face_control})

    def draw(self) -> Rows:
        settings = self.values
        index, noise = settings.pop("face"), settings.pop("noise")
        face, truth = self.task.with_noise(noise).test_lr[index], self.task.test_hr[index]
        self.model = self._fitted(**settings)
        grid = self.model.grid_
        self.row, self.col = faces.nearest_patch(grid, self._point)
        all_weights, self.result = faces.weights_and_face(self.model, face)
        self.weights = all_weights[self.row, self.col]

        window = grid.window(self.row, self.col)
        patches, _ = self.model.training_patches(self.row, self.col)
        distances = np.linalg.norm(patches - face[window], axis=(1, 2))
        return [
            [
                Picture(face, "input", "click a patch", box=window, on_click=self._choose),
                Curves(
                    {"": (distances, self.weights)},
                    "weights of the training patches",
                    f"{np.sum(self.weights < 0)} of {len(patches)} are negative",
                    xlabel="distance from the input patch",
                    ylabel="weight",
                    width=320,
                    height=200,
                    level=0,
                    dots=[""],
                ),
                Picture(self.result, type(self.model).__name__, faces.scores(self.result, truth)),
                Picture(truth, "the truth"),
            ]
        ]

    def _choose(self, x: float, y: float) -> None:
        self._point = faces.as_fractions(x, y, self.task.test_lr.shape[1:])
