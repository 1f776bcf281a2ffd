"""LcR's weights on one patch, and the face that they give, as tau moves."""

import numpy as np

from fhlib.experiments.task import Task
from fhlib.explore.widgets import faces, inputs
from fhlib.explore.widgets.charts import Curves
from fhlib.explore.widgets.explorer import Explorer, Rows
from fhlib.explore.widgets.panels import Picture
from fhlib.methods.rivals.lcr import LcR

TAUS = (0, 0.001, 0.004, 0.01, 0.04, 0.1, 0.4, 1, 2, 4, 10, 40, 100, 1000)


class WeightsExplorer(Explorer):
    """Click a patch of a test face to see its weights. At tau = 0, LcR is LSR.

    `model` is the fitted LcR, `result` the HR face, and `weights` those of the chosen patch.
    """

    def __init__(self, task: Task, face: int = 0) -> None:
        face_control = faces.face_choice(task, face)
        self.task = task
        self._lcr = LcR().fit(task.train_lr, task.train_hr)
        self.row, self.col = faces.nearest_patch(self._lcr.grid_, faces.EYE)
        super().__init__(
            {
                "tau": inputs.ladder("locality τ", self._lcr.tau, TAUS),
                "noise": inputs.slider("noise", 0.0, 0.0, 0.1, 0.01),
                "face": face_control,
            }
        )

    def draw(self) -> Rows:
        values, grid = self.values, self._lcr.grid_
        face = self.task.with_noise(values["noise"]).test_lr[values["face"]]
        truth = self.task.test_hr[values["face"]]
        self.model = self._lcr.set_params(tau=values["tau"])  # fitting does not depend on tau
        all_weights = self.model.weights(face)
        self.result = self.model.synthesise(all_weights).clip(0, 1)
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
                Picture(self.result, "LcR", faces.scores(self.result, truth)),
                Picture(truth, "the truth"),
            ]
        ]

    def _choose(self, x: float, y: float) -> None:
        grid = self._lcr.grid_
        self.row, self.col = faces.nearest_patch(grid, faces.as_fractions(x, y, grid.image_shape))
