"""Controls and panels that the explorers of a task's faces share."""

from collections.abc import Callable
from copy import copy
from functools import lru_cache
from typing import Any

import ipywidgets as widgets
import numpy as np
from sklearn.base import clone

from fhlib.checks import Array
from fhlib.experiments.evaluation import fit_on
from fhlib.experiments.task import Task
from fhlib.explore.plots import decibels
from fhlib.explore.widgets import inputs
from fhlib.explore.widgets.charts import Bars
from fhlib.imaging.metrics import ssim
from fhlib.imaging.patches import PatchGrid
from fhlib.methods.base import Hallucinator
from fhlib.methods.n2sopr import N2SOPR
from fhlib.methods.position_patch import PositionPatchMethod
from fhlib.penalties import PENALTIES, Penalty, require_penalty

LAMBDAS = (0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 2.5, 3, 4, 6)
ETAS = (0, 1e-6, 1e-4, 0.01, 0.1, 1, 10, 100, 1000)
SIDES = {"on the right: yQ": "right", "on the left: Qy": "left", "off: Q = I": "none"}
#: Where the eye on the image's left is in an aligned face, as fractions of (width, height).
EYE = (0.3, 0.27)


def face_choice(task: Task, face: int | None = None) -> widgets.Widget:
    """A list of the task's test faces. It starts at `face`, or at the most turned one."""
    if not isinstance(task, Task):
        raise TypeError("pass a task first, such as fhlib.pose_task(fhlib.load_faces('orl'))")
    if face is None:
        face = int(np.abs(task.test_yaw).argmax())
    if face not in range(len(task.test)):
        raise ValueError(f"face is {face!r}; choose a test face from 0 to {len(task.test) - 1}")
    faces = enumerate(zip(task.test_subjects, task.test_yaw, strict=True))
    options = {f"{index}: {subject}, yaw {yaw:z.0f}°": index for index, (subject, yaw) in faces}
    return inputs.choice("face", face, options)


def n2sopr_controls(method: N2SOPR) -> dict[str, widgets.Widget]:
    """Controls for the terms of the objective, each named as the parameter it sets."""
    if not isinstance(method, N2SOPR):
        raise TypeError(f"method is {method!r}; pass fhlib.N2SOPR(...), or use Comparison")
    return {
        "lam": inputs.Ladder("low rank λ", method.lam, LAMBDAS),
        "eta": inputs.Ladder("locality η", method.eta, ETAS),
        "side": inputs.choice("Q", method.side, SIDES),
        "error": _norm_choice("norm of E", "error", method.error),
        "structure": _norm_choice("norm of T", "structure", method.structure),
    }


def _norm_choice(label: str, parameter: str, penalty: str | Penalty) -> widgets.Widget:
    require_penalty(parameter, penalty)
    own = [] if isinstance(penalty, str) else [(penalty.name, penalty)]
    return inputs.choice(label, penalty, [*own, *((name, name) for name in PENALTIES)])


def refitter(method: Hallucinator, task: Task) -> Callable[..., Any]:
    """A function from changed parameters to a fitted copy of `method`, seldom refitted."""

    @lru_cache(maxsize=1)
    def trained(**fixed: Any) -> Any:
        return fit_on(clone(method).set_params(**fixed), task)

    @lru_cache(maxsize=1)
    def fitted(**settings: Any) -> Any:
        fixed = {name: settings[name] for name in settings if name not in method.live_parameters}
        return copy(trained(**fixed)).set_params(**settings)

    return fitted


def weights_and_face(model: PositionPatchMethod, lr: Array) -> tuple[Array, Array]:
    """Both from one solve, unless a user's subclass predicts in a way of its own."""
    weights, kind = model.weights(lr), type(model)
    is_stock = all(step.__module__.startswith("fhlib.") for step in (kind.predict, kind._predict))
    return weights, model.synthesise(weights).clip(0, 1) if is_stock else model.predict(lr)


def nearest_patch(grid: PatchGrid, point: tuple[float, float]) -> tuple[int, int]:
    """The (row, col) of the patch centred nearest a point, in fractions of (width, height)."""
    height, width = grid.image_shape
    row = np.abs(grid.tops + grid.size / 2 - point[1] * height).argmin()
    col = np.abs(grid.lefts + grid.size / 2 - point[0] * width).argmin()
    return int(row), int(col)


def as_fractions(x: float, y: float, shape: tuple[int, ...]) -> tuple[float, float]:
    """A click on an image, as a point for `nearest_patch`."""
    return (x + 0.5) / shape[1], (y + 0.5) / shape[0]


def scores(result: Array, target: Array) -> str:
    """A caption with the PSNR and the SSIM."""
    return f"{decibels(result, target, 2)}, SSIM {ssim(result, target):.3f}"


def weight_bars(weights: Array, width: int, height: int) -> Bars:
    """One patch's weights, by the index of the training face."""
    return Bars(
        {"": (np.arange(len(weights)), weights)},
        f"Weights x (their sum is {weights.sum():z.2f})",
        xlabel="training face",
        ylabel="weight",
        width=width,
        height=height,
    )
