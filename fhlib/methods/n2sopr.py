"""Nuclear norm regularised structural orthogonal Procrustes regression (Gao et al., 2018)."""

import warnings
from collections.abc import Iterator
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from fhlib.checks import Array, as_result, require_choice, require_count, require_number
from fhlib.kernels.admm import H_diag_plus, procrustes, update_multipliers, update_x
from fhlib.methods.n2sopr_trace import Iterate, Outcome, Trace
from fhlib.methods.position_patch import PositionPatchMethod
from fhlib.penalties import Penalty, as_penalty, require_penalty
from fhlib.threads import map_threads, shares

LARGEST_MU = 1e12  # any larger, and it would only multiply rounding errors into Z1 and Z2


class N2SOPR(PositionPatchMethod):
    """For each patch y, minimises over the weights x and an orthogonal Q (Gao, eq. 10)

        |yQ - A(x)|_* + lam |H diag(x)|_* + eta sum (d_n x_n)^2,

    where A(x) = sum x_n A_n, column n of H is the training patch A_n, and d_n = |y - A_n|.

    error, structure: the first and the second norm: "nuclear", "l1", "frobenius" or a `Penalty`.
        They differ in size, so choose `lam` afresh with `tune`: too large a one gives black.
    side: Q is on the "right" of y (it mixes columns) or on its "left" (rows); "none" is Q = I.
    mu, rho, tol, max_iter: ADMM's penalty starts at mu and grows by rho each iteration, until both
        constraints hold to tol. With Q free the problem is not convex, so the answer depends on
        this schedule. `predict` warns if a patch stalls, or is not done after max_iter.

    To change Q's update or d, override `update_Q` or `distances` in a subclass.

    >>> task = fhlib.pose_task(fhlib.load_faces("orl"))
    >>> model = N2SOPR(error="l1").fit(task.train_lr, task.train_hr)
    >>> model.predict(task.test_lr[0]).shape
    (80, 80)
    >>> model.trace(task.test_lr[0], row=2, col=2).converged
    True
    """

    tuning_grid: ClassVar = {"lam": (0.01, 0.1, 0.3, 1.0, 2.0, 4.0)}
    live_parameters = ("lam", "eta", "mu", "rho", "tol", "max_iter", "side", "error", "structure")

    def __init__(
        self,
        lam: float = 1.0,
        eta: float = 1e-4,
        mu: float = 1.0,
        rho: float = 1.1,
        tol: float = 1e-6,
        max_iter: int = 500,
        side: Literal["right", "left", "none"] = "right",
        patch_size: int = 3,
        overlap: int = 1,
        error: str | Penalty = "nuclear",
        structure: str | Penalty = "nuclear",
    ) -> None:
        self.lam = lam
        self.eta = eta
        self.mu = mu
        self.rho = rho
        self.tol = tol
        self.max_iter = max_iter
        self.side = side
        self.patch_size = patch_size
        self.overlap = overlap
        self.error = error
        self.structure = structure

    def iterate(self, y: Array, H: Array) -> Iterator[Iterate]:
        """Algorithm 1, on n patches at once: y is (n, p, p), and H is (n, p p, N).

        Each step minimises the augmented Lagrangian (eq. 12) over one variable. E stands for
        yQ - A(x) and T for H diag(x) (eq. 11); Z1 and Z2 are the multipliers of those two ties.
        The paper's steps 1, 2, 3 and 5 (it has no 4) update Q, E, T and x.
        """
        lam, eta, mu, rho, tol = map(float, (self.lam, self.eta, self.mu, self.rho, self.tol))
        error, structure = self._penalties(y, H)
        d = self._checked_distances(y, H)
        x, Z2, (Ax, E, Z1) = np.zeros(d.shape), np.zeros(H.shape), np.zeros((3, *y.shape))
        patches = np.arange(len(y))
        for _ in range(self.max_iter):
            Q = as_result(self.update_Q(y, Ax + E - Z1 / mu), y.shape, "update_Q")  # eqs. 13, 14
            yQ = Q @ y if self.side == "left" else y @ Q
            E = error.prox(yQ - Ax + Z1 / mu, 1 / mu)  # eqs. 15, 16
            M = H_diag_plus(H, x, Z2, mu)  # H diag(x) + Z2 / mu
            T = structure.prox(M, lam / mu)  # eqs. 18, 19
            x_before, (x, Ax) = x, update_x(H, yQ - E + Z1 / mu, T, Z2, d, eta, mu)  # eqs. 20, 21
            # Steps 6 and 7: Z1 += mu (yQ - A(x) - E), Z2 += mu (H diag(x) - T), and the test.
            done = update_multipliers(Z1, yQ - Ax - E, Z2, H, x, T, mu, tol)
            yield Iterate(patches, done, x_before, x, Q, E, T, Z1, Z2, yQ, Ax, mu)

            going = np.flatnonzero(~done)
            if len(going) == 0:
                return
            if len(going) < len(done):  # a finished patch leaves, so it does not depend on the rest
                stack: tuple[Any, ...] = patches, y, H, d, x, Ax, E, Z1, Z2
                patches, y, H, d, x, Ax, E, Z1, Z2 = (each.take(going, axis=0) for each in stack)
            mu = min(mu * rho, LARGEST_MU)  # the paper keeps mu fixed, and may then never stop

    def update_Q(self, y: Array, P: Array) -> Array:
        """The orthogonal Q that brings each yQ nearest its P (eq. 13). All are (n, p, p).

        The first P is 0, so every Q ties, and the one nearest I is taken.
        """
        if self.side == "right":
            return procrustes(y, P)
        if self.side == "left":
            return procrustes(y.mT.copy(), P.mT.copy()).mT
        return np.zeros(y.shape) + np.eye(y.shape[1])

    def distances(self, y: Array, A: Array) -> Array:
        """d (n, N): how far each patch y (n, p, p) is from its training patches A (n, N, p, p)."""
        differences = A - y[:, None]
        return np.sqrt(np.einsum("nmij,nmij->nm", differences, differences))

    def trace(self, lr: ArrayLike, row: int, col: int) -> Trace:
        """Every iterate for one patch of one LR face, from the loop that `predict` runs."""
        y = self._checked_face(lr)[self.grid_.window(row, col)][None].copy()
        H = self.atoms_[row * self.grid_.shape[1] + col].T[None].copy()
        d, penalties = self._checked_distances(y, H), self._penalties(y, H)
        trace = Trace.record(self, y, H, d[0], *penalties)
        solves_otherwise = (type(self)._solve, type(self).weights) != (
            N2SOPR._solve,
            N2SOPR.weights,
        )
        if solves_otherwise and not np.allclose(trace.x[-1], self.weights(lr)[row, col]):
            raise ValueError(
                f"{type(self).__name__} does not take its weights from Algorithm 1, so there are "
                "no iterates to show; override update_Q, distances or iterate, not _solve"
            )
        return trace

    def _predict(self, lr: Array) -> Array:
        # Threads wait for each other less if each takes whole faces.
        return np.stack(map_threads(lambda face: self.synthesise(self.weights(face)), lr))

    def _solve(self, atoms: Array, patches: Array) -> Array:
        y, H = patches.reshape(-1, self.grid_.size, self.grid_.size), atoms.mT
        outcome = Outcome(y, H)

        def solve(share: slice) -> None:
            outcome.follow(share, self.iterate(y[share].copy(), H[share].copy()))

        map_threads(solve, shares(len(y), H.nbytes))
        if message := outcome.warning(self):
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return outcome.x

    def _check_parameters(self) -> None:
        for name in ("lam", "eta", "tol"):
            require_number(name, getattr(self, name))
        require_number("mu", self.mu, positive=True, most=LARGEST_MU)
        require_number("rho", self.rho, least=1)
        require_count("max_iter", self.max_iter)
        require_choice("side", self.side, ("right", "left", "none"))
        require_penalty("error", self.error)
        require_penalty("structure", self.structure)

    def _penalties(self, y: Array, H: Array) -> tuple[Penalty, Penalty]:
        error = as_penalty("error", self.error, y.shape[1:])
        return error, as_penalty("structure", self.structure, H.shape[1:])

    def _checked_distances(self, y: Array, H: Array) -> Array:
        A = H.mT.reshape(len(y), -1, *y.shape[1:])
        return as_result(self.distances(y, A), A.shape[:2], "distances")
