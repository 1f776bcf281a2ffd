"""What the exact sparse solvers share: least squares on a set of atoms that changes by one.

The set is the first n rows of `chosen`, and `factor` is the lower Cholesky factor of their Gram
matrix. Updating it costs n^2, where factoring it afresh would cost n^3.
"""

import numpy as np

from fhlib.checks import Array
from fhlib.compiled import kernel
from fhlib.kernels.small_matrices import add_rows, add_scaled, dot

# An atom lies in the span of others if they leave less than this share of its length.
DEPENDENT = 1e-7


@kernel()
def solve_lower(factor: Array, values: Array) -> None:
    """values <- factor^-1 values."""
    for i in range(len(values)):
        values[i] = (values[i] - dot(values[:i], factor[i])) / factor[i, i]


@kernel(fastmath={"contract"})
def solve_upper(factor: Array, values: Array) -> None:
    """values <- factor'^-1 values."""
    for i in range(len(values) - 1, -1, -1):
        values[i] /= factor[i, i]
        add_scaled(values, -values[i], factor[i, :i])


@kernel()
def extend(chosen: Array, factor: Array, n: int, shares: Array, rest: Array) -> bool:
    """Split the newcomer chosen[n] into shares[:n] @ chosen[:n] + rest; fill row n of factor.

    Returns whether the newcomer is independent of the set. Only then may the caller raise n.
    """
    newcomer = chosen[n]
    for i in range(n):
        factor[n, i] = dot(chosen[i], newcomer)
    solve_lower(factor, factor[n, :n])
    for i in range(n):
        shares[i] = factor[n, i]
    solve_upper(factor, shares[:n])
    for j in range(len(rest)):
        rest[j] = newcomer[j]
    add_rows(rest, -1.0, shares[:n], chosen)
    factor[n, n] = np.sqrt(dot(rest, rest))
    return n < len(rest) and factor[n, n] > DEPENDENT * np.sqrt(dot(newcomer, newcomer))


@kernel()
def close_gap(table: Array, n: int, gap: int) -> None:
    """Delete row `gap` of the first n rows."""
    for i in range(gap, n - 1):
        for j in range(table.shape[1]):
            table[i, j] = table[i + 1, j]


@kernel(fastmath={"contract"})
def remove(chosen: Array, factor: Array, n: int, leaver: int) -> None:
    """Take one atom out of a set of n. Givens rotations make the factor triangular again."""
    close_gap(chosen, n, leaver)
    close_gap(factor, n, leaver)
    for i in range(leaver, n - 1):
        length = np.sqrt(factor[i, i] ** 2 + factor[i, i + 1] ** 2)
        cos, sin = factor[i, i] / length, factor[i, i + 1] / length
        for row in range(i, n - 1):
            left, right = factor[row, i], factor[row, i + 1]
            factor[row, i], factor[row, i + 1] = cos * left + sin * right, cos * right - sin * left
