"""SVU+HOG on one patch: its neighbours and their weights, then back-projection of the face."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
from sklearn.base import clone

from fhlib.checks import Array
from fhlib.experiments.evaluation import fit_on
from fhlib.experiments.task import Task
from fhlib.explore.plots import decibels
from fhlib.explore.widgets import faces, inputs
from fhlib.explore.widgets.charts import Bars, Curves
from fhlib.explore.widgets.explorer import Explorer, Rows
from fhlib.explore.widgets.panels import Panel, Picture, SignedMap
from fhlib.methods.back_projection import back_project, back_project_smoothly, objective
from fhlib.methods.neighbour_embedding import Embedding
from fhlib.methods.svu_hog import SVUHOG
from fhlib.methods.svu_hog_variants import FEATURES

KINDS = {"by interpolation": True, "by D', as printed": False}
NEED_A_FIT = ("features", "patch_size", "remove_mean", "detail")
MOST_STEPS, MOST_NEIGHBOURS, SHOWN = 8, 20, 5
FACE_PIXELS, PATCH_PIXELS, CHART_WIDTH = 130, 82, 270


class NeighbourExplorer(Explorer):
    """Click a patch to see the neighbours that a feature finds, and step through back-projection.

    `method` gives the starting parameters. `model` is the fitted SVUHOG, `result` the face after
    the chosen steps, `patch` the (row, col), and `embedding` every patch's neighbours and weights.
    """

    def __init__(self, task: Task, method: SVUHOG | None = None, face: int = 0) -> None:
        face_choice = faces.face_choice(task, face)
        method = SVUHOG() if method is None else method
        if not isinstance(method, SVUHOG):
            raise TypeError(f"method is {method!r}; pass fhlib.SVUHOG(...), or use Comparison")
        self.task, self._method, self._point = task, method, faces.EYE
        # K and the face need no new fit; a click or a step needs no new search.
        self._fitted = lru_cache(maxsize=2)(self._fit)
        self._embedded = lru_cache(maxsize=1)(self._embed)
        largest = min(task.test_lr.shape[1:])
        grid = method.tiling(task.test_lr.shape[1:])
        size, spacing = grid.size, grid.size - grid.overlap
        own = {"your own": method.features} if callable(method.features) else {}
        features = {**own, **{name: name for name in FEATURES}}
        steps = MOST_STEPS if method.back_projection else 0
        super().__init__(
            {
                "features": inputs.choice("feature", method.features, features),
                "k": inputs.slider("K", method.k, 1, max(MOST_NEIGHBOURS, method.k)),
                "face": face_choice,
                "patch_size": inputs.slider("patch size", size, 1, largest),
                "spacing": inputs.slider("spacing", spacing, 1, largest),
                "remove_mean": inputs.toggle("remove the mean", method.remove_mean),
                "smooth": inputs.choice("BP spreads", method.back_projection is not True, KINDS),
                "steps": inputs.slider("BP steps", steps, 0, MOST_STEPS),
                "detail": inputs.toggle("embed the detail", method.detail),
            }
        )

    def draw(self) -> Rows:
        values = self.values
        face, steps, overlap = (
            values["face"],
            values["steps"],
            values["patch_size"] - values["spacing"],
        )
        if overlap < 0:
            raise ValueError("the patches leave gaps; lower the spacing, or raise the patch size")
        self.model = self._fitted(overlap=overlap, **{name: values[name] for name in NEED_A_FIT})
        self.model.set_params(k=values["k"], back_projection="smooth" if values["smooth"] else True)
        self.patch = faces.nearest_patch(self.model.grid_, self._point)
        self.embedding, features, first = self._embedded(self.model, values["k"], face)
        correct = back_project_smoothly if values["smooth"] else back_project
        lr, degradation = self.task.test_lr[face], self.task.degradation
        iterates = np.array(
            [correct(first, lr, degradation, steps=n) for n in range(MOST_STEPS + 1)]
        )
        self.result = iterates[steps].clip(0, 1)
        return [self._faces(face, iterates, steps), *self._neighbours(face, features[self.patch])]

    def _faces(self, face: int, iterates: Array, steps: int) -> list[Panel]:
        task, degradation = self.task, self.task.degradation
        lr, target = task.test_lr[face], task.test_hr[face]
        first, spline = iterates[0].clip(0, 1), degradation.enlarge(lr, spline=True).clip(0, 1)
        window, picture = self.model.grid_.window(*self.patch), partial(Picture, size=FACE_PIXELS)
        values = objective(iterates, iterates[0], lr, degradation)
        return [
            picture(
                lr,
                "Click a patch",
                "row {}, column {}".format(*self.patch),
                box=window,
                on_click=self._choose,
            ),
            picture(first, "First estimate", decibels(first, target, 2)),
            picture(
                self.result,
                f"After step {steps}",
                decibels(self.result, target, 2),
            ),
            picture(spline, "Spline", decibels(spline, target, 2)),
            Curves(
                {"": (np.arange(len(values)), values)},
                "Back-projection (BP)",
                xlabel="step",
                ylabel="objective",
                width=CHART_WIDTH,
                height=FACE_PIXELS,
                logy=True,
                cursor=steps,
            ),
        ]

    def _neighbours(self, face: int, feature: Array) -> Rows:
        model, lr, target = self.model, self.task.test_lr[face], self.task.test_hr[face]
        neighbours, distances, weights = (field[self.patch] for field in self.embedding)
        lr_patches, hr_patches = model.training_patches(neighbours[:SHOWN])
        places = zip(*model.locate(neighbours), strict=True)
        grey = partial(Picture, size=PATCH_PIXELS)
        hr_picture: Callable[..., Panel] = grey
        if model.detail:
            target = target - self.task.degradation.enlarge(lr, spline=True)
            hr_picture = partial(SignedMap, size=PATCH_PIXELS, limit=0.2, caption="±0.2")
        upper: list[Panel] = [grey(lr[model.grid_.window(*self.patch)], "Input patch")]
        upper += [
            grey(patch, f"d = {distance:.2f}", "face {}\nat {}, {}".format(*place))
            for patch, distance, place in zip(lr_patches, distances, places, strict=False)
        ]
        hr_window = model.grid_.scaled(model.scale_).window(*self.patch)
        lower = [hr_picture(target[hr_window], "True detail" if model.detail else "True HR")]
        lower += [
            hr_picture(patch, f"x = {weight:z.2f}")
            for patch, weight in zip(hr_patches, weights, strict=False)
        ]
        size: Any = {"width": CHART_WIDTH, "height": PATCH_PIXELS + 30}
        curves = {"input": feature, "neighbour 1": model.features_[neighbours[0]]}
        upper.append(Curves(curves, "Feature f", xlabel="entry", ylabel="value", **size))
        lower.append(Bars({"": weights}, "All K weights", xlabel="neighbour", ylabel="x", **size))
        return [upper, lower]

    def _choose(self, x: float, y: float) -> None:
        self._point = faces.as_fractions(x, y, self.task.test_lr.shape[1:])

    def _fit(self, **settings: Any) -> Any:
        return fit_on(clone(self._method).set_params(back_projection=True, **settings), self.task)

    def _embed(self, model: SVUHOG, _k: int, face: int) -> tuple[Embedding, Array, Array]:
        lr = self.task.test_lr[face]
        return model.embed(lr), model.describe(lr), model.first_estimate(lr)
