"""A student's changes to N2SOPR: other norms, their own penalty, distances and update of Q."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning

import fhlib
from fhlib import N2SOPR, Penalty
from fhlib.penalties import PENALTIES
from tests.oracles.n2sopr import algorithm_2
from tests.oracles.n2sopr_convex import optimum

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")

SQUARED = Penalty(norm=lambda M: (M**2).sum(axis=(1, 2)) / 2, prox=lambda M, t: M / (1 + t))
VARIANTS = [
    {"error": "l1"},
    {"error": "frobenius"},
    {"error": "squared", "lam": 0.1},
    {"structure": "l1", "lam": 0.02},
    {"structure": "frobenius"},
    {"structure": "squared", "error": "l1"},
]


def model_of(variant, **more):
    return N2SOPR(**{k: SQUARED if v == "squared" else v for k, v in variant.items()}, **more)


@pytest.fixture
def eye(pose):
    """A test face and 30 training faces, cut down to 8x7 LR pixels around one eye."""
    return pose.test_lr[0, 2:10, 2:9], pose.train_lr[::6, 2:10, 2:9], pose.train_hr[::6, 8:40, 8:36]


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_each_norm_equals_the_literal_algorithm(eye, variant):
    result = model_of(variant).fit(*eye[1:]).predict(eye[0])
    assert 255 * np.abs(result - algorithm_2(*eye, **variant)).max() < 0.001
    assert 255 * np.abs(result - N2SOPR().fit(*eye[1:]).predict(eye[0])).max() > 1


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_each_norm_reaches_the_convex_optimum(eye, variant):
    model = model_of(variant, side="none", rho=1.002, tol=1e-8, max_iter=20_000).fit(*eye[1:])
    trace = model.trace(eye[0], 1, 1)
    best = optimum(trace.y, model.training_patches(1, 1)[0], **variant)
    assert trace.objective[-1] == pytest.approx(best, rel=2e-5)


@pytest.mark.parametrize("name", PENALTIES)
def test_each_prox_beats_every_point_near_it(name, rng):
    penalty, M = PENALTIES[name], rng.normal(size=(20, 3, 5)) * np.linspace(0, 1, 20)[:, None, None]

    def cost(X):
        return 0.7 * penalty.norm(X) + np.sum((X - M) ** 2, axis=(1, 2)) / 2

    best = penalty.prox(M, 0.7)
    assert all((cost(best + nudge) > cost(best)).all() for nudge in rng.normal(0, 0.01, (50, 3, 5)))


@pytest.mark.parametrize("term", ["error", "structure"])
@pytest.mark.parametrize(
    ("broken", "advice"),
    [
        ({"prox": lambda M, t: M[0]}, r"prox returned shape \("),
        ({"prox": lambda M, t: None}, "prox returned None"),
        ({"prox": lambda M, t: M * (np.nan if t < 0.05 else 1 / (1 + t))}, "prox returned NaN"),
        ({"prox": lambda M, t: M / (1 + t / np.linalg.norm(M))}, "prox mixes the matrices"),
        ({"norm": np.linalg.norm}, r"norm returned shape \(\)"),
    ],
)
def test_a_users_faulty_function_is_named(eye, term, broken, advice):
    penalty = Penalty(**{"norm": SQUARED.norm, "prox": SQUARED.prox} | broken)
    with pytest.raises(ValueError, match=rf"{term}\.{advice}"):
        N2SOPR(**{term: penalty}).fit(*eye[1:]).predict(eye[0])


def test_a_prox_may_work_in_place_and_return_any_layout(eye):
    def prox(M, t):
        M /= 1 + t
        return np.asfortranarray(M)

    untidy = Penalty(SQUARED.norm, prox)
    results = [
        N2SOPR(0.1, error=p, structure=p).fit(*eye[1:]).predict(eye[0]) for p in (untidy, SQUARED)
    ]
    assert_allclose(*results)


def test_distances_and_the_update_of_q_are_one_method_each(eye):
    class Variant(N2SOPR):
        def distances(self, y, A):
            return super().distances(y, A) ** 2

        def update_Q(self, y, P):
            return np.broadcast_to(np.eye(3), y.shape)

    model = Variant(eta=5).fit(*eye[1:])
    assert_allclose(
        model.predict(eye[0]), algorithm_2(*eye, eta=5, power=2, side="none"), atol=1e-8
    )
    assert_allclose(model.trace(eye[0], 1, 2).x[-1], model.weights(eye[0])[1, 2])


@pytest.mark.parametrize("step", ["distances", "update_Q"])
def test_a_faulty_override_is_named(eye, step):
    variant = type("Variant", (N2SOPR,), {step: lambda self, y, other: np.eye(3)})
    with pytest.raises(ValueError, match=f"{step} returned shape"):
        variant().fit(*eye[1:]).predict(eye[0])


class SumsToOne(N2SOPR):
    def _solve(self, atoms, patches):
        x = super()._solve(atoms, patches)
        return x / x.sum(axis=1, keepdims=True)


def test_no_stock_iterates_are_shown_for_a_solver_of_ones_own(pose):
    with pytest.raises(ValueError, match="SumsToOne does not take its weights from Algorithm 1"):
        SumsToOne().fit(pose.train_lr, pose.train_hr).trace(pose.test_lr[0], 2, 2)
    assert "no iterates" in fhlib.explore.PatchExplorer(pose, SumsToOne()).message


def test_experiments_and_explorers_follow_a_variant(orl):
    task, method = fhlib.pose_task(orl, shape=(24, 24)), N2SOPR(lam=0.1, error=SQUARED)
    model = fhlib.N2SOPR(lam=0.1, error=SQUARED).fit(task.train_lr, task.train_hr)
    faces = model.predict(task.test_lr)
    table = fhlib.sweep(N2SOPR(lam=0.1), task, {"error": ["l1", SQUARED]})
    assert_allclose(table.query("error == 'your own'").psnr, fhlib.psnr(faces, task.test_hr))
    assert len(fhlib.summarise(table)) == 2
    assert fhlib.tune(method, task, {"lam": [0.1, 0.3]}).error.prox is SQUARED.prox
    for kind in (fhlib.explore.FaceExplorer, fhlib.explore.WeightsExplorer):
        assert_allclose(kind(task, method=method, face=0).result, faces[0])
    explorer = fhlib.explore.PatchExplorer(task, method, face=0)
    assert_allclose(explorer.result.E, model.trace(task.test_lr[0], *explorer.patch).E)


@pytest.mark.parametrize(
    "prox",
    [
        lambda M, t: M / (1 + 2 * t),
        lambda M, t: M * (abs(M) > t),
        lambda M, t: abs(M) / (1 + t),
        lambda M, t: M / (1 + 1 / t),
    ],
)
def test_a_prox_that_belongs_to_another_norm_is_pointed_out(eye, prox):
    with pytest.raises(ConvergenceWarning, match=r"error.prox\(M, t\) does not minimise"):
        N2SOPR(0.1, error=Penalty(SQUARED.norm, prox)).fit(*eye[1:]).predict(eye[0])


def test_a_failure_inside_a_users_function_says_what_it_was_given(eye):
    with pytest.raises(TypeError, match=r"tried on a stack of shape \(2, 3, 3\)"):
        N2SOPR(error=Penalty(SQUARED.prox, SQUARED.norm)).fit(*eye[1:]).predict(eye[0])


def test_a_penalty_too_weak_for_lam_does_not_give_black_in_silence(eye):
    weak = Penalty(lambda M: SQUARED.norm(M) / 100, lambda M, t: SQUARED.prox(M, t / 100))
    with pytest.raises(ConvergenceWarning, match="black: lam = 1 is too large"):
        N2SOPR(error=weak).fit(*eye[1:]).predict(eye[0])
