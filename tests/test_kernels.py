"""The tuned primitives, against the plain public functions and NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fhlib
from fhlib.kernels import admm
from fhlib.kernels.selection import smallest
from tests.oracles import n2sopr as oracle

SIZES = [1, 2, 3, 4, 5, 9, 16]


def orthogonal(rng, n):
    return np.linalg.qr(rng.normal(size=(n, n)))[0].copy()


def polar(C):
    return admm.procrustes(np.eye(C.shape[1]) + 0 * C, C)


@pytest.mark.parametrize("n", SIZES)
def test_svt_equals_the_plain_one(rng, n):
    spectra = [rng.random(n), np.ones(n), np.zeros(n), np.logspace(0, -12, n), np.arange(n) % 2]
    wide = [orthogonal(rng, n) * sigma @ orthogonal(rng, 40)[:n] for sigma in spectra * 2]
    square = [np.ones((n, n)), np.diag(rng.random(n)), np.eye(n, k=1)]
    for M in map(np.array, (wide, square, rng.normal(size=(17, n, 2)))):
        for tau in (0.0, 1e-9, 1e-3, 0.3, 1.0, 50.0):
            # Squaring M hides singular values under 1e-8 of the largest.
            assert_allclose(admm.svt(M, tau), fhlib.svt(M, tau), atol=1e-9 if tau > 1e-4 else 1e-7)


@pytest.mark.parametrize("n", SIZES)
def test_procrustes_equals_the_plain_one_at_any_scale(rng, n):
    X, B = rng.normal(size=(2, 11, n, n)) * np.logspace(-20, 20, 11)[:, None, None]
    assert_allclose(admm.procrustes(X, B), fhlib.procrustes(X, B), atol=1e-8)


def test_a_matrix_does_not_depend_on_the_others_in_its_stack(rng):
    M = rng.normal(size=(11, 5, 5))
    M[2], M[3], M[4, 1:] = 0, 1, 0
    for operation in (polar, lambda stack: admm.svt(stack, 0.5)):
        assert_array_equal(operation(M), [operation(each[None])[0] for each in M])


@pytest.mark.parametrize("n", [2, 3, 5])
def test_procrustes_breaks_ties_toward_the_identity(rng, n):
    C = np.array([rng.normal(size=(n, rank)) @ rng.normal(size=(rank, n)) for rank in range(n)])
    assert_allclose(polar(C), [oracle.polar(each) for each in C], atol=1e-9)
    assert_allclose(polar(np.ones((1, n, n)))[0], np.eye(n), atol=1e-12)


@pytest.mark.parametrize("n", [2, 3, 4])
def test_procrustes_is_optimal_and_orthogonal_when_even_that_ties(n):
    C = np.eye(n * n).reshape(-1, n, n)
    Q = polar(C)
    assert_allclose(Q.mT @ Q - np.eye(n), 0, atol=1e-12)
    assert_allclose(Q[C == 1], 1)


@pytest.mark.parametrize(("p", "N"), [(1, 1), (2, 37), (3, 4), (4, 19)])
def test_the_update_of_x_solves_equation_21(rng, p, N):
    (H, T, Z2), b, d = rng.random((3, 9, p * p, N)), rng.random((9, p, p)), rng.random((9, N))
    x, fit = admm.update_x(H, b, T, Z2, d, 0.3, 2.0)
    matrix = H.mT @ H + np.eye(N) * (np.sum(H**2, axis=1) + 0.3 * d**2)[:, None]
    right = H.mT @ b.reshape(9, -1, 1) + np.sum(H * (T - Z2 / 2), axis=1)[..., None]
    assert_allclose(x, np.linalg.solve(matrix, right)[..., 0], atol=1e-10)
    assert_allclose(fit, (H @ x[..., None]).reshape(b.shape), atol=1e-10)


@pytest.mark.parametrize("k", [1, 7, 499, 500])
@pytest.mark.parametrize("levels", [1, 5, 10_000])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_smallest_equals_a_stable_sort_even_with_ties(rng, k, levels, dtype):
    values = (rng.integers(0, levels, 500) / levels - 0.3).astype(dtype)
    expected = np.sort(np.argsort(values, kind="stable")[:k])
    assert_array_equal(smallest(values, k, 0.0), expected)
    if dtype is np.float64:
        assert_array_equal(smallest(values + rng.normal(0, 1e-16, 500), k, 1e-11), expected)
