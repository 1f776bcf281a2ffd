"""Eigentransformation (Wang and Tang, 2005): one set of weights for the whole face."""

from typing import ClassVar

import numpy as np

from fhlib.checks import Array, require_number
from fhlib.methods.base import Hallucinator


class Eigentransform(Hallucinator):
    """Fit the LR face with the leading eigenfaces, and give the HR faces the same weights.

    With the centred LR faces as the columns of U S V', the weights are V_k S_k^-1 U_k' (y - mean),
    where k is the fewest components whose share of sum(S^2) exceeds `variance`.
    """

    tuning_grid: ClassVar = {"variance": (0.5, 0.8, 0.95, 0.99, 0.999, 1.0)}

    def __init__(self, variance: float = 0.99) -> None:
        self.variance = variance

    def _check_parameters(self) -> None:
        require_number("variance", self.variance, most=1)

    def _fit(self, lr: Array, hr: Array) -> None:
        self.lr_mean_, self.hr_mean_ = lr.mean(axis=0), hr.mean(axis=0)
        V, S, self.lr_components_ = principal_components(lr, self.variance)
        self.hr_components_ = (V / S).T @ (hr - self.hr_mean_).reshape(len(hr), -1)

    def _predict(self, lr: Array) -> Array:
        coefficients = (lr - self.lr_mean_).reshape(len(lr), -1) @ self.lr_components_.T
        details = coefficients @ self.hr_components_
        return self.hr_mean_ + details.reshape(len(lr), *self.hr_mean_.shape)


def principal_components(faces: Array, share: float) -> tuple[Array, Array, Array]:
    """The SVD of the centred faces as rows, cut to the fewest terms with over `share` of S^2."""
    centred = (faces - faces.mean(axis=0)).reshape(len(faces), -1)
    V, S, Ut = np.linalg.svd(centred, full_matrices=False)
    enough = np.searchsorted(np.cumsum(S**2), share * np.sum(S**2), side="right") + 1
    k = min(int(enough), np.count_nonzero(S > 1e-10))  # the rest are rounding
    return V[:, :k], S[:k], Ut[:k]
