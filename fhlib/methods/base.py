"""What every method shares: `fit` and `predict`, and the checks on their inputs."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from fhlib.checks import Array, as_image, as_images
from fhlib.imaging.degradation import Degradation


class MissingExtraError(ImportError):
    """A method needs an optional extra. The message says how to install it."""


class Hallucinator(BaseEstimator, ABC):
    """A scikit-learn estimator from LR faces to HR faces.

    A new method stores its parameters in `__init__`, and writes `_fit` and `_predict`.
    Both receive checked stacks, and may read `scale_`, `lr_shape_` and `degradation_`.
    """

    #: Its name in tables and explorers, if not the class's.
    label: ClassVar[str] = ""
    #: The settings that `tune` tries on validation subjects.
    tuning_grid: ClassVar[Mapping[str, Sequence[Any]]] = {}
    #: Whether `fit` must be told how the LR faces were made.
    needs_degradation: bool = False
    #: Whether `evaluate` should train it on turned LR faces paired with frontal HR ones.
    trains_on_pose_pairs: bool = False

    def fit(self, lr: ArrayLike, hr: ArrayLike, degradation: Degradation | None = None) -> Self:
        """Learn from stacks of LR faces and their HR counterparts."""
        lr, hr = as_images(lr, "the training set lr"), as_images(hr, "the training set hr")
        scale = _scale_between(lr, hr)
        if degradation is None and self.needs_degradation:
            raise ValueError(
                f"{type(self).__name__} needs to know how the LR faces were made; call "
                f"fit(lr, hr, degradation=...), with task.degradation or Degradation.box({scale})"
            )
        if degradation is not None and getattr(degradation, "scale", None) != scale:
            raise ValueError(
                f"hr is {scale} times larger than lr, but degradation is {degradation!r}; "
                f"pass a Degradation of scale {scale}"
            )
        self.fitted_ = False  # stays so if `_fit` refuses its parameters
        self.scale_, self.lr_shape_, self._degradation = scale, lr.shape[1:], degradation
        self._fit(lr, hr)
        self.fitted_ = True
        return self

    def predict(self, lr: ArrayLike) -> Array:
        """Hallucinate one LR face or a stack. The result is clipped to 0..1."""
        faces = self._checked_input(lr)
        result = np.clip(self._predict(faces.reshape(-1, *self.lr_shape_)), 0, 1, dtype=np.float64)
        return result[0] if faces.ndim == 2 else result

    @property
    def degradation_(self) -> Degradation:
        """The degradation given to `fit`."""
        if self._degradation is None:
            raise AttributeError("no degradation was given; call fit(lr, hr, degradation=...)")
        return self._degradation

    @abstractmethod
    def _fit(self, lr: Array, hr: Array) -> None: ...

    @abstractmethod
    def _predict(self, lr: Array) -> Array: ...

    def __sklearn_is_fitted__(self) -> bool:
        return getattr(self, "fitted_", False)

    def _checked_input(self, lr: ArrayLike) -> Array:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(
                f"this {type(self).__name__} is not fitted yet; call fit(train_lr, train_hr) first"
            )
        faces = as_images(lr, "lr")
        if faces.shape[-2:] != self.lr_shape_:
            raise ValueError(
                f"lr has shape {faces.shape}, but the model was fitted on faces of shape "
                f"{self.lr_shape_}; pass grey faces of that size, or fit on this size"
            )
        return faces

    def _checked_face(self, lr: ArrayLike) -> Array:
        return as_image(self._checked_input(lr), "lr")


def _scale_between(lr: Array, hr: Array) -> int:
    if lr.ndim != 3 or hr.ndim != 3 or len(lr) != len(hr):
        raise ValueError(
            f"lr has shape {lr.shape} and hr {hr.shape}; pass two stacks (n, height, width) "
            "with the same number of faces"
        )
    scale = hr.shape[1] // lr.shape[1]
    if hr.shape[1:] != (scale * lr.shape[1], scale * lr.shape[2]):
        raise ValueError(
            f"lr faces have shape {lr.shape[1:]} and hr faces {hr.shape[1:]}; pass lr first, "
            "and make hr the same whole number of times larger both ways"
        )
    return scale
