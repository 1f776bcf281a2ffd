"""Compiled twins of `fhlib.svt` and `fhlib.procrustes`. The tests hold them equal.

They are the textbook algorithms of Householder, QL and Jacobi, cut down to what each job needs.
`work` is scratch space: a stack of four square matrices with as many rows as the input.
"""

import math

from fhlib.checks import Array
from fhlib.kernels.small_matrices import (
    TINY,
    add_scaled,
    clear,
    compiled,
    dot,
    gram,
    inlined,
    multiply,
    rotate_rows,
    set_identity,
    transpose,
)

NEGLIGIBLE = 1e-13  # a ratio that rounding alone can give
MOST_SWEEPS = 30  # two or three are usual


@compiled
def svt(M: Array, tau: float, out: Array, work: Array) -> None:
    """out = U max(1 - tau / sigma, 0) U' M, where M M' = U sigma^2 U'. V is never needed."""
    S, Ut, squares, beside = work[0], work[1], work[2, 0], work[3, 0]
    gram(M, M, S)
    tridiagonalise(S, Ut, squares, beside)
    diagonalise(squares, beside, Ut, tau * tau)
    for m in range(len(M)):
        keep = 1 - tau / math.sqrt(squares[m]) if squares[m] > tau * tau else 0.0
        for i in range(len(M)):
            S[i, m] = keep * Ut[m, i]
    multiply(S, Ut, work[2])
    multiply(work[2], M, out)


@inlined
def tridiagonalise(S: Array, Ut: Array, v: Array, w: Array) -> None:
    """Reflect a symmetric S, last row first, until Ut S Ut' has diagonal v and w below it."""
    set_identity(Ut)
    for i in range(len(S) - 1, 1, -1):
        squared = 0.0
        for j in range(i):
            v[j] = S[i, j]
            squared += v[j] * v[j]
        if squared < TINY:
            continue
        length = math.copysign(math.sqrt(squared), v[i - 1])
        scale = 1 / (squared + length * v[i - 1])
        v[i - 1] += length  # the reflection is R = I - scale v v'
        S[i, i - 1] = -length
        for j in range(i):
            w[j] = scale * dot(v[:i], S[j])
        add_scaled(w, -scale / 2 * dot(v[:i], w), v[:i])
        for j in range(i):  # R S R = S - v w' - w v'
            vj, wj = v[j], w[j]
            for m in range(i):
                S[j, m] -= vj * w[m] + wj * v[m]
        clear(w)
        for j in range(i):
            add_scaled(w, scale * v[j], Ut[j])
        for j in range(i):  # R Ut = Ut - v w'
            add_scaled(Ut[j], -v[j], w)
    for i in range(len(S)):
        v[i], w[i] = S[i, i], S[i + 1, i] if i + 1 < len(S) else 0.0


@inlined
def diagonalise(d: Array, e: Array, Ut: Array, floor: float) -> None:
    """Shifted QL steps on the diagonal d and subdiagonal e, rotating the rows of Ut too.

    In the end, the entries of d above `floor` are the eigenvalues above it.
    """
    small = max(1e-9 * floor, TINY)
    for i in range(len(d)):
        small = max(small, 1e-16 * d[i])
    first = 0
    for _ in range(MOST_SWEEPS * len(d)):
        if first == len(d):
            break
        last, bound = first, d[first] + abs(e[first])  # Gershgorin's bound on the next block
        while abs(e[last]) > small:
            last += 1
            bound = max(bound, d[last] + abs(e[last - 1]) + abs(e[last]))
        if last == first or bound <= floor:
            first = last + 1
            continue
        half = (d[first + 1] - d[first]) / 2  # Wilkinson's shift
        shift = d[first] + half - math.copysign(math.sqrt(half * half + e[first] ** 2), half)
        pivot, cos, sin = d[last] - shift, 1.0, 0.0
        for i in range(last, first, -1):
            above, following = e[i - 1], d[i - 1] - shift
            left, kept = cos * above, cos * pivot
            length = math.sqrt(pivot * pivot + above * above)
            e[i] = sin * length
            cos, sin = pivot / length, above / length
            pivot = cos * following - sin * left
            d[i] = shift + kept + sin * (cos * left + sin * following)
            rotate_rows(Ut, i, i - 1, cos, sin)
        d[first], e[first] = shift + cos * pivot, sin * pivot


@compiled
def polar(C: Array, Ut: Array, out: Array, work: Array) -> None:
    """out = U V', where C = U S V'. Pass any orthogonal Ut: the last call's is the fastest start.

    Where C is singular many answers tie, and this is the one nearest the identity.
    """
    n, Vt, guess = len(C), work[0], work[1]
    multiply(Ut, C, Vt)
    for attempt in range(n + 2):
        if orthonormalise(Vt, Ut) == n:
            break
        # A missing row of V' starts as that row of U' (failing that, as each axis in turn),
        # less its parts along the rows that are known.
        for i in range(n):
            missing = dot(Vt[i], Vt[i]) == 0
            for m in range(n):
                guess[i, m] = missing * (m == attempt - 1 if attempt else Ut[i, m])
            for j in range(n):
                add_scaled(guess[i], -dot(guess[i], Vt[j]), Vt[j])
        for i in range(n):
            add_scaled(Vt[i], 1.0, guess[i])
    transpose(Ut, work[1])
    multiply(work[1], Vt, out)


@inlined
def orthonormalise(B: Array, Ut: Array) -> int:
    """Rotate pairs of rows, of B and Ut alike, until B's are orthogonal. Returns B's rank.

    Each row of B then gets length 1, or 0 if it was negligible.
    """
    n, small = len(B), TINY
    for i in range(n):
        small += NEGLIGIBLE**2 * dot(B[i], B[i])
    for _ in range(MOST_SWEEPS):
        done = True
        for j in range(n):
            for i in range(j):
                a, b, d = dot(B[i], B[i]), dot(B[i], B[j]), dot(B[j], B[j])
                if b * b > NEGLIGIBLE**2 * a * d and min(a, d) > small:
                    done = False
                    adjacent = a - d + math.copysign(math.sqrt((a - d) ** 2 + 4 * b * b), a - d)
                    length = math.sqrt(adjacent * adjacent + 4 * b * b)
                    rotate_rows(B, i, j, adjacent / length, 2 * b / length)
                    rotate_rows(Ut, i, j, adjacent / length, 2 * b / length)
        if done:
            break
    rank = 0
    for i in range(n):
        squared = dot(B[i], B[i])
        rank += squared > small
        scale = 1 / math.sqrt(squared) if squared > small else 0.0
        for m in range(n):
            B[i, m] *= scale
    return rank
