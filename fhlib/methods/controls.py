"""Controls: answers so plain that a method has shown nothing until it beats them."""

from typing import ClassVar

import numpy as np

from fhlib.checks import Array, require_number, require_switch
from fhlib.methods.base import Hallucinator


class Bicubic(Hallucinator):
    """Interpolation on the degradation's sampling grid. It ignores the training set.

    The kernel is Keys' (MATLAB's "bicubic"), or a cubic spline, which is a little sharper.
    """

    needs_degradation = True
    live_parameters = ("spline",)

    def __init__(self, spline: bool = False) -> None:
        self.spline = spline

    def _check_parameters(self) -> None:
        require_switch("spline", self.spline)

    def _fit(self, lr: Array, hr: Array) -> None:
        """There is nothing to learn."""

    def _predict(self, lr: Array) -> Array:
        return self.degradation_.enlarge(lr, spline=self.spline)


class MeanFace(Hallucinator):
    """The mean of the HR training faces. It ignores the input."""

    label = "Mean face"

    def _fit(self, lr: Array, hr: Array) -> None:
        self.mean_ = hr.mean(axis=0)

    def _predict(self, lr: Array) -> Array:
        return np.broadcast_to(self.mean_, (len(lr), *self.mean_.shape))


class Blend(MeanFace):
    """(1 - weight) bicubic + weight mean face: shrinkage toward the mean, and nothing else."""

    label = "Blend"
    needs_degradation = True
    tuning_grid: ClassVar = {"weight": (0.0, 0.2, 0.35, 0.5, 0.7, 0.9)}
    live_parameters = ("weight",)

    def __init__(self, weight: float = 0.5) -> None:
        self.weight = weight

    def _check_parameters(self) -> None:
        require_number("weight", self.weight)

    def _predict(self, lr: Array) -> Array:
        return (1 - self.weight) * self.degradation_.enlarge(lr) + self.weight * self.mean_
