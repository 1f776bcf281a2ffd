"""The decompositions behind thresholding and Procrustes, on eight small matrices at once.

They are the textbook algorithms of Householder, QL and Jacobi, cut down to what each job needs.
Every entry is `Lanes`. A lane that is done stays as it is, so it does not depend on the others.
"""

import math

from fhlib.kernels.lanes import Lanes, anywhere, maximum, where
from fhlib.kernels.small_matrices import (
    TINY,
    add_rows,
    add_scaled,
    clear,
    compiled,
    dot,
    inlined,
    rotate_rows,
    set_identity,
)

NEGLIGIBLE = 1e-13  # a ratio that rounding alone can give
MOST_SWEEPS = 30  # two or three are usual


@compiled
def shrinker(S: Lanes, tau: float, Ut: Lanes, squares: Lanes, beside: Lanes) -> None:
    """Replace S = M M' = U sigma^2 U' by U max(1 - tau / sigma, 0) U', which takes M to svt(M)."""
    tridiagonalise(S, Ut, squares, beside)
    diagonalise(squares, beside, Ut, tau * tau)
    for m in range(len(S)):
        squares[m] = where(squares[m] > tau * tau, 1 - tau / math.sqrt(squares[m]), 0)
    for i in range(len(S)):
        clear(S[i])
        for m in range(len(S)):
            add_scaled(S[i], squares[m] * Ut[m, i], Ut[m])


@inlined
def tridiagonalise(S: Lanes, Ut: Lanes, v: Lanes, w: Lanes) -> None:
    """Reflect a symmetric S, last row first, until Ut S Ut' has diagonal v and w below it."""
    set_identity(Ut)
    for i in range(len(S) - 1, 1, -1):
        for j in range(i):
            v[j] = S[i, j]
        squared = dot(v[:i], v)
        length = math.copysign(math.sqrt(squared), v[i - 1])
        scale = where(squared > TINY, 1 / (squared + length * v[i - 1]), 0)
        v[i - 1] += length  # the reflection is R = I - scale v v'
        S[i, i - 1] = -length
        for j in range(i):
            w[j] = scale * dot(v[:i], S[j])
        add_scaled(w, -0.5 * scale * dot(v[:i], w), v[:i])
        for j in range(i):  # R S R = S - v w' - w v'
            vj, wj = v[j], w[j]
            for m in range(i):
                S[j, m] -= vj * w[m] + wj * v[m]
        clear(w)
        add_rows(w, scale, v[:i], Ut)
        for j in range(i):  # R Ut = Ut - v w'
            add_scaled(Ut[j], -v[j], w)
    for i in range(len(S)):
        v[i], w[i] = S[i, i], S[min(i + 1, len(S) - 1), i]


@inlined
def diagonalise(d: Lanes, e: Lanes, Ut: Lanes, floor: float) -> None:
    """Shifted QL steps on the diagonal d and subdiagonal e, rotating the rows of Ut too.

    In the end d holds the eigenvalues, as precisely as a comparison with `floor` calls for.
    """
    small, last = max(1e-9 * floor, TINY), len(d) - 1
    for i in range(len(d)):
        small = maximum(small, 1e-16 * d[i])
    for first in range(last):
        for _ in range(MOST_SWEEPS):
            busy = abs(e[first]) > small
            if not anywhere(busy):
                break
            half = 0.5 * (d[first + 1] - d[first])  # Wilkinson's shift
            root = math.sqrt(half * half + e[first] * e[first])
            shift = d[first] + half - math.copysign(root, half)
            pivot, cos, sin = d[last] - shift, 1.0, 0.0
            for i in range(last, first, -1):
                above, following = e[i - 1], d[i - 1] - shift
                left, kept = cos * above, cos * pivot
                squared = pivot * pivot + above * above
                length, turns = math.sqrt(squared), busy * (squared > TINY * TINY)
                e[i] = where(busy, sin * length, e[i])
                cos, sin = where(turns, pivot / length, 1), where(turns, above / length, 0)
                pivot = cos * following - sin * left
                d[i] = where(busy, shift + kept + sin * (cos * left + sin * following), d[i])
                rotate_rows(Ut, i, i - 1, cos, sin)
            d[first] = where(busy, shift + cos * pivot, d[first])
            e[first] = where(busy, sin * pivot, e[first])


@compiled
def polar(Vt: Lanes, out: Lanes, Ut: Lanes, guess: Lanes) -> None:
    """out = U V', where `Vt` comes in as C = U S V'.

    Where C is singular many answers tie, and this is the one nearest the identity.
    """
    n, busy = len(Vt), True
    set_identity(Ut)
    for attempt in range(n + 2):
        busy = orthonormalise(Vt, Ut, busy)
        if not anywhere(busy):
            break
        # A missing row of V' starts as that row of U' (failing that, as each axis in turn),
        # less its parts along the rows that are known.
        for i in range(n):
            missing = where(dot(Vt[i], Vt[i]) > TINY, 0, 1)
            for m in range(n):
                guess[i, m] = missing * (m == attempt - 1 if attempt else Ut[i, m])
            for j in range(n):
                add_scaled(guess[i], -dot(guess[i], Vt[j]), Vt[j])
        for i in range(n):
            add_scaled(Vt[i], 1.0, guess[i])
    for i in range(n):
        clear(out[i])
        add_rows(out[i], 1.0, Ut[:, i], Vt)


@inlined
def orthonormalise(B: Lanes, Ut: Lanes, busy: Lanes) -> Lanes:
    """Rotate pairs of rows, of B and Ut alike, until B's are orthogonal, in the `busy` lanes.

    Each row of B then gets length 1, or 0 if it was negligible. Returns whether one was.
    """
    n, small, is_singular = len(B), TINY, False
    for i in range(n):
        small += NEGLIGIBLE**2 * dot(B[i], B[i])
    for _ in range(MOST_SWEEPS):
        done = True
        for j in range(n):
            for i in range(j):
                a, b, d = dot(B[i], B[i]), dot(B[i], B[j]), dot(B[j], B[j])
                turns = busy * (b * b > NEGLIGIBLE**2 * a * d) * (a > small) * (d > small)
                if anywhere(turns):
                    done, gap = False, a - d
                    adjacent = gap + math.copysign(math.sqrt(gap * gap + 4 * b * b), gap)
                    length = math.sqrt(adjacent * adjacent + 4 * b * b)
                    cos, sin = where(turns, adjacent / length, 1), where(turns, 2 * b / length, 0)
                    rotate_rows(B, i, j, cos, sin)
                    rotate_rows(Ut, i, j, cos, sin)
        if done:
            break
    for i in range(n):
        squared = dot(B[i], B[i])
        is_singular = where(squared > small, is_singular, busy)
        scale = where(busy, where(squared > small, 1 / math.sqrt(squared), 0), 1)
        for m in range(n):
            B[i, m] *= scale
    return is_singular
