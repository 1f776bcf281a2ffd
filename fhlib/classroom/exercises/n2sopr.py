"""The N2SOPR loop, with one more constraint: the weights sum to one."""

from collections.abc import Iterator
from types import SimpleNamespace

import numpy as np
from numpy.random import Generator

from fhlib.checks import Array
from fhlib.classroom.exercises.hints import Answer, as_array, as_arrays, close, diagnose, require
from fhlib.linalg import procrustes, svt

#: This assignment is about the loop, so it may build on a ready-made Procrustes and SVT.
ALLOWED = (procrustes.__module__, svt.__module__, "scipy.linalg._procrustes")


def update_Q(answer: Answer, rng: Generator) -> None:
    for s in _states(rng):
        Q = as_array(answer(s.y, s.A, s.x, s.E, s.Z1, s.mu), s.Q.shape, "Q")
        rest = _mix(s.A, s.x) + s.E
        if not close(Q, best := procrustes(s.y, rest - s.Z1 / s.mu)):
            raise diagnose(
                "Q does not minimise the Lagrangian: complete the square in yQ",
                {
                    "Q is transposed": close(Q.T, best),
                    "Z1 has the wrong sign": close(Q, procrustes(s.y, rest + s.Z1 / s.mu)),
                    "Z1 is not divided by mu": close(Q, procrustes(s.y, rest - s.Z1)),
                },
            )


def update_E_T(answer: Answer, rng: Generator) -> None:
    for s in _states(rng):
        result = answer(s.y, s.A, s.x, s.Q, s.Z1, s.Z2, s.lam, s.mu)
        E, T = as_arrays(result, E=s.E.shape, T=s.T.shape)
        for name, value, free, Z, weight in [
            ("E", E, s.y @ s.Q - _mix(s.A, s.x), s.Z1, 1.0),
            ("T", T, _columns(s.A) * s.x, s.Z2, s.lam),
        ]:
            target, t = free + Z / s.mu, weight / s.mu
            if not close(value, svt(target, t)):
                raise diagnose(
                    f"{name} does not minimise the Lagrangian: complete the square in {name}",
                    {
                        f"the multiplier in {name} has the wrong sign": close(
                            value, svt(free - Z / s.mu, t)
                        ),
                        f"{name} has the wrong threshold: divide its term's weight by mu": any(
                            close(value, svt(target, wrong))
                            for wrong in (1 / s.mu, s.lam / s.mu, weight, s.mu, weight * s.mu)
                        ),
                    },
                )


def update_x(answer: Answer, rng: Generator) -> None:
    for s in _states(rng):
        result = answer(s.y, s.A, s.d, s.Q, s.E, s.T, s.Z1, s.Z2, s.z, s.eta, s.mu)
        x = as_array(result, s.x.shape, "x")
        if not _is_flat(s, x):
            raise diagnose(
                "the Lagrangian's gradient is not 0 at your x",
                {
                    "this is the paper's x: the new terms are missing": _is_flat(s, x, z=0, new=0),
                    "the new penalty is missing": _is_flat(s, x, new=0),
                    "the new matrix term is 11', all ones, and not the identity": _is_flat(
                        s, x, new=0, z=s.z - s.mu, d=np.sqrt(s.d**2 + s.mu / (2 * s.eta))
                    ),
                    "the multiplier z is not used": _is_flat(s, x, z=0),
                    "the multiplier z has the wrong sign": _is_flat(s, x, z=-s.z),
                    "the multiplier Z1 has the wrong sign": _is_flat(s, x, Z1=-s.Z1),
                    "the multiplier Z2 has the wrong sign": _is_flat(s, x, Z2=-s.Z2),
                    "the locality term has lost a factor 2": _is_flat(s, x, eta=s.eta / 2),
                    "the locality term needs d squared": _is_flat(s, x, d=np.sqrt(s.d)),
                },
            )


def update_multipliers(answer: Answer, rng: Generator) -> None:
    for s in _states(rng):
        result = answer(s.y, s.A, s.x, s.Q, s.E, s.T, s.Z1, s.Z2, s.z, s.mu)
        values = as_arrays(result, Z1=s.Z1.shape, Z2=s.Z2.shape, z=())
        for name, value, gap in zip(("Z1", "Z2", "z"), values, _gaps(s, s.x), strict=True):
            step = value - getattr(s, name)
            if not close(step / s.mu, gap):
                raise diagnose(
                    f"{name} does not move along its own constraint's residual",
                    {
                        f"the step of {name} has the wrong sign: multipliers climb the "
                        "Lagrangian": close(step / s.mu, -gap),
                        f"the step of {name} is not scaled by mu": close(step, gap),
                        f"{name} forgets its old value": close(value / s.mu, gap),
                    },
                )


def solve(answer: Answer, rng: Generator) -> None:
    def run(y: Array, A: Array, **changes: float) -> list[Array]:
        settings = {
            "lam": 0.01,
            "eta": 1e-4,
            "mu": 1.0,
            "rho": 1.1,
            "tol": 1e-6,
            "max_iter": 300,
        } | changes
        result = answer(y, A, *settings.values())
        return as_arrays(result, x=(len(A),), Q=(y.shape[1],) * 2)

    for n_atoms, p, q in [(4, 3, 3), (3, 5, 2)]:
        A, y = rng.random((n_atoms, p, q)), rng.random((p, q))

        first, Q = run(y, A, max_iter=1)
        require(close(Q, np.eye(q)), "Q must be the identity throughout the first iteration")
        zeros = {"T": np.zeros((p * q, n_atoms)), "Z1": 0, "Z2": 0, "z": 0}
        start = SimpleNamespace(y=y, A=A, Q=Q, E=svt(y, 1.0), d=0, eta=0, mu=1.0, **zeros)
        require(
            _is_flat(start, run(y, A, max_iter=1, eta=0.0)[0]),
            "the first x is not the one that follows from zeros, with E and T before x",
        )
        require(
            not close(run(y, A, max_iter=5)[0], run(y, A, max_iter=5, rho=2.0)[0]),
            "rho makes no difference to the first five iterations",
        )
        require(
            not close(run(y, A, max_iter=5)[0], run(y, A, max_iter=5, lam=0.5)[0]),
            "lam makes no difference to the first five iterations",
        )
        require(close(run(y, A, tol=1e9)[0], first), "the loop goes on after it has met `tol`")
        # A dark y among bright patches starts with tiny weights: only r is far from 0.
        require(
            not close(run(y / 100, 10 * A, tol=0.5)[0], run(y / 100, 10 * A, max_iter=1)[0]),
            "the loop stops too soon, while r is still larger than `tol`",
        )
        x, Q = run(y, A)
        require(close(x.sum(), 1, 1e-5), f"the weights do not sum to one, but to {x.sum():.6g}")
        require(not close(Q, np.eye(q)), "Q is never updated")
    # The problem is not convex, so a random case can lead even a right loop astray. Not this one.
    A, y = np.eye(3, 4)[..., None] + 0.1, np.array([[0.5], [0.2], [0.9], [0.1]])
    require(
        close(run(A[1], A)[0], [0, 1, 0], 1e-2),
        "given one of the training patches as y, the loop does not find it",
    )
    require(
        close(run(y, A, rho=1.0, mu=5.0)[0].sum(), 1, 2e-3),
        "at a fixed mu, where only the multipliers can close the gap, the sum stays away from one",
    )
    # A huge eta leaves the locality term alone, whose slopes d^2 x must then agree.
    squares = np.sum((A - y) ** 2, axis=(1, 2))
    slopes = squares * run(y, A, eta=1e5, mu=100.0, rho=1.2)[0]
    require(
        close(slopes / slopes.mean(), 1, 1e-2),
        "at a huge eta the weights do not follow the distances d",
        {
            "d must be |y - A_i|_F, and not its square": close(
                squares * slopes / np.mean(squares * slopes), 1, 1e-2
            )
        },
    )


def _states(rng: Generator) -> Iterator[SimpleNamespace]:
    """Arbitrary points of the iteration, with no setting that hides a mistake by being 1."""
    for n, p, q in [(12, 3, 3), (5, 4, 3), (7, 3, 2)]:
        shapes = {
            "y": (p, q),
            "A": (n, p, q),
            "x": (n,),
            "E": (p, q),
            "T": (p * q, n),
            "Z1": (p, q),
            "Z2": (p * q, n),
        }
        yield SimpleNamespace(
            **{name: rng.normal(size=shape) for name, shape in shapes.items()},
            **{name: rng.uniform(0.3, 0.8) for name in ("z", "lam", "eta")},
            Q=np.linalg.qr(rng.normal(size=(q, q))).Q,
            d=rng.uniform(0.5, 2, n),
            mu=rng.uniform(2, 3),
        )


def _mix(A: Array, x: Array) -> Array:
    return np.tensordot(x, A, 1)


def _columns(A: Array) -> Array:
    return A.reshape(len(A), -1).T


def _gaps(s: SimpleNamespace, x: Array) -> list[Array]:
    return [s.y @ s.Q - _mix(s.A, x) - s.E, _columns(s.A) * x - s.T, x.sum() - 1]


def _is_flat(state: SimpleNamespace, x: Array, new: float = 1.0, **changes: object) -> bool:
    """Whether x minimises the Lagrangian with `changes`; `new` weighs the new penalty."""
    s = SimpleNamespace(**vars(state) | changes)

    def lagrangian(x: Array) -> float:
        terms = zip((s.Z1, s.Z2, s.z), _gaps(s, x), (1, 1, new), strict=True)
        constraints = sum(np.sum(Z * gap + on * s.mu / 2 * gap**2) for Z, gap, on in terms)
        return s.eta * np.sum((s.d * x) ** 2) + constraints

    return close([lagrangian(x + step) - lagrangian(x - step) for step in np.eye(len(x))], 0)


EXERCISES = (update_Q, update_E_T, update_x, update_multipliers, solve)
