"""The steps of N2SOPR's ADMM that NumPy is slow at, each on a stack of patches.

Pixel (i, j) of a p x p patch is row i p + j of its H. Loops over the N training patches are
innermost, where they compile to SIMD; the small decompositions take eight patches at a time.
No shape is checked.
"""

import numpy as np
from numpy.typing import NDArray

from fhlib.checks import Array
from fhlib.compiled import kernel
from fhlib.kernels import small_svd
from fhlib.kernels.lanes import WIDTH, scratch
from fhlib.kernels.small_matrices import (
    FAST,
    TINY,
    add_scaled,
    dot,
    gram,
    multiply,
    solve_positive,
)

# Until it has freed one block this large, glibc gives each iteration's arrays back to the system
# and faults them in again, which costs a tenth of the time.
np.empty(3_000_000)


@kernel(fastmath=FAST)
def svt(M: Array, tau: float) -> Array:
    """`fhlib.svt` for a stack of matrices with few rows."""
    out = np.empty(M.shape)
    floats, work = scratch(4, M.shape[1], M.shape[1])
    for first in range(0, len(M), WIDTH):
        group = range(first, min(first + WIDTH, len(M)))
        for lane, i in enumerate(group):
            gram(M[i], M[i], floats[0, :, :, lane])
        small_svd.shrinker(work[0], tau, work[1], work[2, 0], work[3, 0])
        for lane, i in enumerate(group):
            multiply(floats[0, :, :, lane], M[i], out[i])
    return out


@kernel(fastmath=FAST, nogil=False)
def procrustes(X: Array, B: Array) -> Array:
    """`fhlib.procrustes` for stacks of small square matrices. Of tied answers, the nearest to I."""
    out, size = np.empty(X.shape), X.shape[1]
    floats, work = scratch(4, size, size)
    for first in range(0, len(X), WIDTH):
        group = range(first, min(first + WIDTH, len(X)))
        for lane, i in enumerate(group):
            for row, col in np.ndindex(size, size):
                floats[0, row, col, lane] = dot(X[i, :, row], B[i, :, col])
        small_svd.polar(work[0], work[1], work[2], work[3])
        for lane, i in enumerate(group):
            for row, col in np.ndindex(size, size):
                out[i, row, col] = floats[1, row, col, lane]
    return out


@kernel(fastmath=FAST)
def H_diag_plus(H: Array, x: Array, Z2: Array, mu: float) -> Array:
    """H diag(x) + Z2 / mu."""
    out = np.empty(H.shape)
    for i in range(len(H)):
        for k in range(H.shape[1]):
            for n in range(H.shape[2]):
                out[i, k, n] = H[i, k, n] * x[i, n] + Z2[i, k, n] / mu
    return out


@kernel(fastmath=FAST)
def update_x(
    H: Array, b: Array, T: Array, Z2: Array, d: Array, eta: float, mu: float
) -> tuple[Array, Array]:
    """x and A(x), where (H'H + diag(g)) x = H' vec(b) + c: Gao's eq. 21, divided by mu.

    With h_n the columns of H, g_n = |h_n|^2 + 2 eta d_n^2 / mu, and c_n = h_n . (T - Z2 / mu)_n.
    With B = H diag(1 / g), Woodbury's identity makes the time linear in N:

        (I + B H') w = b - B c,    x = c / g + B'w,    A(x) = b - w.
    """
    count, size, N = H.shape
    x, fit = np.zeros((count, N)), b.copy().reshape(count, size)
    B, g = np.empty((size, N)), np.empty((WIDTH, N))
    floats, work = scratch(2, size, size)
    S, w = floats[0], floats[1, 0]
    for first in range(0, count, WIDTH):
        group = range(first, min(first + WIDTH, count))
        for lane, i in enumerate(group):
            for n in range(N):
                g[lane, n] = 2 * eta / mu * d[i, n] ** 2
            for k in range(size):
                for n in range(N):
                    g[lane, n] += H[i, k, n] ** 2
                    x[i, n] += H[i, k, n] * (T[i, k, n] - Z2[i, k, n] / mu)  # so far, c
            for n in range(N):  # from here on 1 / g, and 0 for a black training patch
                g[lane, n] = 1 / g[lane, n] if g[lane, n] > TINY else 0.0
            for k in range(size):
                Bc = 0.0
                for n in range(N):
                    B[k, n] = H[i, k, n] * g[lane, n]
                    Bc += B[k, n] * x[i, n]
                w[k, lane] = fit[i, k] - Bc
            gram(B, H[i], S[:, :, lane])
        for k in range(size):
            work[0, k, k] += 1
        solve_positive(work[0], work[1, 0])
        for lane, i in enumerate(group):
            for k in range(size):
                fit[i, k] -= w[k, lane]
                add_scaled(x[i], w[k, lane], H[i, k])
            for n in range(N):
                x[i, n] *= g[lane, n]
    return x, fit.reshape(b.shape)


@kernel(fastmath=FAST)
def update_multipliers(
    Z1: Array, R1: Array, Z2: Array, H: Array, x: Array, T: Array, mu: float, tol: float
) -> NDArray[np.bool_]:
    """Z1 += mu R1 and Z2 += mu R2 in place, where R2 = H diag(x) - T.

    Returns for each patch whether no entry of R1 or R2 exceeds `tol`: the paper's stopping rule.
    """
    done = np.empty(len(H), np.bool_)
    for i in range(len(H)):
        unmet = False
        for row, col in np.ndindex(R1.shape[1:]):
            Z1[i, row, col] += mu * R1[i, row, col]
            unmet |= abs(R1[i, row, col]) > tol
        for k in range(H.shape[1]):
            for n in range(H.shape[2]):
                residual = H[i, k, n] * x[i, n] - T[i, k, n]
                Z2[i, k, n] += mu * residual
                unmet |= abs(residual) > tol
        done[i] = not unmet
    return done
