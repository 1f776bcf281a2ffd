"""Back-projection: correct an estimate until it degrades to the LR face (Tang, section 2.3)."""

import functools

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from fhlib.checks import (
    Array,
    as_images,
    require_count,
    require_number,
)
from fhlib.imaging.degradation import Degradation
from fhlib.methods.base import Hallucinator

BALANCE = 1e-3  # the paper gives no value for c


def back_project(
    estimate: ArrayLike,
    lr: ArrayLike,
    degradation: Degradation,
    c: float = BALANCE,
    steps: int | None = None,
) -> Array:
    """Minimise |D I - lr|^2 + c |I - estimate|^2 over the HR face I. The result is not clipped.

    By default this is the exact minimiser, estimate + D' (D D' + c)^-1 (lr - D estimate).
    With `steps`, it is the face after that many gradient steps from the estimate,

        I <- I + alpha [D' (lr - D I) - c (I - estimate)],   alpha = 1 / (|D|^2 + c),

    each of which lowers the objective. (The paper adds the c term, which is a sign error.)
    """
    require_number("c", c)
    first, lr = _checked(estimate, lr, degradation)
    # D acts on rows and columns apart, so its singular values are products of theirs.
    (U_rows, s_rows, V_rows), (U_cols, s_cols, V_cols) = (
        _axis_svd(degradation, length) for length in first.shape[-2:]
    )
    sigma = np.outer(s_rows, s_cols)
    if steps is None:
        residual = U_rows.T @ (lr - degradation.apply(first)) @ U_cols
        return first + V_rows @ (residual * sigma / (sigma**2 + c)) @ V_cols.T
    require_count("steps", steps, least=0)
    alpha, face = 1 / (sigma.max() ** 2 + c), first
    for _ in range(steps):
        pull = degradation.adjoint(lr - degradation.apply(face))
        face = face + alpha * (pull - c * (face - first))
    return face


def back_project_smoothly(
    estimate: ArrayLike, lr: ArrayLike, degradation: Degradation, steps: int = 20
) -> Array:
    """Repeat I <- I + enlarge(lr - D I): bicubic interpolation spreads the misfit, in place of D'.

    That is not the gradient of Tang's objective, but Irani and Peleg's scheme allows it, and it
    leaves no grid of dots where the blur is narrower than the scale.
    """
    require_count("steps", steps, least=0)
    face, lr = _checked(estimate, lr, degradation)
    for _ in range(steps):
        face += degradation.enlarge(lr - degradation.apply(face))
    return face


def objective(
    face: Array, estimate: Array, lr: Array, degradation: Degradation, c: float = BALANCE
) -> Array:
    """What back-projection lowers, |D face - lr|^2 + c |face - estimate|^2, for each face."""
    misfit = np.sum((degradation.apply(face) - lr) ** 2, axis=(-2, -1))
    return misfit + c * np.sum((face - estimate) ** 2, axis=(-2, -1))


class BackProjected(Hallucinator):
    """Any method, followed by back-projection with weight `c`."""

    needs_degradation = True
    live_parameters = ("c",)
    trusts_degradation = True

    def __init__(self, method: Hallucinator, c: float = BALANCE) -> None:
        self.method = method
        self.c = c

    @property
    def trains_on_pose_pairs(self) -> bool:  # type: ignore[override]
        """Whatever the wrapped method declares."""
        return getattr(self.method, "trains_on_pose_pairs", False)

    @property
    def slow_to_train(self) -> bool:  # type: ignore[override]
        """Likewise."""
        return getattr(self.method, "slow_to_train", False)

    def _check_parameters(self) -> None:
        require_number("c", self.c)
        if not isinstance(self.method, Hallucinator):
            raise TypeError(f"method is {self.method!r}; pass a method, as in BackProjected(LcR())")

    def _fit(self, lr: Array, hr: Array) -> None:
        self.method_ = clone(self.method).fit(lr, hr, degradation=self.degradation_)

    def _predict(self, lr: Array) -> Array:
        return back_project(self.method_.predict(lr), lr, self.degradation_, self.c)


def _checked(estimate: ArrayLike, lr: ArrayLike, degradation: Degradation) -> tuple[Array, Array]:
    first, lr = as_images(estimate, "estimate").copy(), as_images(lr, "lr")
    hr_shape = (*lr.shape[:-2], *(degradation.scale * length for length in lr.shape[-2:]))
    if first.shape != hr_shape:
        raise ValueError(
            f"estimate has shape {first.shape} and lr {lr.shape}; "
            f"pass an estimate of shape {hr_shape}, then lr"
        )
    return first, lr


@functools.lru_cache(maxsize=64)
def _axis_svd(degradation: Degradation, length: int) -> tuple[Array, Array, Array]:
    U, singular_values, Vt = np.linalg.svd(degradation.matrix(length), full_matrices=False)
    return U, singular_values, Vt.T
