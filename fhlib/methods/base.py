"""What every method shares: `fit`, `predict` and `score`, and the checks on their inputs."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from fhlib.checks import Array, as_image, as_images
from fhlib.imaging.degradation import Degradation, scale_between
from fhlib.imaging.metrics import psnr


class MissingExtraError(ImportError):
    """A method needs an optional extra. The message says how to install it."""


class Hallucinator(BaseEstimator, ABC):
    """A scikit-learn estimator from LR faces to HR faces.

    A new method stores its parameters in `__init__`, and writes `_fit` and `_predict`.
    Both receive checked stacks, and may read `scale_`, `lr_shape_` and `degradation_`.

    >>> task = fhlib.frontal_task(fhlib.load_faces("orl"))
    >>> model = fhlib.LcR().fit(task.train_lr, task.train_hr, degradation=task.degradation)
    >>> task.test_lr.shape, model.predict(task.test_lr).shape
    ((10, 28, 23), (10, 112, 92))
    """

    #: Its name in tables and explorers, if not the class's.
    label: ClassVar[str] = ""
    #: The settings that `tune` tries on validation subjects.
    tuning_grid: ClassVar[Mapping[str, Sequence[Any]]] = {}
    #: The parameters that `_fit` never reads. After a change to any other, it must be fitted again.
    live_parameters: ClassVar[tuple[str, ...]] = ()
    #: Whether `fit` must be told how the LR faces were made.
    needs_degradation: bool = False
    #: Whether it also degrades faces itself, so that `fit` must refuse pairs made otherwise.
    trusts_degradation: bool = False
    #: Whether `evaluate` should train it on turned LR faces paired with frontal HR ones.
    trains_on_pose_pairs: bool = False
    #: Whether `fit` takes too long to be repeated for each subject in a recognition experiment.
    slow_to_train: bool = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "_fit" in vars(cls) and "live_parameters" not in vars(cls):
            cls.live_parameters = ()  # a new `_fit` may read what the inherited one does not

    def fit(self, lr: ArrayLike, hr: ArrayLike, degradation: Degradation | None = None) -> Self:
        """Learn from stacks of LR faces and their HR counterparts."""
        self.fitted_ = False  # stays so if anything is refused
        self._check_parameters()
        lr, hr = as_images(lr, "the training set lr"), as_images(hr, "the training set hr")
        self.scale_, self.lr_shape_ = scale_between(lr, hr), lr.shape[1:]
        self._degradation, self._is_trusted = degradation, self.trusts_degradation
        self._check_degradation(lr, hr)
        self._fit(lr, hr)
        self._fitted_with, self.fitted_ = self.get_params(), True
        return self

    def predict(self, lr: ArrayLike) -> Array:
        """Hallucinate one LR face or a stack. The result is clipped to 0..1."""
        faces = self._checked_input(lr)
        result = np.clip(self._predict(faces.reshape(-1, *self.lr_shape_)), 0, 1, dtype=np.float64)
        return result[0] if faces.ndim == 2 else result

    def score(self, lr: ArrayLike, hr: ArrayLike) -> float:
        """The mean PSNR, in dB: what scikit-learn's searches maximise."""
        return float(np.mean(psnr(self.predict(lr), hr)))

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

    def _check_parameters(self) -> None:
        """Raise a ValueError for a bad parameter. It runs before each fit and each prediction."""

    def _check_degradation(self, lr: Array, hr: Array) -> None:
        if self._degradation is None:
            if self.needs_degradation:
                raise ValueError(
                    f"{type(self).__name__} needs to know how the LR faces were made; call fit(lr, "
                    "hr, degradation=...), with task.degradation or Degradation.estimate(lr, hr)"
                )
        elif getattr(self._degradation, "scale", None) != self.scale_:
            raise ValueError(
                f"hr is {self.scale_} times larger than lr, but degradation is "
                f"{self._degradation!r}; pass a Degradation of scale {self.scale_}"
            )
        elif self.trusts_degradation and not self.trains_on_pose_pairs:
            self._degradation.check_against(lr, hr)

    def __sklearn_is_fitted__(self) -> bool:
        return getattr(self, "fitted_", False)

    def _checked_input(self, lr: ArrayLike) -> Array:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(
                f"this {type(self).__name__} is not fitted yet; call fit(train_lr, train_hr) first"
            )
        self._check_parameters()
        for name, value in self.get_params().items():
            old = self._fitted_with.get(name)
            is_live = name in self.live_parameters and self.trusts_degradation <= self._is_trusted
            if not (is_live or value is old or np.array_equal(value, old)):
                raise NotFittedError(f"{name} was {old!r} and is now {value!r}; call fit again")
        faces = as_images(lr, "lr")
        if faces.shape[-2:] != self.lr_shape_:
            raise ValueError(
                f"lr has shape {faces.shape}, but the model was fitted on faces of shape "
                f"{self.lr_shape_}; pass grey faces of that size, or fit on this size"
            )
        return faces

    def _checked_face(self, lr: ArrayLike) -> Array:
        return as_image(self._checked_input(lr), "lr")
