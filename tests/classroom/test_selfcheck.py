import os
import re
import subprocess
import sys

import cvxpy as cp
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from scipy.spatial.transform import Rotation

from fhlib.classroom import Mistake, own_work, verify
from fhlib.classroom.exercises.selfcheck import EXAMPLES, EXERCISES
from fhlib.cli import main
from tests.classroom.notebooks import NAMES, SOLUTIONS, answers, defined_in, read, student_copy
from tests.classroom.other_solutions import OTHERS

FLIP = "U[:, -1] *= np.sign(np.linalg.det(U @ Vt))"
SOFT = "np.maximum(sigma - t, 0)"
STEP = "shrink(np.where(known, M, X), t)"
SCALE = "np.sum(X0 @ Q * B0) / np.sum(X0**2)"

# For each exercise: text of the master's solution, what a student writes instead, the hint.
MISTAKES = {
    "patch_starts": [
        ("length - overlap,", "length - size + 1,", "last pixels are in no patch"),
        (", length - size)", ", length)", "hangs over"),
        ("length - overlap,", "length,", "repeated"),
        ("size - overlap)", "max(overlap, 1))", "repeated"),
        ("size - overlap)", "size)", "do not share `overlap` pixels"),
        (
            "length - overlap, size - overlap)",
            "length - size + 1, overlap or size)",
            "not the step",
        ),
    ],
    "merge_weighted": [
        ("total / weight", "total", "do not sum to one"),
        ("+= window\n", "+= 1\n", "do not sum to one"),
        ("+=", "=", "overwrites"),
        ("+= window", "+= np.ones_like(window)", "window is not used"),
    ],
    "lcr_weights": [
        ("v / v.sum()", "v", "do not sum to one"),
        ("np.diag(G))", "np.diag(G) ** 0.5)", "d where the cost has d squared"),
        ("np.diag(G))", "np.diag(G) ** 2)", "squared twice"),
        ("np.diag(np.diag(G))", "np.eye(len(G))", "plain ridge"),
        ("solve(G +", "solve(np.tensordot(A, A, ([1, 2], [1, 2])) +", "differences from y"),
    ],
    "anchored_weights": [
        ("u + (1 - u.sum()) / v.sum() * v", "u + v / v.sum()", "do not sum to one"),
        ("u + (1 - u.sum()) / v.sum() * v", "(u + v) / (u + v).sum()", "wrong strength"),
        ("gamma * anchor", "-gamma * anchor", "pushed away"),
        ("gamma * anchor", "0 * anchor", "anchor is not used"),
    ],
    "orthogonal_fit": [
        ("X.T @ B", "B.T @ X", "transposed: it takes B to X"),
        ("X.T @ B", "B @ X.T", "left form"),
        ("U @ Vt", "U @ Vt.T", "returns V transposed"),
        ("U @ Vt", "np.linalg.lstsq(X, B)[0]", "not orthogonal"),
    ],
    "rotation_fit": [
        (FLIP, "", "is a reflection"),
        ("X.T @ B", "B.T @ X", "transposed: it takes B to X"),
        ("U[:, -1]", "U[:, 0]", "cheapest to reverse"),
        ("U[:, -1]", "U[-1]", "negating a row or a column"),
        ("det(U @ Vt)", "det(X.T @ B)", "has no sign"),
    ],
    "similarity_fit": [
        ("rotation_fit(X0, B0)", "rotation_fit(X, B)", "before the shift"),
        ("rotation_fit", "orthogonal_fit", "is a reflection"),
        (SCALE, "np.linalg.norm(B0) / np.linalg.norm(X0)", "only for an exact fit"),
        ("np.sum(X0 @ Q * B0)", "np.linalg.norm(X0.T @ B0, 'nuc')", "the one for a reflection"),
        ("a * X.mean(axis=0) @ Q", "X.mean(axis=0)", "shift is wrong"),
        ("return a, Q,", "return Q,", "return 3 values: a, Q, b"),
    ],
    "shrink": [
        (SOFT, "sigma * (sigma > t)", "hard threshold"),
        (SOFT, "(sigma - t)", "past 0"),
        (SOFT, "np.maximum(sigma - t / 2, 0)", "wrong amounts"),
        ("@ Vt", "@ Vt.T", "returns V transposed"),
        ("return", "return np.sign(M) * np.maximum(abs(M) - t, 0) #", "entries of M"),
        (", full_matrices=False", "", "unless you pass full_matrices=False"),
    ],
    "weighted_shrink": [
        ("- thresholds", "- thresholds[::-1]", "reverse order"),
        ("- thresholds", "- thresholds.mean()", "one threshold"),
        ("np.maximum(sigma - thresholds, 0)", "sigma * (sigma > thresholds)", "hard threshold"),
    ],
    "complete": [
        (STEP, "shrink(M * known, t)", "taken for zeros"),
        ("return X", "return np.where(known, M, X)", "pasted back"),
        (STEP, "shrink(X if _ else M * known, t)", "shrunk to 0"),
        ("np.zeros(M.shape)", "M", "not known"),
    ],
    "update_Q": [
        ("/ mu)", "/ mu).T", "transposed"),
        ("- Z1", "+ Z1", "wrong sign"),
        (" / mu", "", "not divided by mu"),
    ],
    "update_E_T": [
        ("+ Z1", "- Z1", "multiplier in E has the wrong sign"),
        ("+ Z2", "- Z2", "multiplier in T has the wrong sign"),
        ("lam / mu", "1 / mu", "T has the wrong threshold"),
    ],
    "update_x": [
        ("mu - z", "mu + z", "z has the wrong sign"),
        ("mu - z", "mu", "z is not used"),
        ("+ Z1", "- Z1", "Z1 has the wrong sign"),
        ("- Z2", "+ Z2", "Z2 has the wrong sign"),
        ("2 * eta", "eta", "factor 2"),
        ("d**2", "d", "d squared"),
        ("(matrix, right)", "(matrix - mu, right - mu + z)", "new terms are missing"),
        ("(matrix, right)", "(matrix - mu + mu * np.eye(len(d)), right)", "not the identity"),
        ("(matrix, right)", "(matrix - mu, right - mu)", "new penalty is missing"),
    ],
    "update_multipliers": [
        ("Z1 + mu", "Z1 - mu", "Z1 has the wrong sign"),
        ("z + mu", "z - mu", "z has the wrong sign"),
        ("mu * R2", "R2", "Z2 is not scaled"),
        ("z + mu", "mu", "forgets"),
        ("return Z1 +", "Z1 += mu * R1\n    return Z1 + 0 *", "changes an array"),
    ],
    "solve": [
        ("iteration > 0", "False", "never updated"),
        ("np.eye(y.shape[1])", "np.zeros((y.shape[1],) * 2)", "identity"),
        ("mu = rho * mu", "pass", "rho makes no difference"),
        ("break", "pass", "goes on"),
        (", x.sum() - 1)", ")", "stops too soon"),
        ("update_x(y, A, d, Q, E,", "update_x(y, A, d, Q, E * (iteration > 0),", "before x"),
        ("axis=(1, 2))", "axis=(1, 2)) ** 2", "not its square"),
        ("Z1, Z2, z = update", "Z1, Z2, _ = update", "only the multipliers can close"),
        ("lam, mu)", "eta, mu)", "lam makes no difference"),
    ],
    "contrast_free_svu": [
        (" - patch.mean()", "", "mean is still there"),
        ("patch.mean()", "patch.mean(axis=0)", "subtract one mean"),
        ("np.linalg.norm(sigma)", "sigma.sum()", "length 1"),
        (">= 1e-10", "> 0", "flat patch"),
        (">= 1e-10", ">= 0", "NaN"),
    ],
    "soft_histogram": [
        ("np.hypot(gx, gy)", "np.ones(gx.shape)", "do not count pixels"),
        ("/ np.pi", "/ (2 * np.pi)", "unsigned"),
        ("position - below", "0", "whole vote"),
        ("position - below", "1 - position + below", "shares are swapped"),
        ("arctan2(gy, gx)", "arctan2(gx, gy)", "centred on"),
        ("(below + 1) % bins", "np.minimum(below % bins + 1, bins - 1)", "with bin 0"),
        (
            "histogram = np",
            "histogram = np.zeros(bins); histogram[below % bins] += length * (1 - share) #",
            "are lost",
        ),
    ],
    "back_project_weighted": [
        ("+ c *", "- c *", "as in the paper"),
        ("face - alpha", "face + alpha", "uphill"),
        ("face - alpha", "face - 2 * alpha", "twice too long"),
        ("W *", "", "W is not used"),
        ("W *", "W**2 *", "applied twice"),
        ("+ c *", "+ 0 *", "c term is missing"),
        ("face = face -", "face -=", "changes an array"),
    ],
}


@pytest.mark.parametrize("name", EXERCISES)
@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_two_solutions_pass_on_many_seeds(name):
    for seed in range(2 if name == "solve" else 8):
        verify(name, answers()[name], seed)
        verify(name, answers(*OTHERS.values())[name], seed)


@pytest.mark.parametrize(
    ("name", "right", "wrong", "hint"),
    [(name, *mistake) for name in EXERCISES for mistake in MISTAKES[name]],
)
def test_each_typical_mistake_gets_its_own_hint(name, right, wrong, hint):
    assert right in SOLUTIONS[name]
    function = answers(SOLUTIONS[name].replace(right, wrong))[name]
    for seed in (0, 1):  # the student's check, and the grader's
        with pytest.raises(Mistake, match=hint) as caught:
            verify(name, function, seed)
        assert "gets this one right" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("orthogonal_fit", "U @ Vt", "Vt @ U"),
        ("orthogonal_fit", "U @ Vt", "U.T @ Vt"),
        ("orthogonal_fit", "U @ Vt", "U"),
        ("orthogonal_fit", "X.T @ B", "X.T @ X"),
        ("rotation_fit", "return U @ Vt", "return Vt @ U"),
        ("rotation_fit", "return U @ Vt", "return np.eye(len(U))"),
        ("similarity_fit", "B.mean(axis=0) - a", "B.mean(axis=0) + a"),
        ("shrink", "(U *", "(U[::-1] *"),
        ("shrink", "return (", "return -("),
        ("weighted_shrink", "- thresholds", "- thresholds**2"),
        ("complete", "return X", "return 0 * X"),
        ("complete", "return X", "return M"),
        ("complete", "range(steps)", "range(steps + 1)"),
        ("merge_weighted", "patches[row, col]", "patches[row, col].T"),
        ("lcr_weights", "tau *", "tau**2 *"),
        ("anchored_weights", "tau *", "2 * tau *"),
        ("update_Q", "+ E", "- E"),
        ("update_E_T", "y @ Q", "y"),
        ("update_x", "y @ Q - E", "y @ Q + E"),
        ("update_multipliers", "x.sum() - 1", "x.sum()"),
        ("contrast_free_svu", "patch.mean()", "patch.min()"),
        ("soft_histogram", "np.hypot(gx, gy)", "(gx**2 + gy**2)"),
        ("back_project_weighted", "- I_L", "+ I_L"),
    ],
)
def test_any_other_mistake_gets_an_example_and_no_cause(name, right, wrong):
    assert right in SOLUTIONS[name]
    mistaken = answers(SOLUTIONS[name].replace(right, wrong))
    with pytest.raises(Mistake) as caught:
        verify(name, mistaken[name])
    assert not re.search("transposed|full_matrices|mean is still|count pixels", str(caught.value))
    pattern = r"For example, (.*) should give (.*), but yours gives (.*)\."
    call, *shown = re.search(pattern, str(caught.value)).groups()
    for namespace, text in zip((answers(), mistaken), shown, strict=True):
        np.testing.assert_allclose(flat(eval(call, namespace)), flat(eval(text)), atol=6e-4)


def flat(result):
    parts = result if isinstance(result, tuple) else [result]
    return np.concatenate([np.ravel(part) for part in parts])


@pytest.mark.parametrize("name", EXERCISES)
@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_the_examples_hold_for_an_independent_solution(name):
    function = answers(*OTHERS.values())[name]
    for example in EXAMPLES[name]:
        result = function(*(np.array(a) if isinstance(a, list) else a for a in example["inputs"]))
        parts = tuple(result) if example["results"][1:] else np.asarray(result)
        np.testing.assert_allclose(flat(parts), flat(tuple(example["results"])), atol=6e-4)


@pytest.mark.parametrize("library", ["numpy", "scipy"])
def test_full_matrices_is_blamed_only_if_it_is_the_cause(library):
    imports = f"from {library}.linalg import svd"
    source = SOLUTIONS["shrink"].replace("np.linalg.", "").replace(", full_matrices=False", "")
    namespace = answers(imports, source)
    with pytest.raises(Mistake, match="full_matrices=False"):
        verify("complete", namespace["complete"])
    for svd in (namespace["svd"], np.linalg.svd):
        assert svd(np.ones((3, 2)))[0].shape == (3, 3)
    with pytest.raises(Mistake, match=r"^it raises ValueError"):
        verify("shrink", answers(imports, source.replace("- t,", "- [t, t],"))["shrink"])


@pytest.mark.parametrize("assignment", NAMES)
def test_an_untouched_answer_is_told_so(assignment):
    cells = read(student_copy(assignment))["cells"]
    stubs = {defined_in(cell): cell["source"] for cell in cells if defined_in(cell) in EXERCISES}
    assert len(stubs) >= 3
    for name, stub in stubs.items():
        with pytest.raises(Mistake, match="not answered yet"):
            verify(name, answers(stub)[name])


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("shrink", "shrink = fhlib.svt"),
        ("shrink", "from fhlib.linalg import svt as mine\nshrink = lambda M, t: mine(M, t) + 0"),
        ("shrink", "shrink = lambda M, t: getattr(__import__('fh' + 'lib'), 's' + 'vt')(M, t)"),
        ("complete", "shrink = fhlib.svt"),
        ("orthogonal_fit", "orthogonal_fit = lambda X, B: fhlib.procrustes(X, B)"),
        (
            "orthogonal_fit",
            "from scipy.linalg import orthogonal_procrustes as f\n"
            "orthogonal_fit = lambda X, B: f(X, B)[0]",
        ),
        ("patch_starts", "patch_starts = lambda n, p, o: fhlib.PatchGrid((n, n), p, o).tops"),
        (
            "lcr_weights",
            "lcr_weights = lambda A, y, tau: "
            "fhlib.sum_to_one_weights(A.reshape(len(A), -1), y.ravel(), tau, 1e-15)",
        ),
        ("solve", "solve = lambda y, A, *rest: (fhlib.psnr(y, y), 0)"),
    ],
)
def test_calling_a_ready_made_version_earns_nothing(name, code):
    with pytest.raises(Mistake, match="earns nothing"):
        verify(name, answers(code)[name])


def test_an_endless_loop_is_stopped_even_if_it_catches_errors(monkeypatch):
    monkeypatch.setattr("fhlib.classroom.exercises.watching.SECONDS_PER_CALL", 0.05)
    code = "def f():\n while True:\n  try:\n   while True:\n    pass\n  except Exception: pass"
    tracer = sys.gettrace()
    with pytest.raises(Mistake, match="endless loop"):
        own_work(answers(code)["f"])()
    assert sys.gettrace() is tracer


def test_check_prints_a_line_for_each_name_and_never_raises(capsys):
    namespace = answers(
        "from fhlib.classroom import check",
        "del complete",
        "verdicts = check('shrink'), check('complete', 'shrink')",
    )
    assert namespace["verdicts"] == (True, False)
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == lines[2] == "shrink: passed"
    assert lines[1].startswith("complete: it is not defined")


def test_importing_and_drawing_are_no_part_of_an_answer():
    """In a new Python, where nothing has been loaded yet, and with no time to load it."""
    source = SOLUTIONS["orthogonal_fit"].replace("np.linalg", "scipy.linalg")
    source = source.replace("# BEGIN SOLUTION", "fhlib.explore.show([np.eye(3)])")
    code = f"""
import numpy as np, scipy, fhlib, fhlib.classroom.exercises.watching as watching
from fhlib.classroom import check
watching.SECONDS_PER_CALL = 0.1
{source}
check("orthogonal_fit", "orthogonal_fit")
print(fhlib.explore.show.__name__)
"""
    environment = os.environ | {"MPLBACKEND": "agg"}
    lines = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert lines.splitlines()[-3:] == ["orthogonal_fit: passed"] * 2 + ["show"]


def test_jupyter_prints_nothing_under_the_hints():
    verdict = answers("from fhlib.classroom import check", "verdict = check('shrink')")["verdict"]
    assert verdict and repr(verdict) == "True"
    assert DisplayFormatter().format(verdict) == ({}, {})


def test_a_notebooks_own_check_replaces_ours_but_not_the_graders(capsys):
    namespace = answers(
        "from fhlib.classroom import check, public_check",
        "check('new')",
        "@public_check('new')\ndef _(new):\n    assert new == 3, 'it should be 3'",
        "check('new')\nfor new in (2, np.ones(2), 3): check('new')",
        "@public_check('shrink')\ndef _(shrink):\n    assert shrink(1, 2) == 1",
        "shrink = min; check('shrink')",
    )
    hints = ["no check of", "not defined", "should be 3", "ValueError", "passed", "passed"]
    for hint, line in zip(hints, capsys.readouterr().out.splitlines(), strict=True):
        assert hint in line
    with pytest.raises(Mistake):
        verify("shrink", namespace["shrink"])


@pytest.mark.parametrize("name", [*NAMES, "project"])
def test_each_assignment_links_to_its_lessons_in_a_students_copy(name, tmp_path):
    assert main(["lab", str(tmp_path), "--copy-only"]) == 0
    cells = read(tmp_path / "assignments" / f"{name}.ipynb")["cells"]
    prose = "".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
    links = re.findall(r"\]\(([^)]*)\)", prose)
    assert any(re.match(r"\.\./\d\d_", link) for link in links)
    assert all((tmp_path / "assignments" / link).is_file() for link in links)


def test_the_projects_method_gives_equal_weights_to_the_nearest_patches():
    [code] = [c["source"] for c in read(student_copy("project"))["cells"] if "outputs" in c]
    namespace = answers(code)
    atoms = np.array([[[5.0], [1], [9], [2]]])
    weights = namespace["Nearest"](k=2)._solve(atoms, np.zeros((1, 1)))
    assert weights.tolist() == [[0, 0.5, 0, 0.5]]
    assert set(namespace["table"].method) == {"nearest", "bicubic"}


def test_the_self_checks_need_no_extra():
    code = "import sys, fhlib.classroom.exercises.selfcheck; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {b"otter", b"numba", b"psutil"} & set(modules.split())


def test_the_masters_rotation_equals_scipys(rng):
    for X, B in rng.normal(size=(10, 2, 6, 3)):
        expected = Rotation.align_vectors(B, X)[0].as_matrix().T
        np.testing.assert_allclose(answers()["rotation_fit"](X, B), expected, atol=1e-9)


def test_the_masters_loop_minimises_the_constrained_problem_for_its_q(rng):
    A, y, lam, eta = rng.random((8, 3, 3)), rng.random((3, 3)), 0.5, 0.3
    x, Q = answers()["solve"](y, A, lam, eta, rho=1.01, max_iter=3000)
    H, d, w = A.reshape(8, -1).T, np.linalg.norm(A - y, axis=(1, 2)), cp.Variable(8)
    cost = (
        cp.normNuc(y @ Q - cp.reshape(H @ w, (3, 3), order="C"))
        + lam * cp.normNuc(H @ cp.diag(w))
        + eta * cp.sum_squares(cp.multiply(d, w))
    )
    least = cp.Problem(cp.Minimize(cost), [cp.sum(w) == 1]).solve(solver="CLARABEL")
    w.value = x
    assert x.sum() == pytest.approx(1, abs=1e-6)
    assert cost.value == pytest.approx(least, rel=1e-4)
