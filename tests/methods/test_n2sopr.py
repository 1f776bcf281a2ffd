import pickle

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning, NotFittedError

import fhlib
from fhlib import threads
from fhlib.kernels import admm
from fhlib.methods.n2sopr import N2SOPR
from tests.oracles.n2sopr import algorithm_1, algorithm_2
from tests.oracles.n2sopr_convex import optimum

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")

GREY_LEVEL = 1 / 255


@pytest.fixture(scope="module")
def model(pose):
    return fitted(pose)


def fitted(task, **settings):
    return N2SOPR(**settings).fit(task.train_lr, task.train_hr)


def eye(task, every=3):
    """A test face and some training faces, cut down to 8x7 LR pixels around one eye."""
    return (
        task.test_lr[0, 2:10, 2:9],
        task.train_lr[::every, 2:10, 2:9],
        task.train_hr[::every, 8:40, 8:36],
    )


def assert_literal(face, train_lr, train_hr, **settings):
    result = N2SOPR(**settings).fit(train_lr, train_hr).predict(face)
    literal = algorithm_2(face, train_lr, train_hr, **settings)
    assert np.abs(result - literal).max() < 0.001 * GREY_LEVEL
    return result


def test_a_whole_face_equals_the_literal_algorithm(pose):
    assert_literal(pose.test_lr[0], pose.train_lr, pose.train_hr)


def test_london_equals_the_literal_algorithm(london):
    assert_literal(*eye(fhlib.pose_task(london), every=1))


@pytest.mark.parametrize(
    "settings",
    [
        {"side": "left"},
        {"side": "none"},
        {"lam": 0},
        {"eta": 0},
        {"lam": 0.1, "eta": 10},
        {"mu": 0.3, "rho": 1.3, "tol": 1e-4},
        {"patch_size": 1, "overlap": 0},
        {"patch_size": 2, "overlap": 0},
        {"patch_size": 4, "overlap": 2, "side": "left"},
        {"patch_size": 7},
    ],
    ids=str,
)
def test_each_setting_equals_the_literal_algorithm(pose, settings):
    assert_literal(*eye(pose), **settings)


@pytest.mark.parametrize("side", ["right", "left", "none"])
def test_trace_holds_the_literal_iterates_and_ends_at_predicts_weights(pose, side):
    model = N2SOPR(side=side, eta=0.5).fit(pose.train_lr[:61], pose.train_hr[:61])
    trace, (A, _) = model.trace(pose.test_lr[0], row=4, col=5), model.training_patches(4, 5)
    steps = list(algorithm_1(pose.test_lr[0, 8:11, 10:13], A, side=side, eta=0.5))
    for name in steps[0]:
        np.testing.assert_allclose(getattr(trace, name), [s[name] for s in steps], atol=1e-6)
    np.testing.assert_array_equal(trace.x[-1], model.weights(pose.test_lr[0])[4, 5])
    np.testing.assert_allclose(trace.distances, np.linalg.norm(A - trace.y, axis=(1, 2)))
    np.testing.assert_allclose(trace.Q[0], np.eye(3), atol=1e-15)
    assert trace.converged and trace.warning is None and "converged" in repr(trace)

    H, x, step = A.reshape(61, 9).T, trace.x[20], trace.x[20] - trace.x[19]
    norms = np.linalg.norm(trace.aligned[20] - trace.fit[20], "nuc") + np.linalg.norm(H * x, "nuc")
    assert trace.objective[20] == pytest.approx(norms + 0.5 * np.sum((trace.distances * x) ** 2))
    moved = np.hypot(np.linalg.norm(H @ step), np.linalg.norm(H * step))
    assert trace.dual_residual[20] == pytest.approx(trace.mu[20] * moved)


@pytest.mark.parametrize(("row", "col", "lam", "eta"), [(2, 2, 1, 1e-4), (7, 4, 0.1, 1.0)])
def test_with_q_fixed_it_reaches_the_convex_optimum(pose, row, col, lam, eta):
    model = N2SOPR(lam, eta, side="none").fit(pose.train_lr[::6], pose.train_hr[::6])
    default = model.trace(pose.test_lr[0], row, col)
    slow = model.set_params(rho=1.005, tol=1e-8, max_iter=5000).trace(pose.test_lr[0], row, col)
    best = optimum(slow.y, model.training_patches(row, col)[0], lam, eta)
    assert slow.objective[-1] == pytest.approx(best, rel=2e-6)
    assert best <= default.objective[-1] <= 1.01 * best


def test_a_face_does_not_depend_on_its_batch_or_the_threads(pose, model, monkeypatch):
    alone = model.predict(pose.test_lr[1])
    np.testing.assert_array_equal(model.predict(pose.test_lr[:2])[1], alone)
    for count in (1, 2, 7):
        monkeypatch.setattr(threads, "thread_count", lambda count=count: count)
        np.testing.assert_array_equal(model.predict(pose.test_lr[1]), alone)


def test_a_pickled_or_read_only_model_needs_no_new_compilation(pose, model):
    copy = pickle.loads(pickle.dumps(model))
    copy.atoms_.flags.writeable = False
    np.testing.assert_array_equal(copy.weights(pose.test_lr[0]), model.weights(pose.test_lr[0]))
    assert len(admm.update_x.signatures) == len(admm.svt.signatures) == 1


def test_a_black_face_stays_black(pose, model):
    assert not model.weights(np.zeros((20, 20))).any()


@pytest.mark.parametrize("level", [0.05, 0.5, 1.0])
def test_a_flat_face_keeps_its_level(pose, level):
    face, lr, hr = eye(pose)
    result = assert_literal(np.full_like(face, level), lr, hr)
    assert result.mean() == pytest.approx(level, rel=0.05)


@pytest.mark.parametrize("eta", [0, 1e-4])
def test_black_training_faces_get_no_weight(pose, eta):
    face, lr, hr = eye(pose)
    black_lr, black_hr = (np.concatenate([0 * faces[:2], faces]) for faces in (lr, hr))
    weights = N2SOPR(eta=eta).fit(black_lr, black_hr).weights(face)
    assert not weights[..., :2].any()
    np.testing.assert_allclose(
        weights[..., 2:], N2SOPR(eta=eta).fit(lr, hr).weights(face), atol=1e-7
    )
    assert not N2SOPR(eta=eta).fit(0 * lr, 0 * hr).weights(face).any()


@pytest.mark.parametrize("side", ["right", "left"])
def test_flat_training_faces_give_a_flat_face_of_the_inputs_level(pose, side):
    face, lr, hr = eye(pose)
    levels = np.linspace(0.1, 0.9, len(lr))[:, None, None]
    result = assert_literal(face, levels + 0 * lr, levels + 0 * hr, side=side)
    assert result.mean() == pytest.approx(face.mean(), rel=0.05)


def test_duplicates_share_their_weight(pose):
    face, lr, hr = eye(pose, every=6)
    lr, hr = np.repeat(lr, 2, axis=0), np.repeat(hr, 2, axis=0)
    assert_literal(face, lr, hr, eta=0)
    weights = N2SOPR(eta=0).fit(lr, hr).weights(face)
    np.testing.assert_allclose(weights[..., ::2], weights[..., 1::2], atol=1e-12)


def test_an_input_from_the_training_set_is_recovered_when_locality_rules(pose):
    _, lr, hr = eye(pose)
    assert_literal(lr[7], lr, hr)
    result = N2SOPR(lam=0, eta=10, mu=0.01, side="none").fit(lr, hr).predict(lr[7])
    assert np.abs(result - hr[7]).max() < GREY_LEVEL


@pytest.mark.parametrize("count", [1, 2, 5, 20])
def test_few_training_faces_give_no_negative_patch(pose, count):
    lr, hr, face = pose.train_lr[:count], pose.train_hr[:count], pose.test_lr[2]
    model = N2SOPR().fit(lr, hr)
    for row, col in np.ndindex(10, 10):
        trace = model.trace(face, row, col)
        assert np.vdot(trace.aligned[-1], trace.y) > 0


def test_it_recovers_a_planted_mix_of_columns(rng):
    lr = rng.random((1, 3, 3)) + np.eye(3)
    Q = fhlib.procrustes(np.eye(3), np.eye(3) + 0.1 * rng.normal(size=(3, 3)))
    trace = N2SOPR(lam=0, eta=0).fit(lr, lr).trace(0.5 * lr[0] @ Q.T, 0, 0)
    np.testing.assert_allclose(trace.Q[-1], Q, atol=1e-4)
    np.testing.assert_allclose(trace.x[-1], [0.5], atol=1e-4)


@pytest.mark.parametrize(
    ("settings", "advice", "converged"),
    [
        ({"mu": 100}, "lower mu", True),
        ({"mu": 1e12}, "lower mu", True),
        ({"mu": 100, "lam": 4}, "lower mu", True),
        ({"lam": 20}, "lower mu or rho", True),  # the minimum is x = 0, and it stops half way
        ({"rho": 10}, "lower mu or rho", True),
        ({"max_iter": 5}, "raise max_iter", False),
        ({"rho": 1, "max_iter": 100}, "raise max_iter or rho", False),
        ({"rho": 1e300, "tol": 0, "max_iter": 20}, "raise max_iter", False),
    ],
    ids=str,
)
def test_it_says_when_admm_did_not_reach_a_minimum(pose, settings, advice, converged):
    model = fitted(pose, **settings)
    with pytest.warns(ConvergenceWarning, match=advice):
        assert np.isfinite(model.predict(pose.test_lr[0])).all()
    trace = model.trace(pose.test_lr[0], 4, 5)
    assert advice in trace.warning and trace.converged == converged


def test_black_is_no_stall_when_lambda_makes_it_the_minimum(pose):
    face, lr, hr = eye(pose)
    assert N2SOPR(lam=20).fit(lr, hr).predict(face).mean() < 0.02


@pytest.mark.parametrize("name", ["orl", "london"])
def test_it_beats_default_lcr_on_the_pose_task_without_a_warning(request, name):
    task = fhlib.pose_task(request.getfixturevalue(name))
    models = fitted(task), fhlib.LcR().fit(task.train_lr, task.train_hr)
    ours, lcr = (np.mean(fhlib.psnr(m.predict(task.test_lr), task.test_hr)) for m in models)
    assert ours - lcr >= 0.7


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("lam", -1),
        ("eta", np.nan),
        ("mu", 0),
        ("mu", 1e13),
        ("rho", 0.9),
        ("tol", "small"),
        ("max_iter", 0),
        ("max_iter", 1.5),
        ("side", "both"),
    ],
)
def test_a_bad_parameter_is_named(pose, name, value):
    with pytest.raises(ValueError, match=f"{name} is"):
        fitted(pose, **{name: value})
    with pytest.raises(ValueError, match=f"{name} is"):
        fitted(pose).set_params(**{name: value}).predict(pose.test_lr[0])


def test_trace_checks_its_arguments(pose, model):
    with pytest.raises(NotFittedError):
        N2SOPR().trace(pose.test_lr[0], 0, 0)
    with pytest.raises(ValueError, match="one face"):
        model.trace(pose.test_lr, 0, 0)
    with pytest.raises(ValueError, match="col is 10"):
        model.trace(pose.test_lr[0], 0, 10)
