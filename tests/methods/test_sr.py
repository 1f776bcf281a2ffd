import cvxpy as cp
import numpy as np
import pytest

from fhlib.methods.rivals.sr import SR, basis_pursuit


def least_l1_norm(atoms, target, eps):
    w = cp.Variable(len(atoms))
    problem = cp.Problem(cp.Minimize(cp.norm1(w)), [cp.norm2(target - w @ atoms) <= np.sqrt(eps)])
    return problem.solve(solver=cp.CLARABEL)


def assert_optimal(weights, atoms, target, eps):
    assert np.sum((target - weights @ atoms) ** 2) <= eps * (1 + 1e-6) + 1e-14
    assert np.abs(weights).sum() == pytest.approx(least_l1_norm(atoms, target, eps), rel=1e-5)


@pytest.mark.parametrize("eps", [0.0, 1e-4, 1e-2])
def test_weights_on_real_faces_reach_cvxpys_optimum(pose, eps):
    model = SR(eps=eps).fit(pose.train_lr, pose.train_hr)
    weights = model.weights(pose.test_lr[0])
    for row, col in [(0, 0), (2, 3), (9, 5)]:
        atoms = model.training_patches(row, col)[0].reshape(-1, 9)
        patch = pose.test_lr[0][model.grid_.window(row, col)].ravel()
        assert_optimal(weights[row, col], atoms, patch, eps)
    assert np.count_nonzero(weights, axis=-1).max() <= 9


def test_tall_problems_and_stacks_of_targets_reach_cvxpys_optimum(rng):
    atoms = rng.random((30, 100))
    targets = rng.normal(size=(3, 30)) @ atoms + rng.normal(0, 0.05, (3, 100))
    for weights, target in zip(basis_pursuit(atoms, targets, 2.0), targets, strict=True):
        assert_optimal(weights, atoms, target, 2.0)
        np.testing.assert_allclose(basis_pursuit(atoms, target, 2.0), weights, atol=1e-9)


def test_ties_copies_and_black_atoms_do_not_derail_the_path(rng):
    for _ in range(30):
        atoms = rng.integers(0, 2, (20, 6)).astype(float)
        atoms = np.vstack([atoms, atoms[:5], np.zeros((1, 6))])
        target = atoms[:3].sum(axis=0)
        assert_optimal(basis_pursuit(atoms, target, 1e-3), atoms, target, 1e-3)


def test_a_planted_sparse_solution_is_recovered(rng):
    atoms, planted = rng.normal(size=(120, 40)), np.zeros(120)
    planted[[3, 50, 77]] = 1.0, -2.0, 0.5
    np.testing.assert_allclose(basis_pursuit(atoms, planted @ atoms, 0.0), planted, atol=1e-7)


def test_an_impossible_tolerance_gives_least_squares(rng):
    atoms, target = rng.random((4, 9)), rng.random(9)
    expected = np.linalg.lstsq(atoms.T, target)[0]
    np.testing.assert_allclose(basis_pursuit(atoms, target, 1e-9), expected, atol=1e-9)


def test_no_weight_is_spent_when_none_is_needed_or_none_helps(rng):
    assert not basis_pursuit(rng.random((5, 3)), np.full(3, 0.01), 1.0).any()
    assert not basis_pursuit(np.zeros((5, 3)), np.ones(3), 0.0).any()


@pytest.mark.parametrize(
    ("target", "eps", "message"),
    [([1, 2], 0, "shape"), ([1, 2, np.nan], 0, "NaN"), ([1, 2, 3], -1, "eps")],
)
def test_bad_input_is_refused(target, eps, message):
    with pytest.raises(ValueError, match=message):
        basis_pursuit(np.eye(3), target, eps)
