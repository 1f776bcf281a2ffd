import cvxpy as cp
import numpy as np
import pytest

from fhlib.kernels.fused_lasso import fused_lasso
from fhlib.methods.rivals.ssr import SSR


def assert_optimal(weights, atoms, target, sparsity, smoothness):
    w = cp.Variable(len(atoms))
    fit = cp.sum_squares(target - w @ atoms) / 2
    objective = fit + sparsity * cp.norm1(w) + smoothness * cp.norm1(cp.diff(w))
    optimum = cp.Problem(cp.Minimize(objective)).solve(solver=cp.CLARABEL)
    w.value = weights
    assert objective.value <= optimum * (1 + 1e-7) + 1e-12


@pytest.mark.parametrize("lambda2", [0.0, SSR().lambda2, 1e-2])
def test_weights_reach_cvxpys_optimum_on_enlarged_patches(frontal, lambda2):
    lr, degradation = frontal.train_lr[::4], frontal.degradation
    model = SSR(lambda2=lambda2).fit(lr, frontal.train_hr[::4], degradation)
    weights = model.weights(frontal.test_lr[0])
    enlarged, face = degradation.enlarge(lr), degradation.enlarge(frontal.test_lr[0])
    for row, col in [(0, 0), (11, 7), (24, 18)]:
        rows, columns = model.grid_.scaled(4).window(row, col)
        atoms, patch = enlarged[:, rows, columns].reshape(-1, 256), face[rows, columns].ravel()
        order = np.argsort(np.linalg.norm(atoms - patch, axis=1))
        peak = np.abs(atoms @ patch).max()
        assert_optimal(weights[row, col, order], atoms[order], patch, 1e-4 * peak, lambda2 * peak)


def test_the_solver_survives_ties_copies_and_black_atoms(rng):
    for _ in range(30):
        n_atoms, k = rng.integers(2, 25), rng.integers(1, 12)
        atoms = rng.integers(0, 2, (n_atoms, k)).astype(float)[rng.integers(n_atoms, size=n_atoms)]
        target, order = rng.integers(-2, 3, k).astype(float), rng.permutation(n_atoms)
        penalties = rng.choice([1e-3, 0.1, 1.0], 2)
        weights = fused_lasso(atoms.T.copy(), order, target, *penalties)
        assert_optimal(weights[order], atoms[order], target, *penalties)


def test_overwhelming_smoothness_makes_all_weights_equal(pose):
    model = SSR(lambda2=1e3).fit(pose.train_lr[:20], pose.train_hr[:20], pose.degradation)
    weights = model.weights(pose.test_lr[0])
    assert weights.min() > 0
    assert np.ptp(weights, axis=-1).max() < 1e-12
