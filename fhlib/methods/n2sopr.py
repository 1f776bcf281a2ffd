"""Nuclear norm regularised structural orthogonal Procrustes regression (Gao et al., 2018)."""

import warnings
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from fhlib.checks import Array, require_choice, require_count, require_number
from fhlib.methods import n2sopr_admm as admm
from fhlib.methods.position_patch import PositionPatchMethod
from fhlib.threads import map_threads, thread_count


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """One patch's path through Algorithm 1. Axis 0 counts iterations, from `x` on."""

    y: Array
    distances: Array
    converged: bool
    warning: str | None
    x: Array
    Q: Array
    E: Array
    T: Array
    Z1: Array
    Z2: Array
    aligned: Array
    fit: Array
    mu: Array
    objective: Array
    residuals: Array
    dual_residual: Array


class N2SOPR(PositionPatchMethod):
    """Minimises |yQ - A(x)|_* + lam |H diag(x)|_* + eta |d x|^2 for each patch (Gao, eq. 10)."""

    tuning_grid: ClassVar = {"lam": (0.01, 0.1, 0.3, 1.0, 2.0, 4.0)}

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
        """Every iterate for one patch of one LR face."""
        settings = self._settings()
        y = self._checked_face(lr)[self.grid_.window(row, col)].copy()
        atoms = self.atoms_[row * self.grid_.shape[1] + col]
        ys, Hs = self._oriented(atoms[None], y.reshape(1, -1))
        s = admm.new_state(len(y), len(atoms))
        admm.start(s, ys[0], Hs[0])
        names = ("x", "Q", "E", "T", "Z1", "Z2", "aligned", "fit")
        steps, ends, mus = [], [], [settings.mu]
        for _ in range(settings.max_iter):
            ends.append(admm.iterate(s, settings, mus[-1]))
            steps.append([getattr(s, name).copy() for name in names])
            mus.append(min(mus[-1] * settings.rho, admm.LARGEST_MU))
            if max(ends[-1][:2]) <= settings.tol:
                break
        h = dict(zip(names, map(np.array, zip(*steps, strict=True)), strict=True))
        if self.side == "left":
            order = np.arange(y.size).reshape(y.shape).T.ravel()
            h |= {name: h[name].mT for name in ("Q", "E", "Z1", "aligned", "fit")}
            h |= {name: h[name][:, order] for name in ("T", "Z2")}
        objective = (
            np.linalg.norm(h["aligned"] - h["fit"], "nuc", axis=(1, 2))
            + self.lam * np.linalg.norm(atoms.T * h["x"][:, None], "nuc", axis=(1, 2))
            + self.eta * h["x"] ** 2 @ s.d2
        )
        last = np.array(ends)
        return Trace(
            y,
            np.sqrt(s.d2),
            bool(last[-1, :2].max() <= self.tol),
            self._warning(last[-1:]),
            mu=np.array(mus[:-1]),
            objective=objective,
            residuals=last[:, :2],
            dual_residual=last[:, 2],
            **h,
        )

    def _fit(self, lr: Array, hr: Array) -> None:
        self._settings()
        super()._fit(lr, hr)

    def _solve(self, atoms: Array, patches: Array) -> Array:
        settings = self._settings()
        ys, Hs = self._oriented(atoms, patches)
        xs, ends = np.empty(atoms.shape[:2]), np.empty((len(ys), 3))
        share = -(-len(ys) // thread_count())

        def solve_from(first: int) -> None:
            part = slice(first, first + share)
            state = admm.new_state(ys.shape[1], xs.shape[1])
            admm.solve(state, settings, ys[part], Hs[part], xs[part], ends[part])

        map_threads(solve_from, range(0, len(ys), share))
        self._ends = ends
        if message := self._warning(ends):
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        return xs

    def _oriented(self, atoms: Array, patches: Array) -> tuple[Array, Array]:
        p = self.grid_.size
        ys, Hs = patches.reshape(-1, p, p), atoms.mT
        if self.side == "left":
            ys, Hs = ys.mT, Hs[:, np.arange(p * p).reshape(p, p).T.ravel()]
        return np.ascontiguousarray(ys), np.ascontiguousarray(Hs)

    def _warning(self, ends: Array) -> str | None:
        if (ends[:, :2].max(axis=1) > self.tol).any():
            return "ADMM ran out of iterations; raise max_iter or rho"
        if np.median(ends[:, 2]) > 0.5:
            return "ADMM stopped far from a minimum; lower mu or rho"
        return None

    def _settings(self) -> admm.Settings:
        for name in ("lam", "eta", "mu", "rho", "tol"):
            require_number(name, getattr(self, name), positive=name in ("mu", "rho"))
        require_count("max_iter", self.max_iter)
        require_choice("side", self.side, ("right", "left", "none"))
        numbers = map(float, (self.lam, self.eta, self.mu, self.rho, self.tol))
        return admm.Settings(*numbers, int(self.max_iter), self.side != "none")
