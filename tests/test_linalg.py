import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import orthogonal_procrustes
from scipy.stats import ortho_group

import fhlib

SHAPES = [(3, 3), (7, 4), (4, 7), (1, 5), (5, 1)]


@pytest.mark.parametrize("shape", SHAPES)
def test_procrustes_fits_as_well_as_scipy_on_both_sides(shape, rng):
    X, B = rng.normal(size=(2, *shape))
    right, left = fhlib.procrustes(X, B), fhlib.procrustes(X, B, side="left")
    assert_allclose(right.T @ right, np.eye(shape[1]), atol=1e-12)
    assert_allclose(left.T @ left, np.eye(shape[0]), atol=1e-12)
    assert_allclose(X @ right, X @ orthogonal_procrustes(X, B)[0], atol=1e-10)
    assert_allclose((left @ X).T, X.T @ orthogonal_procrustes(X.T, B.T)[0], atol=1e-10)


def test_procrustes_recovers_a_planted_matrix(rng):
    for Q in ortho_group.rvs(4, size=10, random_state=rng):
        X = rng.normal(size=(4, 4))
        assert_allclose(fhlib.procrustes(X, X @ Q), Q, atol=1e-8)
        assert_allclose(fhlib.procrustes(X, Q @ X, side="left"), Q, atol=1e-8)


@pytest.mark.parametrize("shape", SHAPES)
def test_svt_is_the_proximal_map_of_the_nuclear_norm(shape, rng):
    M, X = rng.normal(size=shape), cp.Variable(shape)
    objective = 0.8 * cp.normNuc(X) + cp.sum_squares(X - M) / 2
    cp.Problem(cp.Minimize(objective)).solve(solver=cp.CLARABEL)
    assert_allclose(fhlib.svt(M, 0.8), X.value, atol=1e-3)
    assert_allclose(fhlib.svt(M, 0), M, atol=1e-12)


@pytest.mark.parametrize("n_atoms", [1, 5, 9, 30])
def test_sum_to_one_weights_minimise_their_objective(n_atoms, rng):
    atoms, target, w = rng.random((n_atoms, 9)), rng.random(9), cp.Variable(n_atoms)
    d = np.linalg.norm(atoms - target, axis=1)
    penalty = 0.3 * cp.sum_squares(cp.multiply(d, w)) + 1e-3 * (d @ d) * cp.sum_squares(w)
    fit = cp.sum_squares(target - w @ atoms)
    cp.Problem(cp.Minimize(fit + penalty), [cp.sum(w) == 1]).solve(solver=cp.CLARABEL)
    assert_allclose(fhlib.sum_to_one_weights(atoms, target, 0.3, 1e-3), w.value, atol=1e-6)


def test_identical_atoms_share_the_weight():
    assert_allclose(fhlib.sum_to_one_weights(np.ones((20, 9)), np.ones(9)), 0.05)


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: fhlib.svt(np.eye(2), -1), "at least 0"),
        (lambda: fhlib.svt(np.ones(3), 1), "2-D"),
        (lambda: fhlib.svt([[np.nan]], 1), "NaN"),
        (lambda: fhlib.procrustes(np.eye(2), np.eye(3)), "same shape"),
        (lambda: fhlib.procrustes(np.eye(2), np.eye(2), side="up"), "'right', 'left'"),
    ],
)
def test_bad_arguments_get_advice(call, advice):
    with pytest.raises(ValueError, match=advice):
        call()


def test_stacks_give_each_matrixs_own_answer(rng):
    X, B = rng.normal(size=(2, 4, 5, 3))
    assert_allclose(fhlib.svt(X, 1), [fhlib.svt(M, 1) for M in X])
    for side in ("right", "left"):
        each = [fhlib.procrustes(*pair, side) for pair in zip(X, B, strict=True)]
        assert_allclose(fhlib.procrustes(X, B, side), each)
