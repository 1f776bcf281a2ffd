"""With Q = I, Gao's eq. 10 is convex, and cvxpy can solve it without any ADMM of ours."""

import cvxpy as cp
import numpy as np

NORMS = {
    "nuclear": cp.normNuc,
    "l1": lambda M: cp.sum(cp.abs(M)),
    "frobenius": lambda M: cp.norm(M, "fro"),
    "squared": lambda M: cp.sum_squares(M) / 2,
}


def optimum(y, A, lam=1.0, eta=1e-4, error="nuclear", structure="nuclear"):
    """The least value of the objective, for a patch y (p, q) and patches A (N, p, q)."""
    H = A.reshape(len(A), -1).T
    d = np.linalg.norm(H - y.reshape(-1, 1), axis=0)
    x = cp.Variable(len(A))
    objective = (
        NORMS[error](y - cp.reshape(H @ x, y.shape, order="C"))
        + lam * NORMS[structure](H @ cp.diag(x))
        + eta * cp.sum_squares(cp.multiply(d, x))
    )
    return cp.Problem(cp.Minimize(objective)).solve(solver=cp.CLARABEL)
