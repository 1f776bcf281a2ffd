"""The steps of Gao's Algorithm 1: ADMM on one patch.

The problem (eq. 10) is split so that each norm has a variable of its own (eq. 11):

    minimise |E|_* + lam |T|_* + eta sum (d_n x_n)^2
    subject to E = yQ - A(x), T = H diag(x), Q'Q = I.

Each update minimises the augmented Lagrangian (eq. 12) over one variable, in place. `aligned` is
yQ, `fit` is A(x), and `h2` and `d2` hold |A_n|^2 and |y - A_n|^2. Pixel (i, j) of a p x p patch is
row i p + j of H. Loops over the N training patches are innermost, where they compile to SIMD.
"""

import math

from fhlib.checks import Array
from fhlib.kernels.small_matrices import (
    TINY,
    add_scaled,
    compiled,
    dot,
    gram,
    inlined,
    multiply,
    solve_positive,
    transpose,
)
from fhlib.kernels.small_svd import polar, svt


@inlined
def update_Q(
    y: Array, fit: Array, E: Array, Z1: Array, mu: float, right: bool,
    Q: Array, aligned: Array, Ut: Array, work: Array,
) -> None:  # fmt: skip
    """Q = procrustes(y, P), where P = A(x) + E - Z1 / mu (eqs. 13, 14). The first P is 0: Q = I."""
    P, yt, C = work[0], work[1], work[2]
    for i in range(len(y)):
        for j in range(len(y)):
            P[i, j] = fit[i, j] + E[i, j] - Z1[i, j] / mu
    transpose(y, yt)
    multiply(yt if right else P, P if right else yt, C)
    polar(C, Ut, Q, work)
    multiply(y if right else Q, Q if right else y, aligned)


@inlined
def update_E(aligned: Array, fit: Array, Z1: Array, mu: float, E: Array, work: Array) -> None:
    """E = svt(yQ - A(x) + Z1 / mu, 1 / mu) (eqs. 15, 16)."""
    M = work[4]
    for i in range(len(E)):
        for j in range(len(E)):
            M[i, j] = aligned[i, j] - fit[i, j] + Z1[i, j] / mu
    svt(M, 1 / mu, E, work)


@inlined
def update_T(
    H: Array, x: Array, Z2: Array, mu: float, lam: float, T: Array, M: Array, work: Array
) -> None:
    """T = svt(H diag(x) + Z2 / mu, lam / mu) (eqs. 18, 19)."""
    for k in range(len(H)):
        for n in range(len(x)):
            M[k, n] = H[k, n] * x[n] + Z2[k, n] / mu
    svt(M, lam / mu, T, work)


@inlined
def update_x(
    H: Array, h2: Array, d2: Array, aligned: Array, E: Array, T: Array, Z1: Array, Z2: Array,
    mu: float, eta: float, x: Array, fit: Array, inverse_g: Array, B: Array, work: Array,
) -> None:  # fmt: skip
    """Solve (H'H + diag(g)) x = H'b + c (eq. 21, divided by mu) in time linear in N.

    With h_n the columns of H: g = h2 + 2 eta d2 / mu, b = vec(yQ - E + Z1 / mu), and
    c_n = h_n . (column n of T - Z2 / mu). With B = H diag(1 / g), Woodbury's identity gives

        (I + B H') w = b - B c,    x = c / g + B'w,    A(x) = b - w.
    """
    p, S, w = len(E), work[0], work[1, 0]
    for n in range(len(x)):
        g = h2[n] + 2 * eta / mu * d2[n]
        inverse_g[n] = 1 / g if g > TINY else 0.0  # a black training patch gets weight 0
        x[n] = 0.0
    for k in range(len(H)):
        for n in range(len(x)):
            B[k, n] = H[k, n] * inverse_g[n]
            x[n] += B[k, n] * (T[k, n] - Z2[k, n] / mu)  # so far, c / g
    gram(B, H, S)
    for i in range(p):
        for j in range(p):
            k = i * p + j
            fit[i, j] = aligned[i, j] - E[i, j] + Z1[i, j] / mu  # so far, b
            w[k] = fit[i, j] - dot(H[k], x)
            S[k, k] += 1
    solve_positive(S, w)
    for i in range(p):
        for j in range(p):
            fit[i, j] -= w[i * p + j]
            add_scaled(x, w[i * p + j], B[i * p + j])


@inlined
def update_multipliers(
    H: Array, x: Array, aligned: Array, fit: Array, E: Array, T: Array, mu: float, tol: float,
    Z1: Array, Z2: Array,
) -> bool:  # fmt: skip
    """Z1 += mu (yQ - A(x) - E) and Z2 += mu (H diag(x) - T).

    Returns whether both constraints hold to `tol` in every entry: the paper's stopping rule.
    """
    unmet = False
    for i in range(len(E)):
        for j in range(len(E)):
            residual = aligned[i, j] - fit[i, j] - E[i, j]
            Z1[i, j] += mu * residual
            unmet |= abs(residual) > tol
    for k in range(len(H)):
        for n in range(len(x)):
            residual = H[k, n] * x[n] - T[k, n]
            Z2[k, n] += mu * residual
            unmet |= abs(residual) > tol
    return not unmet


@inlined
def keep_sign(y: Array, aligned: Array, variables: Array) -> None:
    """Negate every variable if yQ points away from y. The paper has no such step.

    (x, Q) and (-x, -Q) tie, and so do their later iterates, but one is the negative of a face.
    """
    agreement = 0.0
    for i in range(len(y)):
        agreement += dot(y[i], aligned[i])
    if agreement < 0:
        for m in range(len(variables)):
            variables[m] = -variables[m]


@compiled
def leftover_force(H: Array, h2: Array, x: Array, step: Array, mu: float) -> tuple[float, float]:
    """The dual residual mu (A(step), H diag(step)), for x's last step: zero at a minimum.

    Returns its length, and its part along (A(x), H diag(x)), which pulls x to grow.
    """
    step_step = step_x = x_x = 0.0
    for k in range(len(H)):
        moved, fit = dot(H[k], step), dot(H[k], x)
        step_step, step_x, x_x = step_step + moved * moved, step_x + moved * fit, x_x + fit * fit
    for n in range(len(x)):
        step_step += h2[n] * step[n] * step[n]
        step_x += h2[n] * step[n] * x[n]
        x_x += h2[n] * x[n] * x[n]
    return mu * math.sqrt(step_step), mu * step_x / math.sqrt(x_x + TINY)
