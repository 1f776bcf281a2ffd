"""A penalty is a norm and its proximal map: all that ADMM needs to know about a term."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from fhlib.checks import Array, as_result
from fhlib.kernels import admm


@dataclass(frozen=True, repr=False)
class Penalty:
    """Two NumPy functions on a stack of matrices M, of shape (n, rows, columns).

    - `norm(M)` is each matrix's penalty, of shape (n,).
    - `prox(M, t)` is, for each matrix, the X that minimises t norm(X) + |X - M|_F^2 / 2.

    Half the squared Frobenius norm, for example:

    >>> ridge = Penalty(norm=lambda M: (M**2).sum(axis=(1, 2)) / 2, prox=lambda M, t: M / (1 + t))
    >>> model = fhlib.N2SOPR(error=ridge)
    """

    norm: Callable[[Array], Array]
    prox: Callable[[Array, float], Array]
    name: str = "your own"

    def __repr__(self) -> str:
        return f"Penalty({self.name!r})"


def nuclear_norm(M: Array) -> Array:
    """The sum of the singular values, from M M': quicker than an SVD, and good to about 1e-8."""
    return np.sqrt(np.linalg.eigvalsh(M @ M.mT).clip(0)).sum(axis=-1)


def l1_norm(M: Array) -> Array:
    """The sum of the entries' magnitudes."""
    return np.abs(M).sum(axis=(-2, -1))


def frobenius_norm(M: Array) -> Array:
    """The length of the matrix as a vector. It is not squared."""
    return np.sqrt(np.einsum("...ij,...ij->...", M, M))


def shrink_entries(M: Array, t: float) -> Array:
    """Soft thresholding: move each entry toward 0 by t."""
    return M - M.clip(-t, t)


def shrink_length(M: Array, t: float) -> Array:
    """Shorten the whole matrix by t."""
    length = frobenius_norm(M)[..., None, None]
    return M * (np.maximum(length - t, 0) / np.where(length > 0, length, 1))


PENALTIES = MappingProxyType(
    {
        "nuclear": Penalty(nuclear_norm, admm.svt, "nuclear"),  # the compiled twin of `fhlib.svt`
        "l1": Penalty(l1_norm, shrink_entries, "l1"),
        "frobenius": Penalty(frobenius_norm, shrink_length, "frobenius"),
    }
)


def require_penalty(name: str, value: object) -> None:
    """Refuse anything but a built-in penalty's name, or a Penalty of two functions."""
    if isinstance(value, Penalty) and callable(value.norm) and callable(value.prox):
        return
    if not (isinstance(value, str) and value in PENALTIES):
        raise ValueError(
            f"{name} is {value!r}; choose from {', '.join(map(repr, PENALTIES))}, "
            "or pass fhlib.Penalty(norm=..., prox=...) with two functions"
        )


def as_penalty(name: str, value: str | Penalty, shape: tuple[int, ...]) -> Penalty:
    """The built-in penalty, or the user's with a check on each result. `shape` is a matrix's."""
    if isinstance(value, str):
        return PENALTIES[value]

    def norm(M: Array) -> Array:
        return as_result(value.norm(M), M.shape[:1], f"{name}.norm")

    def prox(M: Array, t: float) -> Array:
        return as_result(value.prox(M, t), M.shape, f"{name}.prox")

    checked, M = Penalty(norm, prox, value.name), np.random.default_rng(0).normal(size=(2, *shape))
    try:
        _try_out(name, checked, M, t=0.3)
    except Exception as error:
        error.add_note(f"{name}.norm(M) and .prox(M, t) were tried on a stack of shape {M.shape}")
        raise
    return checked


def _try_out(name: str, penalty: Penalty, M: Array, t: float) -> None:
    """Catch the mistakes that have the right shape, and would give a wrong face in silence."""
    X = penalty.prox(M.copy(), t)[0]
    if not np.allclose(X, penalty.prox(M[:1].copy(), t)[0]):
        raise ValueError(
            f"{name}.prox mixes the matrices of a stack; treat each M[i] alone, as with "
            "axis=(1, 2) and keepdims=True"
        )
    near = np.stack([X, 0.95 * X, 1.05 * X, X + 0.05 * (M[0] - X), X - 0.05 * (M[0] - X)])
    costs = frobenius_norm(near - M[0]) ** 2 / 2 + t * penalty.norm(near)
    if costs.min() < costs[0] - 1e-6 * abs(costs[0]):  # no error: a denoiser may stand in for prox
        message = f"{name}.prox(M, t) does not minimise t {name}.norm(X) + |X - M|^2 / 2"
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
