"""Procrustes, singular value thresholding and a linear solve for matrices with few rows.

At these sizes a LAPACK call costs more than its arithmetic. These loops allocate nothing, and
their Jacobi rotations start from the caller's last answer, which an iterative solver has at hand.
`fhlib.linalg` has the plain versions, and the tests hold the two equal.
"""

import math

from fhlib.checks import Array
from fhlib.compiled import kernel

# Reordering a sum lets it use SIMD. Without Numba's runtime (_nrt), arrays are not ref-counted.
loop = kernel(fastmath={"reassoc", "contract", "nsz", "arcp"}, _nrt=False)

NEGLIGIBLE = 1e-13  # relative to the largest entry
MOST_SWEEPS = 30


@loop
def set_identity(A: Array) -> None:
    for i in range(len(A)):
        for j in range(len(A)):
            A[i, j] = i == j


@loop
def multiply(A: Array, B: Array, out: Array) -> None:
    """out = A B."""
    for i in range(A.shape[0]):
        for j in range(B.shape[1]):
            total = 0.0
            for m in range(A.shape[1]):
                total += A[i, m] * B[m, j]
            out[i, j] = total


@loop
def row_products(A: Array, B: Array, out: Array) -> None:
    """out = A B'."""
    for i in range(len(A)):
        for j in range(len(B)):
            total = 0.0
            for m in range(A.shape[1]):
                total += A[i, m] * B[j, m]
            out[i, j] = total


@loop
def jacobi_angle(a: float, b: float, d: float) -> tuple[float, float]:
    """The cosine and sine of the smallest rotation that makes [[a, b], [b, d]] diagonal."""
    gap = d - a
    adjacent = gap + math.copysign(math.sqrt(gap * gap + 4 * b * b), gap)
    scale = math.copysign(1.0, gap) / math.sqrt(adjacent * adjacent + 4 * b * b)
    return adjacent * scale, 2 * b * scale


@loop
def rotate_rows(A: Array, i: int, j: int, cos: float, sin: float) -> None:
    for m in range(A.shape[1]):
        A[i, m], A[j, m] = cos * A[i, m] - sin * A[j, m], sin * A[i, m] + cos * A[j, m]


@loop
def diagonalise(S: Array, Ut: Array, Vt: Array) -> float:
    """Rotate S until it is diagonal, keeping U S V' as it is. Returns the negligible size."""
    n, largest = len(S), 0.0
    for i in range(n):
        for j in range(n):
            largest = max(largest, abs(S[i, j]))
    small = max(NEGLIGIBLE * largest, 1e-100)
    for _ in range(MOST_SWEEPS):
        done = True
        for j in range(n):
            for i in range(j):
                if max(abs(S[i, j]), abs(S[j, i])) <= small:
                    continue
                done = False
                trace, skew = S[i, i] + S[j, j], S[i, j] - S[j, i]
                if abs(skew) > small / 8:
                    scale = 1 / math.sqrt(trace * trace + skew * skew)
                    rotate_rows(S, i, j, trace * scale, skew * scale)
                    rotate_rows(Ut, i, j, trace * scale, skew * scale)
                cos, sin = jacobi_angle(S[i, i], S[i, j], S[j, j])
                rotate_rows(S, i, j, cos, sin)
                for m in range(n):
                    S[m, i], S[m, j] = cos * S[m, i] - sin * S[m, j], sin * S[m, i] + cos * S[m, j]
                rotate_rows(Ut, i, j, cos, sin)
                rotate_rows(Vt, i, j, cos, sin)
        if done:
            break
    return small


@loop
def polar(C: Array, Q: Array, work: Array) -> None:
    """Q = U V' for C = U S V'. Where C is singular, the choice nearest the identity."""
    n, Ut, Vt = len(C), work[0], work[1]
    for _ in range(2):
        set_identity(Ut)
        set_identity(Vt)
        small = diagonalise(C, Ut, Vt)
        rank = 0
        for m in range(n):
            rank += abs(C[m, m]) > small
        for i in range(n):
            for j in range(n):
                Q[i, j] = 0.0
                for m in range(n):
                    Q[i, j] += Ut[m, i] * math.copysign(1.0, C[m, m]) * Vt[m, j]
        if rank == n:
            return
        core = work[2]
        row_products(Ut, Vt, core)
        for i in range(n):
            for j in range(n):
                if max(abs(C[i, i]), abs(C[j, j])) > small:
                    core[i, j] = math.copysign(i == j, C[i, i])
        multiply(core, Vt, work[3])
        for i in range(n):
            for j in range(n):
                C[i, j] = 0.0
                for m in range(n):
                    C[i, j] += Ut[m, i] * work[3, m, j]


@loop
def svt(M: Array, tau: float, out: Array, work: Array) -> None:
    """out = U max(1 - tau / sigma, 0) U' M, where M M' = U sigma^2 U'."""
    n, Ut, S, W = len(M), work[0], work[1], work[2]
    row_products(M, M, S)
    row_products(Ut, S, W)
    row_products(W, Ut, S)
    diagonalise(S, Ut, work[3])
    for i in range(n):
        for j in range(n):
            W[i, j] = 0.0
    for m in range(n):
        if S[m, m] > tau * tau:
            keep = 1 - tau / math.sqrt(S[m, m])
            for i in range(n):
                for j in range(n):
                    W[i, j] += keep * Ut[m, i] * Ut[m, j]
    for i in range(n):
        for m in range(M.shape[1]):
            out[i, m] = 0.0
        for j in range(n):
            weight = W[i, j]
            for m in range(M.shape[1]):
                out[i, m] += weight * M[j, m]


@loop
def solve_positive(S: Array, b: Array) -> None:
    """Overwrite b with S^-1 b, for a positive definite S, by Gaussian elimination."""
    n = len(S)
    for j in range(n):
        for i in range(j + 1, n):
            factor = S[i, j] / S[j, j]
            for m in range(j, n):
                S[i, m] -= factor * S[j, m]
            b[i] -= factor * b[j]
    for i in range(n - 1, -1, -1):
        for j in range(i + 1, n):
            b[i] -= S[i, j] * b[j]
        b[i] /= S[i, i]
