"""The loop of Gao's Algorithm 1, and the memory that its steps work in."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fhlib.checks import Array
from fhlib.kernels.small_matrices import (
    add_scaled,
    clear,
    compiled,
    inlined,
    multiply,
    set_identity,
)
from fhlib.methods.n2sopr_steps import (
    keep_sign,
    leftover_force,
    update_E,
    update_multipliers,
    update_Q,
    update_T,
    update_x,
)
from fhlib.threads import map_threads, thread_count

SIDES = ("none", "right", "left")
NONE, RIGHT = SIDES.index("none"), SIDES.index("right")
LARGEST_MU = 1e12  # any larger, and it would only multiply rounding errors into Z1 and Z2
LANES = 4  # floats in a SIMD register


class Settings(NamedTuple):
    lam: float
    eta: float
    mu: float
    rho: float
    tol: float
    max_iter: int
    side: int  # an index into SIDES


class Solution(NamedTuple):
    """How each patch ended."""

    x: Array
    iterations: NDArray[np.int64]
    converged: NDArray[np.bool_]
    pull: Array  # the force left on x to grow: see `leftover_force`


def solve(ys: Array, Hs: Array, settings: Settings, log: NDArray | None = None) -> Solution:
    """Algorithm 1 on patches ys (count, p, p), each with its own H in Hs (count, p p, N)."""
    ys, Hs = (np.require(a, float, ["C", "W"]) for a in (ys, Hs))  # or Numba would compile again
    count, p, N = len(ys), ys.shape[1], Hs.shape[2]
    out = Solution(
        np.empty((count, N)), np.empty(count, np.int64), np.empty(count, bool), np.empty(count)
    )
    rows = np.zeros((0, 0)) if log is None else log.view(np.float64).reshape(len(log), -1)
    threads = min(thread_count(), count)

    def solve_share(first: int) -> None:
        memory = _allocate(_variables(p, N)), _allocate(_scratch(p, N))
        _run(np.arange(first, count, threads), ys, Hs, settings, *memory, out, rows)

    map_threads(solve_share, range(threads))
    return out


def record(y: Array, H: Array, settings: Settings) -> tuple[Solution, NDArray]:
    """Solve one patch twice: to count its iterations, and to keep the variables of each."""
    iterations = solve(y[None], H[None], settings).iterations[0]
    log = np.zeros(iterations, _variables(len(y), H.shape[1]))
    return solve(y[None], H[None], settings, log), log


@compiled
def _run(
    patches: NDArray[np.intp], ys: Array, Hs: Array, settings: Settings,
    variables: tuple[Array, ...], scratch: tuple[Array, ...], out: Solution, log: Array,
) -> None:  # fmt: skip
    """Each patch stops at its own iteration, so its answer does not depend on the others."""
    memory, x, step, T, Z2, aligned, fit, Q, E, Z1, penalty, dual = variables
    _, H, M, h2, d2, inverse_g, Ut, small, large = scratch
    lam, eta, first_mu, rho, tol, max_iter, side = settings
    for patch in patches:
        y, mu = ys[patch], first_mu
        _load(y, Hs[patch], H, h2, d2)
        clear(memory)
        set_identity(Q)
        set_identity(Ut)
        multiply(y, Q, aligned)
        for iteration in range(max_iter):
            clear(step)
            add_scaled(step, -1.0, x)  # the new x is added below

            if side != NONE:
                update_Q(y, fit, E, Z1, mu, side == RIGHT, Q, aligned, Ut, small)
            update_E(aligned, fit, Z1, mu, E, small)
            update_T(H, x, Z2, mu, lam, T, M, large)
            update_x(H, h2, d2, aligned, E, T, Z1, Z2, mu, eta, x, fit, inverse_g, M, large)
            converged = update_multipliers(H, x, aligned, fit, E, T, mu, tol, Z1, Z2)
            keep_sign(y, aligned, memory)

            if converged or iteration + 1 == max_iter or len(log):
                add_scaled(step, 1.0, x)
                penalty[0] = mu
                dual[0], out.pull[patch] = leftover_force(H, h2, x, step, mu)
            if len(log):
                add_scaled(log[iteration], 1.0, memory)
            if converged:
                break
            mu = min(mu * rho, LARGEST_MU)
        out.iterations[patch], out.converged[patch] = iteration + 1, converged
        for n in range(Hs.shape[2]):
            out.x[patch, n] = x[n]


@inlined
def _load(y: Array, source: Array, H: Array, h2: Array, d2: Array) -> None:
    """Copy the training patches into H, and measure their squared lengths and distances from y."""
    clear(h2)
    clear(d2)
    for k in range(len(H)):
        pixel = y[k // len(y), k % len(y)]
        for n in range(source.shape[1]):
            H[k, n] = source[k, n]
            h2[n] += H[k, n] ** 2
            d2[n] += (H[k, n] - pixel) ** 2


def _variables(p: int, N: int) -> np.dtype:
    n = _padded(N)
    return np.dtype(
        [(name, float, (n,)) for name in ("x", "step")]
        + [(name, float, (p * p, n)) for name in ("T", "Z2")]
        + [(name, float, (p, p)) for name in ("aligned", "fit", "Q", "E", "Z1")]
        + [(name, float, (1,)) for name in ("mu", "dual_residual")]
    )


def _scratch(p: int, N: int) -> np.dtype:
    k, n = p * p, _padded(N)
    return np.dtype(
        [(name, float, (k, n)) for name in ("H", "M")]
        + [(name, float, (n,)) for name in ("h2", "d2", "inverse_g")]
        + [("Ut", float, (p, p)), ("small", float, (5, p, p)), ("large", float, (4, k, k))]
    )


def _padded(N: int) -> int:
    """Black patches, whose weight is 0, fill the last SIMD register."""
    return LANES * math.ceil(N / LANES)


def _allocate(layout: np.dtype) -> tuple[Array, ...]:
    """One block of zeros that starts on a SIMD boundary, then a view of each field in it."""
    size = layout.itemsize // 8
    spare = np.zeros(size + LANES)
    memory = spare[-(spare.ctypes.data // 8) % LANES :][:size]
    return memory, *(memory.view(layout)[name][0] for name in layout.names or ())
