"""Gao's Algorithm 1: ADMM for one patch, a function for each step."""

from typing import NamedTuple

import numpy as np

from fhlib.checks import Array
from fhlib.methods.small_matrices import (
    loop,
    multiply,
    polar,
    row_products,
    set_identity,
    solve_positive,
    svt,
)

LARGEST_MU = 1e30


class Settings(NamedTuple):
    lam: float
    eta: float
    mu: float
    rho: float
    tol: float
    max_iter: int
    free_Q: bool


class State(NamedTuple):
    y: Array
    H: Array
    d2: Array
    h2: Array
    x: Array
    Q: Array
    E: Array
    T: Array
    Z1: Array
    Z2: Array
    aligned: Array
    fit: Array
    P: Array
    C: Array
    M: Array
    S: Array
    w: Array
    g: Array
    c: Array
    work_Q: Array
    work_E: Array
    work_T: Array


def new_state(p: int, n: int) -> State:
    k = p * p
    pp, kn = (p, p), (k, n)
    shapes = [pp, kn, n, n, n, pp, pp, kn, pp, kn, pp, pp, pp, pp, kn, (k, k), k, n, n]
    shapes += [(4, p, p), (4, p, p), (4, k, k)]
    return State(*(np.zeros(shape) for shape in shapes))


@loop
def start(s: State, y: Array, H: Array) -> None:
    p = len(y)
    for n in range(len(s.x)):
        s.x[n] = s.d2[n] = s.h2[n] = 0.0
    for i in range(p):
        for j in range(p):
            s.y[i, j] = s.aligned[i, j] = y[i, j]
            s.E[i, j] = s.Z1[i, j] = s.fit[i, j] = 0.0
            k = i * p + j
            for n in range(len(s.x)):
                s.H[k, n] = H[k, n]
                s.Z2[k, n] = 0.0
                s.d2[n] += (H[k, n] - y[i, j]) ** 2
                s.h2[n] += H[k, n] ** 2
    set_identity(s.work_E[0])
    set_identity(s.work_T[0])
    set_identity(s.Q)


@loop
def iterate(s: State, settings: Settings, mu: float) -> tuple[float, float, float]:
    p, N = len(s.y), len(s.x)
    if settings.free_Q:
        for i in range(p):
            for j in range(p):
                s.C[i, j] = 0.0
                for m in range(p):
                    s.C[i, j] += s.y[m, i] * (s.fit[m, j] + s.E[m, j] - s.Z1[m, j] / mu)
        polar(s.C, s.Q, s.work_Q)
        multiply(s.y, s.Q, s.aligned)
    for i in range(p):
        for j in range(p):
            s.P[i, j] = s.aligned[i, j] - s.fit[i, j] + s.Z1[i, j] / mu
    svt(s.P, 1 / mu, s.E, s.work_E)
    for k in range(p * p):
        for n in range(N):
            s.M[k, n] = s.H[k, n] * s.x[n] + s.Z2[k, n] / mu
    svt(s.M, settings.lam / mu, s.T, s.work_T)
    for n in range(N):
        g = s.h2[n] + 2 * settings.eta / mu * s.d2[n]
        s.g[n] = 1 / g if g > 1e-100 else 0.0
        s.c[n] = 0.0
    for k in range(p * p):
        for n in range(N):
            s.M[k, n] = s.H[k, n] * s.g[n]
            s.c[n] += s.M[k, n] * (s.T[k, n] - s.Z2[k, n] / mu)
    row_products(s.M, s.H, s.S)
    for i in range(p):
        for j in range(p):
            k = i * p + j
            s.S[k, k] += 1
            total = s.P[i, j] = s.aligned[i, j] - s.E[i, j] + s.Z1[i, j] / mu
            for n in range(N):
                total -= s.H[k, n] * s.c[n]
            s.w[k] = total
    solve_positive(s.S, s.w)
    for k in range(p * p):
        for n in range(N):
            s.c[n] += s.M[k, n] * s.w[k]
    dual = 0.0
    for n in range(N):
        dual += s.h2[n] * (s.c[n] - s.x[n]) ** 2
        s.x[n] = s.c[n]
    first = second = 0.0
    for i in range(p):
        for j in range(p):
            k = i * p + j
            dual += (s.P[i, j] - s.w[k] - s.fit[i, j]) ** 2
            s.fit[i, j] = s.P[i, j] - s.w[k]
            gap = s.aligned[i, j] - s.fit[i, j] - s.E[i, j]
            s.Z1[i, j] += mu * gap
            first = max(first, abs(gap))
            for n in range(N):
                gap = s.H[k, n] * s.x[n] - s.T[k, n]
                s.Z2[k, n] += mu * gap
                second = max(second, abs(gap))
    return first, second, mu * dual**0.5


@loop
def solve(s: State, settings: Settings, ys: Array, Hs: Array, xs: Array, ends: Array) -> None:
    for patch in range(len(ys)):
        start(s, ys[patch], Hs[patch])
        mu = settings.mu
        for _ in range(settings.max_iter):
            ends[patch, 0], ends[patch, 1], ends[patch, 2] = iterate(s, settings, mu)
            if max(ends[patch, 0], ends[patch, 1]) <= settings.tol:
                break
            mu = min(mu * settings.rho, LARGEST_MU)
        for n in range(len(s.x)):
            xs[patch, n] = s.x[n]
