"""N2SOPR on one patch, iteration by iteration."""

from functools import lru_cache, partial

import numpy as np

from fhlib.checks import Array
from fhlib.experiments.task import Task
from fhlib.explore.widgets import faces, inputs
from fhlib.explore.widgets.charts import Bars, Curves
from fhlib.explore.widgets.explorer import Explorer, Rows
from fhlib.explore.widgets.panels import Panel, Picture, SignedMap, Text
from fhlib.methods.n2sopr import N2SOPR
from fhlib.methods.n2sopr_trace import Trace

MUS = (0.001, 0.01, 0.03, 0.1, 0.3, 1, 2, 3, 4, 5, 6, 7, 8, 10, 15, 30, 100)
RHOS = (1, 1.01, 1.02, 1.05, 1.1, 1.2, 1.3, 1.5, 2, 3)
LARGEST_PATCH = 8
STRONGEST = 6
PATCH_PIXELS, CHART_HEIGHT = 90, 145


class PatchExplorer(Explorer):
    """Click a patch, and play or scrub through the ADMM iterations that find its weights.

    `method` gives the starting parameters. `model` is the fitted N2SOPR, `result` the patch's
    `Trace`, and `patch` its (row, col).
    """

    def __init__(self, task: Task, method: N2SOPR | None = None, face: int | None = None) -> None:
        method = N2SOPR() if method is None else method
        self.task, self._point = task, faces.EYE
        self._fitted = faces.refitter(method, task)
        self._traced = lru_cache(maxsize=1)(self._trace)  # scrubbing solves nothing again
        objective = faces.n2sopr_controls(method)
        largest = max(LARGEST_PATCH, method.patch_size)
        iteration = inputs.slider("iteration", 1, 1, 1)
        super().__init__(
            {
                **objective,
                "patch_size": inputs.slider("patch size", method.patch_size, 1, largest),
                "overlap": inputs.slider("overlap", method.overlap, 0, largest - 1),
                "face": faces.face_choice(task, face),
                "mu": inputs.Ladder("first μ", method.mu, MUS),
                "rho": inputs.Ladder("growth ρ", method.rho, RHOS),
                "iteration": iteration,
                "play": inputs.player(iteration),
            }
        )

    def draw(self) -> Rows:
        settings = self.values
        face = settings.pop("face")
        del settings["iteration"], settings["play"]
        self.model = self._fitted(**settings)
        self.patch = faces.nearest_patch(self.model.grid_, self._point)
        self.result = trace = self._traced(self.model, face, self.patch)
        step = self._current_step(trace)
        lr_patches, hr_patches = self.model.training_patches(*self.patch)
        return [
            [_status(trace, step)],  # first, so that a warning is beside the controls
            self._patches(face, trace, step, np.tensordot(trace.x[step], hr_patches, 1)),
            _charts(trace, step, self.model.tol),
            _strongest(trace.x[step], lr_patches, hr_patches),
        ]

    def _current_step(self, trace: Trace) -> int:
        """Fit the slider to this trace. If it was on the last iteration, it stays on the last."""
        slider = self.controls["iteration"]
        was_last = slider.value == slider.max
        slider.max = len(trace.x)
        if was_last:
            slider.value = slider.max
        return slider.value - 1

    def _patches(self, face: int, trace: Trace, step: int, hr_patch: Array) -> list[Panel]:
        lr, grid = self.task.test_lr[face], self.model.grid_
        target = self.task.test_hr[face][grid.scaled(self.model.scale_).window(*self.patch)]
        # One grey scale for all patches and iterations, stretched since a patch has few greys.
        greys = np.concatenate([trace.y, trace.aligned[-1], trace.fit[-1], target], axis=None)
        low, high = greys.min() - 0.02, greys.max() + 0.02
        grey = partial(Picture, size=PATCH_PIXELS, limits=(low, high))
        Q = trace.Q[step]
        kind = "a reflection" if np.linalg.det(Q) < 0 else "a rotation"
        kind = kind if np.allclose(Q.T @ Q, np.eye(len(Q))) else "not orthogonal"
        return [
            Picture(
                lr,
                "Click a patch: {}, {}".format(*self.patch),
                size=134,
                box=grid.window(*self.patch),
                on_click=self._choose,
            ),
            grey(trace.y, "y", f"black {low:z.2f}\nwhite {high:.2f}"),
            SignedMap(Q, "Q", kind, size=PATCH_PIXELS, limit=1, numbers=len(Q) <= 3),
            grey(trace.aligned[step], "Qy" if self.model.side == "left" else "yQ", "aligned input"),
            grey(trace.fit[step], "A(x)", "its fit"),
            SignedMap(trace.E[step], "E", size=PATCH_PIXELS),
            grey(hr_patch, "HR patch", "same weights"),
            grey(target, "Target", "never seen"),
        ]

    def _choose(self, x: float, y: float) -> None:
        self._point = faces.as_fractions(x, y, self.task.test_lr.shape[1:])

    def _trace(self, model: N2SOPR, face: int, patch: tuple[int, int]) -> Trace:
        return model.trace(self.task.test_lr[face], *patch)


def _charts(trace: Trace, step: int, tolerance: float) -> list[Panel]:
    spectra = {"E": trace.E[step], "T": trace.T[step]}
    residuals = dict(zip(("E", "T"), trace.residuals.T, strict=True))
    return [
        faces.weight_bars(trace.x[step], width=310, height=CHART_HEIGHT),
        Bars(
            {label: np.linalg.svdvals(matrix) for label, matrix in spectra.items()},
            "Singular values",
            xlabel="index i",
            ylabel="σᵢ",
            width=220,
            height=CHART_HEIGHT,
        ),
        Curves(
            {**residuals, "dual": trace.dual_residual},
            "Residuals",
            xlabel="iteration",
            ylabel="residual",
            width=294,
            height=CHART_HEIGHT,
            logy=True,
            cursor=step + 1,
            level=tolerance,
        ),
    ]


def _strongest(weights: Array, lr_patches: Array, hr_patches: Array) -> list[Panel]:
    """The training patches with the largest weights, each in LR beside HR."""
    panels: list[Panel] = [Text("The strongest training patches, LR and HR:", width=134)]
    scale = hr_patches.shape[1] // lr_patches.shape[1]
    for index in np.argsort(-np.abs(weights), kind="stable")[:STRONGEST]:
        enlarged = lr_patches[index].repeat(scale, axis=0).repeat(scale, axis=1)
        pair = np.hstack([enlarged, np.ones((len(enlarged), 1)), hr_patches[index]])
        panels.append(Picture(pair, caption=f"face {index}: {weights[index]:z.3f}", size=107))
    return panels


def _status(trace: Trace, step: int) -> Text:
    return Text(
        f"Iteration {step + 1} of {len(trace.x)}: objective {trace.objective[step]:.4f}, "
        f"μ = {trace.mu[step]:.3g}. {f'⚠ {trace.warning}' if trace.warning else ''}"
    )
