import numpy as np
import pytest

import fhlib
from fhlib.kernels import small_matrices, small_svd
from tests.oracles import n2sopr as oracle

SIZES = [1, 2, 3, 4, 5, 9, 16]


def orthogonal(rng, n):
    return np.linalg.qr(rng.normal(size=(n, n)))[0].copy()


def svt(M, tau):
    out = np.full(M.shape, np.nan)
    small_svd.svt(M, tau, out, np.full((4, len(M), len(M)), np.nan))
    return out


def polar(C, start):
    out = np.full(C.shape, np.nan)
    small_svd.polar(C.copy(), start, out, np.full((4, *C.shape), np.nan))
    return out


@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize("columns", [1, 3, 37])
def test_products_equal_numpys(rng, n, columns):
    A, B = rng.normal(size=(n, n)), rng.normal(size=(n, columns))
    weighted = B * rng.random(columns)
    product, gram = np.full(B.shape, np.nan), np.full(A.shape, np.nan)
    small_matrices.multiply(A, B, product)
    small_matrices.gram(weighted, B, gram)
    np.testing.assert_allclose(product, A @ B, atol=1e-13)
    np.testing.assert_allclose(gram, weighted @ B.T, atol=1e-13)


@pytest.mark.parametrize("n", SIZES)
def test_solve_equals_numpys(rng, n):
    B, b = rng.normal(size=(n, n)), rng.normal(size=n)
    S = np.eye(n) + B @ B.T
    expected = np.linalg.solve(S, b)
    small_matrices.solve_positive(S, b)
    np.testing.assert_allclose(b, expected, atol=1e-12)


@pytest.mark.parametrize("n", SIZES)
def test_svt_equals_the_plain_one(rng, n):
    spectra = [rng.random(n), np.ones(n), np.zeros(n), np.logspace(0, -12, n), np.arange(n) % 2]
    wide = [orthogonal(rng, n) * sigma @ orthogonal(rng, 40)[:n] for sigma in spectra]
    for M in [*wide, rng.normal(size=(n, 2)), np.ones((n, 5)), np.diag(rng.random(n))]:
        for tau in (0.0, 1e-9, 1e-3, 0.3, 1.0, 50.0):
            # Squaring M hides singular values under 1e-8 of the largest.
            np.testing.assert_allclose(
                svt(M, tau), fhlib.svt(M, tau), atol=1e-9 if tau > 1e-4 else 1e-7
            )


@pytest.mark.parametrize("n", SIZES)
def test_polar_equals_procrustes_from_any_start(rng, n):
    start = np.eye(n)
    for scale in (1.0, 1e-20, 1e20, 1.0):
        X, B = scale * rng.normal(size=(2, n + 2, n))
        np.testing.assert_allclose(polar(X.T @ B, start), fhlib.procrustes(X, B), atol=1e-9)


@pytest.mark.parametrize("n", [2, 3, 5])
def test_polar_breaks_ties_toward_the_identity(rng, n):
    for rank in range(n):
        C = rng.normal(size=(n, rank)) @ rng.normal(size=(rank, n))
        for start in (np.eye(n), orthogonal(rng, n)):
            np.testing.assert_allclose(polar(C, start), oracle.polar(C), atol=1e-9)
    np.testing.assert_allclose(polar(np.ones((n, n)), np.eye(n)), np.eye(n), atol=1e-12)


def test_polar_is_optimal_and_orthogonal_when_even_that_ties():
    for n in (2, 3, 4):
        for row, col in np.ndindex(n, n):
            C = np.zeros((n, n))
            C[row, col] = 1.0
            Q = polar(C, np.eye(n))
            np.testing.assert_allclose(Q.T @ Q, np.eye(n), atol=1e-12)
            assert Q[row, col] == pytest.approx(1)
