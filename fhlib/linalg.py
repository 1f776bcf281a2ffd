"""The three pieces of linear algebra that the methods rest on."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from fhlib.checks import Array, require_choice, require_number


def procrustes(X: ArrayLike, B: ArrayLike, side: Literal["right", "left"] = "right") -> Array:
    """The orthogonal Q that minimises |XQ - B|_F (Gao, eq. 4), or |QX - B|_F on the left (eq. 5).

    With U S V' the SVD of X'B (right) or of B X' (left), Q = U V'. (The paper factors the
    transpose, so it has V U'.) Q may be a reflection. Stacks of matrices give a stack of Q.

    >>> X = np.array([[1.0, 2.0], [3.0, 5.0]])
    >>> abs(procrustes(X, X[:, ::-1])).round()
    array([[0., 1.],
           [1., 0.]])
    """
    require_choice("side", side, ("right", "left"))
    X, B = _as_matrix(X, "X"), _as_matrix(B, "B")
    if X.shape != B.shape:
        raise ValueError(f"X has shape {X.shape} and B {B.shape}; give them the same shape")
    U, _, Vt = np.linalg.svd(X.mT @ B if side == "right" else B @ X.mT)
    return U @ Vt


def svt(matrix: ArrayLike, tau: float) -> Array:
    """Shrink each singular value of a matrix, or of each in a stack, by tau (Gao, eq. 16).

    The result minimises tau |X|_* + |X - matrix|_F^2 / 2.

    >>> svt(np.diag([3.0, 1.0]), 2).diagonal()
    array([1., 0.])
    """
    require_number("tau", tau)
    U, singular_values, Vt = np.linalg.svd(_as_matrix(matrix, "matrix"), full_matrices=False)
    return (U * np.maximum(singular_values - tau, 0.0)[..., None, :]) @ Vt


def sum_to_one_weights(atoms: Array, target: Array, tau: float = 0.0, ridge: float = 1e-6) -> Array:
    """Weights that rebuild `target` (..., k) from `atoms` (..., N, k) and sum to one (Gao, eq. 3).

    With z_m = atom_m - target, d_m = |z_m| and the Gram matrix G = Z Z', they minimise

        |target - sum w_m atom_m|^2 + tau sum (d_m w_m)^2 + ridge tr(G) |w|^2,

    so w is proportional to (G + diag(g))^-1 1, where g = tau d^2 + ridge tr(G).
    When N > k, Woodbury's identity turns that N x N solve into a k x k one.
    """
    require_number("tau", tau)
    require_number("ridge", ridge, positive=True)
    Z = np.subtract(atoms, np.asarray(target)[..., None, :], dtype=np.float64)
    n_atoms, n_values = Z.shape[-2:]
    squared_distances = np.einsum("...mk,...mk->...m", Z, Z)
    g = tau * squared_distances + ridge * squared_distances.sum(axis=-1, keepdims=True)
    g[g == 0] = 1.0  # every atom equals the target: this gives uniform weights
    if n_atoms <= n_values:
        v = np.linalg.solve(Z @ Z.mT + g[..., None] * np.eye(n_atoms), np.ones(n_atoms))
    else:
        inverse_g = 1 / g[..., None]
        B = Z * inverse_g
        small_solution = np.linalg.solve(np.eye(n_values) + Z.mT @ B, Z.mT @ inverse_g)
        v = (inverse_g - B @ small_solution)[..., 0]
    return v / v.sum(axis=-1, keepdims=True)


def _as_matrix(values: ArrayLike, name: str) -> Array:
    matrix = np.asarray(values, dtype=np.float64)
    if matrix.ndim < 2:
        raise ValueError(f"{name} has shape {matrix.shape}; pass a 2-D matrix, or a stack of them")
    if not np.isfinite(matrix).all():
        raise ValueError(f"{name} holds NaN or infinity; replace those entries")
    return matrix
