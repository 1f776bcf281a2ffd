"""N2SOPR on a whole face, beside bicubic interpolation and LcR."""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from fhlib.checks import Array
from fhlib.experiments.evaluation import fit_on
from fhlib.experiments.task import Task
from fhlib.explore.widgets import faces, inputs
from fhlib.explore.widgets.explorer import Explorer, Rows
from fhlib.explore.widgets.panels import Picture
from fhlib.methods.controls import Bicubic
from fhlib.methods.n2sopr import N2SOPR
from fhlib.methods.rivals.lcr import LcR


class FaceExplorer(Explorer):
    """Choose a test face, move N2SOPR's parameters, and click a patch to see its weights.

    `method` gives the starting parameters. `model` is the fitted N2SOPR, `result` its HR face,
    `patch` the chosen (row, col), and `weights` that patch's weights.
    """

    def __init__(self, task: Task, method: N2SOPR | None = None, face: int | None = None) -> None:
        self.task, self._method = task, N2SOPR() if method is None else method
        self._point = faces.EYE
        self._fitted = faces.refitter(self._method, task)
        # A click changes neither the face nor the parameters, so it solves nothing again.
        self._solved = lru_cache(maxsize=1)(self._solve)
        self._rivals = lru_cache(maxsize=1)(self._run_rivals)
        super().__init__(
            {
                **faces.n2sopr_controls(self._method),
                "face": faces.face_choice(task, face),
                "tau": inputs.Ladder("LcR's τ", LcR().tau, LcR.tuning_grid["tau"]),
            }
        )

    def draw(self) -> Rows:
        settings = self.values
        face, tau = settings.pop("face"), settings.pop("tau")
        lr, target = self.task.test_lr[face], self.task.test_hr[face]
        self.model, weights, self.result = self._solved(face, **settings)
        self.patch = faces.nearest_patch(self.model.grid_, self._point)
        self.weights = weights[self.patch]
        window = self.model.grid_.window(*self.patch)
        hr_window = self.model.grid_.scaled(self.model.scale_).window(*self.patch)
        hr_patch = np.tensordot(self.weights, self.model.training_patches(*self.patch)[1], 1)

        def clickable(image: Array, title: str, caption: str, box: Any) -> Picture:
            return Picture(image, title, caption, box=box, on_click=partial(self._choose, image))

        return [
            [
                clickable(lr, "Input, {} × {}".format(*lr.shape), "click a patch", window),
                *self._rivals(face, tau),
                clickable(
                    self.result,
                    type(self.model).__name__,
                    faces.scores(self.result, target),
                    hr_window,
                ),
                clickable(target, "Target, {} × {}".format(*target.shape), "never seen", hr_window),
            ],
            [
                Picture(
                    lr[window], "Input patch y", "row {}, col {}".format(*self.patch), size=108
                ),
                faces.weight_bars(self.weights, width=488, height=130),
                Picture(hr_patch, "HR patch", "the weighted sum", size=108),
                Picture(target[hr_window], "Target patch", size=108),
            ],
        ]

    def _choose(self, image: Array, x: float, y: float) -> None:
        self._point = faces.as_fractions(x, y, image.shape)

    def _solve(self, face: int, **settings: Any) -> tuple[Any, Array, Array]:
        model = self._fitted(**settings)
        return model, *faces.weights_and_face(model, self.task.test_lr[face])

    def _run_rivals(self, face: int, tau: float) -> list[Picture]:
        lcr = LcR(tau, patch_size=self._method.patch_size, overlap=self._method.overlap)
        pictures = []
        for title, method in {"Bicubic": Bicubic(), f"LcR, τ = {tau:g}": lcr}.items():
            result = fit_on(method, self.task).predict(self.task.test_lr[face])
            pictures.append(Picture(result, title, faces.scores(result, self.task.test_hr[face])))
        return pictures
