"""Products, a linear solve and rotations, as compiled loops for matrices with few rows.

At these sizes a call to BLAS or LAPACK costs more than its arithmetic. Nothing here allocates:
results go into arrays that the caller owns, and no shape is checked. All but `gram` and
`multiply` also take arrays of `Lanes`.
"""

from typing import Any

from fhlib.checks import Array
from fhlib.compiled import kernel

# A sum that may be reordered can use SIMD. With `_nrt` on, every call would count references.
FAST = {"reassoc", "contract", "arcp"}
OPTIONS = {"fastmath": FAST, "_nrt": False, "no_cpython_wrapper": True}
compiled = kernel(**OPTIONS)
inlined = kernel(**OPTIONS, inline="always")  # compiles faster than a level of calls would

TINY = 1e-100  # counts as zero; its square does not underflow


@inlined
def set_identity(A: Array) -> None:
    for i in range(len(A)):
        for j in range(len(A)):
            A[i, j] = i == j


@inlined
def rotate_rows(A: Array, i: int, j: int, cos: float, sin: float) -> None:
    for m in range(A.shape[1]):
        A[i, m], A[j, m] = cos * A[i, m] + sin * A[j, m], cos * A[j, m] - sin * A[i, m]


@inlined
def dot(u: Array, v: Array) -> Any:
    """u . v, over the length of u."""
    total = 0.0
    for m in range(len(u)):
        total += u[m] * v[m]
    return total


@inlined
def add_scaled(total: Array, factor: float, v: Array) -> None:
    """total += factor v, over the length of v."""
    for m in range(len(v)):
        total[m] += factor * v[m]


@compiled
def add_rows(total: Array, scale: float, weights: Array, rows: Array) -> None:
    """total += scale * weights @ rows, over the first len(weights) rows."""
    for i in range(len(weights)):
        add_scaled(total, scale * weights[i], rows[i])


@inlined
def clear(v: Array) -> None:
    for m in range(len(v)):
        v[m] = 0.0


@compiled
def gram(A: Array, B: Array, out: Array) -> None:
    """out = A B', if that is symmetric. A block of nine sums needs only six loads a step."""
    last = len(A) - 1
    for i0 in range(0, len(A), 3):
        i1, i2 = min(i0 + 1, last), min(i0 + 2, last)
        for j0 in range(0, i0 + 1, 3):
            j1, j2 = min(j0 + 1, last), min(j0 + 2, last)
            s00 = s01 = s02 = s10 = s11 = s12 = s20 = s21 = s22 = 0.0
            for n in range(A.shape[1]):
                a0, a1, a2, b0, b1, b2 = A[i0, n], A[i1, n], A[i2, n], B[j0, n], B[j1, n], B[j2, n]
                s00, s01, s02 = s00 + a0 * b0, s01 + a0 * b1, s02 + a0 * b2
                s10, s11, s12 = s10 + a1 * b0, s11 + a1 * b1, s12 + a1 * b2
                s20, s21, s22 = s20 + a2 * b0, s21 + a2 * b1, s22 + a2 * b2
            out[i0, j0], out[i0, j1], out[i0, j2] = s00, s01, s02
            out[i1, j0], out[i1, j1], out[i1, j2] = s10, s11, s12
            out[i2, j0], out[i2, j1], out[i2, j2] = s20, s21, s22
    for i in range(len(A)):
        for j in range(i):
            out[j, i] = out[i, j]


@compiled
def multiply(A: Array, B: Array, out: Array) -> None:
    """out = A B, for a square A, which is held in registers a 3 x 3 block at a time."""
    last = len(A) - 1
    for top in range(0, len(A), 3):
        i0 = max(min(top, last - 2), 0)  # the last block lies flush with the border
        i1, i2 = min(i0 + 1, last), min(i0 + 2, last)
        for j0 in range(0, len(A), 3):
            j1, j2 = min(j0 + 1, last), min(j0 + 2, last)
            a00, a10, a20 = A[i0, j0], A[i1, j0], A[i2, j0]
            a01, a11, a21 = (A[i0, j1], A[i1, j1], A[i2, j1]) if j1 > j0 else (0.0, 0.0, 0.0)
            a02, a12, a22 = (A[i0, j2], A[i1, j2], A[i2, j2]) if j2 > j1 else (0.0, 0.0, 0.0)
            for n in range(B.shape[1]):
                b0, b1, b2 = B[j0, n], B[j1, n], B[j2, n]
                s0, s1, s2 = (out[i0, n], out[i1, n], out[i2, n]) if j0 else (0.0, 0.0, 0.0)
                out[i0, n] = s0 + a00 * b0 + a01 * b1 + a02 * b2
                out[i1, n] = s1 + a10 * b0 + a11 * b1 + a12 * b2
                out[i2, n] = s2 + a20 * b0 + a21 * b1 + a22 * b2


@inlined
def solve_positive(S: Array, b: Array) -> None:
    """Overwrite b with S^-1 b, by Gaussian elimination on a positive definite S's lower half."""
    for j in range(len(S) - 1, 0, -1):
        for i in range(j):
            factor = S[j, i] / S[j, j]
            b[i] -= factor * b[j]
            add_scaled(S[i], -factor, S[j][: i + 1])
    for i in range(len(S)):
        b[i] = (b[i] - dot(b[:i], S[i])) / S[i, i]
