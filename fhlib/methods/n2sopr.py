"""Nuclear norm regularised structural orthogonal Procrustes regression (Gao et al., 2018)."""

import warnings
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from fhlib.checks import Array, require_choice, require_count, require_number
from fhlib.methods import n2sopr_admm as admm
from fhlib.methods.position_patch import PositionPatchMethod

# The fit pulls x away from 0 with a force of about 1. Sound runs leave about 0.1 at most.
STALLED = 0.25


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """One patch's path through Algorithm 1. From `x` on, axis 0 counts iterations."""

    y: Array  #: the input patch (p, p)
    distances: Array  #: d: from y to each training patch
    converged: bool  #: whether the paper's stopping rule was met
    warning: str | None  #: why the result is not to be trusted, if it is not
    x: Array
    Q: Array
    E: Array
    T: Array
    Z1: Array
    Z2: Array
    aligned: Array  #: yQ, or Qy on the left
    fit: Array  #: A(x)
    mu: Array
    objective: Array  #: eq. 10
    residuals: Array  #: the largest entries of |yQ - A(x) - E| and of |H diag(x) - T|
    dual_residual: Array  #: mu |(A(s), H diag(s))|_F, where s is the step that x took

    def __repr__(self) -> str:
        ending = self.warning or "converged"
        return f"Trace({len(self.x)} iterations, objective {self.objective[-1]:.4g}: {ending})"


class N2SOPR(PositionPatchMethod):
    """For each patch y, minimises over the weights x and an orthogonal Q (Gao, eq. 10)

        |yQ - A(x)|_* + lam |H diag(x)|_* + eta sum (d_n x_n)^2,

    where A(x) = sum x_n A_n, column n of H is the training patch A_n, and d_n = |y - A_n|.
    `side` puts Q on the "right" of y (it mixes columns) or on its "left" (rows); "none" is Q = I.

    ADMM's penalty starts at `mu` and grows by `rho` each iteration, until both constraints hold
    to `tol`. With Q free the problem is not convex, so the answer depends on this schedule.
    `predict` gives a ConvergenceWarning if a patch stalls, or is not done after `max_iter`.
    """

    tuning_grid: ClassVar = {"lam": (0.01, 0.1, 0.3, 1.0, 2.0, 4.0)}
    live_parameters = ("lam", "eta", "mu", "rho", "tol", "max_iter", "side")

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

    def trace(self, lr: ArrayLike, row: int, col: int) -> Trace:
        """Every iterate for one patch of one LR face, from the loop that `predict` runs."""
        y = self._checked_face(lr)[self.grid_.window(row, col)].copy()
        H = self.atoms_[row * self.grid_.shape[1] + col].T
        solution, log = admm.record(y, H, self._settings())
        x, T, Z2 = (log[name][..., : H.shape[1]] for name in ("x", "T", "Z2"))
        distances = np.linalg.norm(H - y.reshape(-1, 1), axis=0)
        error, weighted = log["aligned"] - log["fit"], H * x[:, None]
        gaps = error - log["E"], weighted - T
        penalties = self.lam * _nuclear_norms(weighted) + self.eta * x**2 @ distances**2
        return Trace(
            y=y,
            distances=distances,
            converged=bool(solution.converged[0]),
            warning=self._warning(solution),
            x=x,
            T=T,
            Z2=Z2,
            **{name: log[name] for name in ("Q", "E", "Z1", "aligned", "fit")},
            mu=log["mu"][:, 0],
            objective=_nuclear_norms(error) + penalties,
            residuals=np.column_stack([np.abs(gap).max(axis=(1, 2)) for gap in gaps]),
            dual_residual=log["dual_residual"][:, 0],
        )

    def _check_parameters(self) -> None:
        self._settings()

    def _solve(self, atoms: Array, patches: Array) -> Array:
        ys = patches.reshape(-1, self.grid_.size, self.grid_.size)
        solution = admm.solve(ys, atoms.mT, self._settings())
        if message := self._warning(solution):
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return solution.x

    def _settings(self) -> admm.Settings:
        for name in ("lam", "eta", "mu", "rho", "tol"):
            require_number(name, getattr(self, name), positive=name == "mu")
        if self.mu > admm.LARGEST_MU:
            raise ValueError(f"mu is {self.mu!r}; set it to {admm.LARGEST_MU:g} or less, such as 1")
        if self.rho < 1:
            raise ValueError(f"rho is {self.rho!r}; set it to 1 (a fixed mu) or more, such as 1.1")
        require_count("max_iter", self.max_iter)
        require_choice("side", self.side, admm.SIDES)
        lam, eta, mu, rho, tol = map(float, (self.lam, self.eta, self.mu, self.rho, self.tol))
        side = admm.SIDES.index(self.side)
        return admm.Settings(lam, eta, mu, rho, tol, int(self.max_iter), side)

    def _warning(self, solution: admm.Solution) -> str | None:
        if not solution.converged.all():
            return f"ADMM was not done after {self.max_iter} iterations; raise max_iter or rho"
        growing = solution.pull > STALLED
        # A large lam pulls the other way, and that matters only while some weight is left.
        shrinking = (solution.pull < -2 * STALLED) & (solution.x.sum(axis=1) > 0.25)
        if (growing | shrinking).any():
            return (
                f"ADMM stalled short of a minimum: mu = {self.mu:g} with rho = {self.rho:g} "
                "froze the weights too soon; lower mu or rho"
            )
        return None


def _nuclear_norms(matrices: Array) -> Array:
    """Through the Gram matrix: several times faster than an SVD, and good to about 1e-8."""
    return np.sqrt(np.linalg.eigvalsh(matrices @ matrices.mT).clip(0)).sum(axis=-1)
