"""With Q = I, Gao's eq. 10 is convex, and cvxpy can solve it without any ADMM of ours."""

import cvxpy as cp
import numpy as np


def optimum(y, A, lam=1.0, eta=1e-4):
    """The least value of the objective, for a patch y (p, q) and patches A (N, p, q)."""
    H = A.reshape(len(A), -1).T
    d = np.linalg.norm(H - y.reshape(-1, 1), axis=0)
    x = cp.Variable(len(A))
    objective = (
        cp.normNuc(y - cp.reshape(H @ x, y.shape, order="C"))
        + lam * cp.normNuc(H @ cp.diag(x))
        + eta * cp.sum_squares(cp.multiply(d, x))
    )
    return cp.Problem(cp.Minimize(objective)).solve(solver=cp.CLARABEL)
